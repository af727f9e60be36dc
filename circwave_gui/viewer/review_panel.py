"""The doctor's own verdict, comment and key B-scans. There is no Save button: all is saved."""

from functools import partial

from PySide6.QtCore import QEvent, QSignalBlocker, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QGridLayout, QPlainTextEdit, QPushButton, QSizePolicy, QWidget

from circwave.records.review import VERDICTS, Review
from circwave_gui.base import theme
from circwave_gui.base.commands import native_key
from circwave_gui.base.wording import verdict_colour
from circwave_gui.session.record_editor import RecordEditor

KEY_BSCAN_KEY = "Ctrl+K"
_UNDO_KEYS = (QKeySequence.StandardKey.Undo, QKeySequence.StandardKey.Redo)


class CommentBox(QPlainTextEdit):
    """Escape hands the keys back to the window, whose Undo serves the comment too."""

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and any(map(event.matches, _UNDO_KEYS)):
            event.ignore()
            return True
        if isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Escape:
            if event.type() == QEvent.Type.KeyPress:
                self.clearFocus()
            event.accept()
            return True
        return super().event(event)


class ReviewPanel(QWidget):
    def __init__(self, editor: RecordEditor, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._editor = editor
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(4)
        self.buttons: dict[str, QPushButton] = {}
        for place, (verdict, label) in enumerate(VERDICTS.items()):
            tip = f"{label} ({native_key(verdict_key(verdict))})"
            button = _toggle(f"{place + 1}  {Review(verdict).short_label}", tip)
            button.setStyleSheet(
                "QPushButton { text-align: left; padding: 4px 6px; }"
                f"QPushButton:checked {{ background: {verdict_colour(verdict)}; color: black; }}"
            )
            button.clicked.connect(partial(self._clicked, verdict))
            grid.addWidget(button, *divmod(place, 2))
            self.buttons[verdict] = button
        self.key_button = _toggle(
            "Key B-scan", f"Put the B-scan on screen on the report ({native_key(KEY_BSCAN_KEY)})"
        )
        self.key_button.setStyleSheet("text-align: left; padding: 4px 6px;")
        self.key_button.clicked.connect(self.toggle_key_bscan)
        self.keys = theme.label(role="muted")
        self.keys.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.comment = CommentBox(placeholderText="Comment (/ to type, Esc to leave)")
        self.comment.setTabChangesFocus(True)
        self.comment.setUndoRedoEnabled(False)
        self.comment.setMinimumHeight(40)
        self.comment.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
        self.comment.textChanged.connect(self._typed)
        grid.addWidget(self.key_button, 3, 0)
        grid.addWidget(self.keys, 3, 1)
        grid.addWidget(self.comment, 4, 0, 1, 2)
        grid.setRowStretch(4, 1)
        editor.review_changed.connect(self._refresh)
        editor.state.index_changed.connect(self._refresh)
        editor.state.scan_changed.connect(self._leave_comment)
        self._refresh()

    def choose(self, verdict: str) -> None:
        """Choosing the present verdict again takes it back."""
        self._editor.set_verdict(None if verdict == self._editor.review.verdict else verdict)

    def toggle_key_bscan(self) -> None:
        self._editor.toggle_key_bscan()

    def edit_comment(self) -> None:
        self.comment.setFocus()
        self.comment.moveCursor(self.comment.textCursor().MoveOperation.End)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.WindowActivate:
            self._editor.refresh()
        return super().event(event)

    def _clicked(self, verdict: str, _checked: bool = False) -> None:
        self.choose(verdict)

    def _typed(self) -> None:
        self._editor.set_comment(self.comment.toPlainText())

    def _leave_comment(self) -> None:
        """Further typing must not carry words over to the next patient."""
        self.comment.clearFocus()

    def _refresh(self) -> None:
        state, review = self._editor.state, self._editor.review
        self.setEnabled(state.scan is not None)
        for verdict, button in self.buttons.items():
            button.setChecked(verdict == review.verdict)
        self.key_button.setChecked(state.index in review.key_bscans)
        numbers = ", ".join(str(index + 1) for index in review.key_bscans)
        self.keys.setText(numbers)
        self.keys.setToolTip(numbers)
        if self.comment.toPlainText() != review.comment:
            position = self.comment.textCursor().position()
            with QSignalBlocker(self.comment):
                self.comment.setPlainText(review.comment)
            cursor = self.comment.textCursor()
            cursor.setPosition(min(position, len(review.comment)))
            self.comment.setTextCursor(cursor)


def verdict_key(verdict: str) -> str:
    """With Ctrl, like every key that changes a record: words typed astray must change none."""
    return f"Ctrl+{list(VERDICTS).index(verdict) + 1}"


def _toggle(text: str, tip: str) -> QPushButton:
    button = QPushButton(text)
    button.setCheckable(True)
    button.setToolTip(tip)
    button.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # or a stray space would press it
    button.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
    return button
