"""Which CircWave this is, and whom it owes."""

from importlib.resources import files

from PySide6.QtCore import QFileInfo, Qt, QUrl, qVersion
from PySide6.QtGui import QDesktopServices, QIcon
from PySide6.QtWidgets import (
    QApplication,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QHBoxLayout,
    QLabel,
    QVBoxLayout,
    QWidget,
)

from circwave import __version__
from circwave_gui.base import log, theme, wording
from circwave_gui.session.engine import Engine

WIDTH = 620
CREDITS = {
    "Method": "CircWaveNet: Arian, Vard, Kafieh, Plonka and Rabbani, Scientific Reports, 2023.",
    "Training scans": "The shipped model learnt from the scans of Kermany, Zhang and Goldbaum "
    "(doi:10.17632/rscbjbr9sj.2), the OCTDL scans of Kulyabin et al. (doi:10.17632/sncdhf53xc.4) "
    "and the lesion outlines of akulistus/oct-segmentation-model, all CC BY 4.0.",
    "Starting weights": "ConvNeXt (Liu et al., 2022), trained on ImageNet by Ross Wightman: "
    "timm/convnext_atto.d2_in1k, Apache 2.0.",
    "Built with": "Qt and PySide6 (LGPL 3), pyqtgraph, PyTorch, NumPy, SciPy, Numba, OpenCV with "
    "FFmpeg (LGPL 2.1), scikit-learn, PyWavelets, Pillow, pydicom and others. The application's "
    "folder “licences” has their terms.",
    "Licence": "MIT. © CircWave contributors.",
}


def application_icon() -> QIcon:
    return QIcon(str(files("circwave_resources") / "icons" / "circwave.png"))


class AboutDialog(QDialog):
    def __init__(self, engine: Engine, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setWindowTitle("About CircWave")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._engine = engine
        self.model, self.device = theme.label(), theme.label()
        self.system = theme.label(f"{log.system()}, Qt {qVersion()}", wrap=True)

        form = QFormLayout(horizontalSpacing=16, verticalSpacing=8)
        facts = {"Model": self.model, "Device": self.device, "System": self.system}
        credits = {title: theme.label(text, wrap=True) for title, text in CREDITS.items()}
        for title, value in (facts | credits).items():
            value.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
            name = theme.label(title, "muted")
            name.setAlignment(Qt.AlignmentFlag.AlignTop)
            form.addRow(name, value)

        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        buttons.rejected.connect(self.reject)
        self.copy = buttons.addButton("Copy versions", QDialogButtonBox.ButtonRole.ActionRole)
        self.copy.clicked.connect(self._copy_versions)
        show_log = buttons.addButton("Open the log", QDialogButtonBox.ButtonRole.ActionRole)
        show_log.clicked.connect(_open_log)
        show_log.setEnabled(QFileInfo(log.log_path()).size() > 0)

        column = QVBoxLayout(self)
        column.setSpacing(14)
        column.addLayout(_heading())
        column.addLayout(form)
        column.addWidget(theme.label(wording.NOT_A_DEVICE, "warning", wrap=True))
        column.addWidget(buttons)
        buttons.button(QDialogButtonBox.StandardButton.Close).setFocus()
        engine.model_changed.connect(self._follow_model)
        self._follow_model()
        self.resize(WIDTH, column.totalHeightForWidth(WIDTH))

    def _follow_model(self) -> None:
        info = self._engine.info
        self.model.setText(f"{info.version}: {', '.join(info.classes)}" if info else "Not loaded")
        self.device.setText(self._engine.device_name or "Chosen when the model loads")

    def _copy_versions(self) -> None:
        lines = (label.text() for label in (self.system, self.model, self.device))
        QApplication.clipboard().setText("\n".join(lines))


def _heading() -> QHBoxLayout:
    icon, name = QLabel(), theme.label(f"CircWave {__version__}")
    icon.setPixmap(application_icon().pixmap(56))
    name.setFont(theme.scaled_font(1.8, bold=True))
    row = QHBoxLayout()
    row.addWidget(icon)
    row.addWidget(name, 1)
    return row


def _open_log() -> None:
    QDesktopServices.openUrl(QUrl.fromLocalFile(log.log_path()))
