"""The small dialogs of the main window."""

from collections.abc import Callable

import pyqtgraph as pg
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QGraphicsRectItem,
    QLineEdit,
    QMessageBox,
    QVBoxLayout,
    QWidget,
)

from circwave.errors import CircWaveError
from circwave.scan import Eye, Scan
from circwave_gui.base import theme, wording
from circwave_gui.widgets.image_view import ImageView

AXES = {
    "axial": "Depth of a pixel (µm)",
    "lateral": "Width of a pixel (µm)",
    "between": "Between B-scans (µm)",
}


class DetailsDialog(QDialog):
    """Eye and spacing, where the file does not state them. Emptying a field takes an entry back."""

    entered = Signal(object)  # the Scan with them

    def __init__(self, as_read: Scan, current: Scan, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Eye and scale")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._as_read = as_read
        form = QFormLayout(self)
        note = "What you enter is marked as entered by hand. What the file states is kept."
        form.addRow(theme.label(note, "muted", wrap=True))

        self.eye = QComboBox()
        self._eyes = (None, *Eye)
        self.eye.addItems([wording.eye_text(eye) for eye in self._eyes])
        self.eye.setCurrentIndex(self._eyes.index(current.eye))
        self.eye.setEnabled(as_read.eye is None)
        form.addRow("&Eye", self.eye)

        self.fields = {axis: QLineEdit() for axis in AXES}
        for axis, field in self.fields.items():
            stated = getattr(as_read.spacing, axis)
            estimate = as_read.spacing.estimated and axis != "axial"
            origin = "estimated" if estimate else "from the file"
            field.setPlaceholderText(f"{stated:.4g}, {origin}" if stated else wording.UNKNOWN)
            field.setEnabled(stated is None or estimate)
            if axis in current.spacing.entered:
                field.setText(f"{getattr(current.spacing, axis):g}")
            form.addRow(AXES[axis], field)
        form.setRowVisible(self.fields["between"], len(as_read) > 1)

        self.problem = theme.label(role="warning", wrap=True)
        form.addRow(self.problem)
        self.buttons = QDialogButtonBox(
            QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel
        )
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        form.addRow(self.buttons)

    def accept(self) -> None:
        try:
            spacing = {axis: _number(field.text()) for axis, field in self.fields.items()}
            scan = self._as_read.with_entered(eye=self._eyes[self.eye.currentIndex()], **spacing)
        except CircWaveError as error:
            self.problem.setText(str(error))
            return
        self.entered.emit(scan)
        super().accept()


def _number(text: str) -> float | None:
    try:
        return float(text.replace(",", ".")) if text.strip() else None
    except ValueError:
        raise CircWaveError(f"“{text}” is not a number.") from None


class CutDialog(QDialog):
    """A screen export as it was saved, with the part that was taken as the B-scan."""

    def __init__(self, scan: Scan, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("What was cut out")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(900, 480)
        self.view = ImageView()
        self.view.set_image(scan.uncut)
        self.outline = QGraphicsRectItem(*(scan.cut or (0, 0, 0, 0)))
        self.outline.setPen(pg.mkPen(theme.WARNING, width=3))
        self.view.add_overlay(self.outline)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        buttons.rejected.connect(self.reject)
        column = QVBoxLayout(self)
        column.addWidget(theme.label("Only the outlined part is classified and measured."))
        column.addWidget(self.view, 1)
        column.addWidget(buttons)


def ask_before_closing(window: QWidget, at_stake: str, abandon: Callable[[], object]) -> None:
    button = QMessageBox.StandardButton
    question = QMessageBox(
        QMessageBox.Icon.Warning, "Close", "", button.Yes | button.Cancel, window
    )
    question.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    question.setTextFormat(Qt.TextFormat.PlainText)
    question.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    question.setText(f"{at_stake}\n\nClose CircWave and lose that work?")
    question.setDefaultButton(button.Cancel)
    question.accepted.connect(abandon)
    question.accepted.connect(window.close, Qt.ConnectionType.QueuedConnection)
    question.open()
