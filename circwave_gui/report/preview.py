"""A page on screen: whole, or as wide as the view after a click."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QImage, QMouseEvent, QPixmap, QResizeEvent
from PySide6.QtWidgets import QScrollArea

from circwave_gui.base import theme


class Preview(QScrollArea):
    def __init__(self) -> None:
        super().__init__()
        self.image: QImage | None = None
        self.sheet = theme.label(role="muted", wrap=True)
        self.sheet.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setWidget(self.sheet)
        self.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setToolTip("Click to zoom")
        self._zoomed = False

    def show_page(self, image: QImage) -> None:
        self.image = image
        self._fit()

    def show_words(self, words: str) -> None:
        self.image = None
        self.sheet.setText(words)
        self._fit()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._zoomed = not self._zoomed
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def _fit(self) -> None:
        room = self.maximumViewportSize()
        if self.image is None:
            self.sheet.resize(room)
            return
        if self._zoomed:
            room = QSize(room.width() - self.verticalScrollBar().sizeHint().width(), 1 << 15)
        ratio = self.devicePixelRatioF()
        scaled = self.image.scaled(
            room * ratio,
            Qt.AspectRatioMode.KeepAspectRatio,
            Qt.TransformationMode.SmoothTransformation,
        )
        scaled.setDevicePixelRatio(ratio)
        self.sheet.setPixmap(QPixmap.fromImage(scaled))
        self.sheet.resize(scaled.deviceIndependentSize().toSize().boundedTo(room))
