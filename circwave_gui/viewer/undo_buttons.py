"""Undo and Redo as buttons, which say what they would do."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QToolButton

from circwave_gui.base import theme
from circwave_gui.session.record_editor import RecordEditor


def undo_buttons(editor: RecordEditor, undo: Callable[[bool], object]) -> list[QToolButton]:
    """`undo` is told whether to redo."""
    buttons = [
        theme.tool_button(word, word, partial(undo, word == "Redo")) for word in ("Undo", "Redo")
    ]

    def follow() -> None:
        for button, redo in zip(buttons, (False, True), strict=True):
            step = editor.next_step(redo=redo)
            button.setEnabled(step is not None)
            button.setToolTip(f"{button.text()} {step.name}" if step else "")

    editor.history_changed.connect(follow)
    follow()
    return buttons
