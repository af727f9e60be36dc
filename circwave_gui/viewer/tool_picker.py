"""Which tool the left mouse button holds over a B-scan. With none, a drag only pans."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QToolButton

from circwave_gui.base import theme
from circwave_gui.base.commands import Command
from circwave_gui.session.state import State
from circwave_gui.widgets.image_view import ImageView


@dataclass(frozen=True)
class Tool:
    name: str
    key: str
    hint: str  # how it is used


class ToolPicker(QObject):
    """One tool at most, put down when the scan changes. Overlays act only while it is theirs."""

    changed = Signal()

    def __init__(self, state: State, parent: QObject) -> None:
        super().__init__(parent)
        self._state = state
        self._views: list[ImageView] = []
        self._buttons: dict[QToolButton, Tool] = {}
        self.picked: Tool | None = None
        state.scan_changed.connect(self.put_down)

    def toggle(self, tool: Tool) -> None:
        self._pick(None if tool is self.picked else tool)

    def put_down(self) -> None:
        self._pick(None)

    def add_view(self, view: ImageView) -> None:
        """Its pointer is a cross while a tool is held."""
        self._views.append(view)

    def button(self, tool: Tool) -> QToolButton:
        button = theme.tool_button(
            tool.name, f"{tool.hint} ({tool.key})", partial(self.toggle, tool)
        )
        button.setCheckable(True)
        self._buttons[button] = tool
        return button

    def command(self, tool: Tool, enabled: Callable[[], object] | None = None) -> Command:
        run, enabled = partial(self.toggle, tool), enabled or (lambda: self._state.scan)
        return Command(tool.name, tool.key, run, enabled, lambda: self.picked is tool)

    def _pick(self, tool: Tool | None) -> None:
        self.picked = tool
        for button, its in self._buttons.items():
            button.setChecked(its is tool)
        for view in self._views:
            shape = Qt.CursorShape.CrossCursor if tool else Qt.CursorShape.ArrowCursor
            view.viewport().setCursor(shape)
        if tool:
            self._state.set_display(overlays=True)
            self._state.message.emit(f"{tool.hint} Esc puts the tool down.")
        self.changed.emit()
