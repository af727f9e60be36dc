"""Turns one table of commands into the menus, the keys and the help."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QAction, QKeyEvent, QKeySequence
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSlider,
    QApplication,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QHeaderView,
    QLineEdit,
    QMainWindow,
    QMenu,
    QTreeWidget,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)

MOUSE = (
    ("Next or previous B-scan (with Shift: ten)", "Wheel"),
    ("Zoom", "Ctrl+wheel"),
    ("Pan", "Drag"),
    ("Brightness (up and down) and contrast (sideways)", "Right drag"),
    ("Enlarge a pane, or go back", "Double click"),
)

_Key = Qt.Key
_UP_DOWN = {_Key.Key_Up, _Key.Key_Down, _Key.Key_Home, _Key.Key_End}
_ARROWS = _UP_DOWN | {_Key.Key_Left, _Key.Key_Right}
_ENTER = {_Key.Key_Return, _Key.Key_Enter}
# The keys that a focused control keeps for itself. Text fields already claim what they type.
_OWN_KEYS = (
    (QAbstractItemView, _UP_DOWN),
    (QAbstractSlider, _ARROWS),
    (QComboBox, _ARROWS | {_Key.Key_Space}),
    (QAbstractButton, {_Key.Key_Space}),
    (QLineEdit, _ENTER),
)


@dataclass(frozen=True)
class Command:
    text: str
    keys: str  # separated by spaces
    run: Callable[[], object]
    enabled: Callable[[], object] | None = None
    checked: Callable[[], object] | None = None
    repeats: bool = False  # while its key is held


# An entry is a command, a ready-made menu, a titled submenu, or None for a separator.
Entry = Command | QMenu | tuple[str, Sequence["Entry"]] | None


def native_key(key: str) -> str:
    """As this system writes it: ⌘K on macOS."""
    return QKeySequence(key).toString(QKeySequence.SequenceFormat.NativeText)


class Menus(QObject):
    def __init__(self, window: QMainWindow, table: Mapping[str, Sequence[Entry]]) -> None:
        super().__init__(window)
        self._window = window
        self._actions: list[tuple[str, Command, QAction]] = []
        for title, entries in table.items():
            self._fill(window.menuBar().addMenu(title), title, entries)
        qApp = QApplication.instance()
        assert isinstance(qApp, QApplication)
        qApp.focusChanged.connect(self._watch_focus)
        self.refresh()

    def action(self, text: str) -> QAction:
        return next(a for _, command, a in self._actions if command.text.replace("&", "") == text)

    def refresh(self) -> None:
        for _, command, action in self._actions:
            if command.enabled:
                action.setEnabled(bool(command.enabled()))
            if command.checked:
                action.setChecked(bool(command.checked()))

    def show_help(self) -> None:
        sections: dict[str, list[tuple[str, str]]] = {"Mouse": list(MOUSE)}
        for title, _, action in self._actions:
            keys = {
                key.toString(QKeySequence.SequenceFormat.NativeText): 0
                for key in action.shortcuts()
            }
            if keys:
                line = (action.iconText().rstrip("…"), "  or  ".join(keys))
                sections.setdefault(title.replace("&", ""), []).append(line)
        KeysDialog(sections, self._window).show()

    def _fill(self, menu: QMenu, title: str, entries: Sequence[Entry]) -> None:
        menu.aboutToShow.connect(self.refresh)
        for entry in entries:
            if entry is None:
                menu.addSeparator()
            elif isinstance(entry, QMenu):
                menu.addMenu(entry)
            elif isinstance(entry, tuple):
                self._fill(menu.addMenu(entry[0]), entry[0], entry[1])
            else:
                action = QAction(entry.text, self, checkable=entry.checked is not None)
                action.setShortcuts([QKeySequence(key) for key in entry.keys.split()])
                action.setAutoRepeat(entry.repeats)
                action.triggered.connect(lambda _=False, command=entry: self._run(command))
                menu.addAction(action)
                self._actions.append((title, entry, action))

    def _run(self, command: Command) -> None:
        command.run()
        if not command.repeats:
            self.refresh()

    def _watch_focus(self, old: QWidget | None, new: QWidget | None) -> None:
        # Only the focused widget: a filter on the application would see every event in Python.
        if new is not None and new.window() is self._window:
            new.installEventFilter(self)
        if old is not None:
            old.removeEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent):
            own = any(isinstance(watched, kind) and event.key() in keys for kind, keys in _OWN_KEYS)
            if own and not event.modifiers() & Qt.KeyboardModifier.ControlModifier:
                event.accept()
                return True
        return False


class KeysDialog(QDialog):
    def __init__(self, sections: Mapping[str, Sequence[tuple[str, str]]], parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Keys and mouse")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(560, 620)
        self.tree = QTreeWidget(columnCount=2)
        self.tree.setHeaderHidden(True)
        self.tree.setAlternatingRowColors(True)
        for title, lines in sections.items():
            section = QTreeWidgetItem(self.tree, [title])
            font = section.font(0)
            font.setBold(True)
            section.setFont(0, font)
            for line in lines:
                QTreeWidgetItem(section, list(line))
        self.tree.expandAll()
        self.tree.header().setSectionResizeMode(0, QHeaderView.ResizeMode.ResizeToContents)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        buttons.rejected.connect(self.reject)
        column = QVBoxLayout(self)
        column.addWidget(self.tree)
        column.addWidget(buttons)
