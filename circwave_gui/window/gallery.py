"""Labelled pictures as tiles; a click enlarges one."""

import math
from collections.abc import Collection, Sequence

from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QHelpEvent,
    QImage,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QTransform,
    QWheelEvent,
)
from PySide6.QtWidgets import QHBoxLayout, QStackedWidget, QToolTip, QVBoxLayout, QWidget

from circwave.results import Picture
from circwave_gui.window import theme
from circwave_gui.window.image_view import WHOLE, ImageView, WheelSteps, Zoom

GAP = 3
TILE_SHAPE = 1.6  # the width over the height that a tile's picture would like


class Tiles(QWidget):
    """One widget paints all tiles: twenty views of their own could not keep up with the wheel."""

    chosen = Signal(int)
    toggled = Signal(int)
    stepped = Signal(int)

    def __init__(self, zooms: dict[bool, Zoom]) -> None:
        super().__init__()
        self.pictures: Sequence[Picture] = ()
        self.off: Collection[int] = ()
        self.placeholder = ""
        self._zooms = zooms
        self._wheel_steps = WheelSteps()
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setFont(theme.scaled_font(0.8))

    def cells(self) -> list[QRectF]:
        """The grid in which the pictures come out largest."""
        count, text = len(self.pictures), self.fontMetrics().height()

        def cell(columns: int) -> tuple[float, float]:
            return self.width() / columns, self.height() / math.ceil(count / columns)

        def picture_width(columns: int) -> float:
            return min(cell(columns)[0], (cell(columns)[1] - text) * TILE_SHAPE)

        if not count:
            return []
        columns = max(range(1, count + 1), key=picture_width)
        width, height = cell(columns)
        return [
            QRectF(i % columns * width, i // columns * height, width - GAP, height - 1)
            for i in range(count)
        ]

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.PANEL))
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.setPen(theme.MUTED)
            if not self.pictures:
                theme.paint_placeholder(painter, self.rect(), self.placeholder)
            for index, cell in enumerate(self.cells()):
                painter.setOpacity(0.25 if index in self.off else 1)
                self._paint_tile(painter, cell.translated(GAP / 2, 0), self.pictures[index])

    def _paint_tile(self, painter: QPainter, cell: QRectF, picture: Picture) -> None:
        metrics = painter.fontMetrics()
        rows, columns = picture.pixels.shape[:2]
        grey = picture.pixels.ndim == 2
        layout = QImage.Format.Format_Grayscale8 if grey else QImage.Format.Format_RGB888
        pixels = picture.pixels.tobytes()
        image = QImage(pixels, columns, rows, len(pixels) // rows, layout)
        region = self._zooms[picture.flattened].region.intersected(WHOLE)
        source = QTransform.fromScale(columns, rows).mapRect(region)
        painter.drawImage(cell.adjusted(0, metrics.height(), 0, 0), image, source)
        text = metrics.elidedText(picture.label, Qt.TextElideMode.ElideMiddle, int(cell.width()))
        painter.drawText(cell.topLeft() + QPointF(0, metrics.ascent()), text)

    def _tile_at(self, point: QPointF) -> int | None:
        return next((i for i, cell in enumerate(self.cells()) if cell.contains(point)), None)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (index := self._tile_at(event.position())) is not None:
            plain = event.button() == Qt.MouseButton.LeftButton and not event.modifiers()
            (self.chosen if plain else self.toggled).emit(index)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.stepped.emit(self._wheel_steps(event))

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and (index := self._tile_at(event.pos())) is not None:
            QToolTip.showText(event.globalPos(), theme.plain_tip(self.pictures[index].label), self)
            return True
        return super().event(event)


class Gallery(QStackedWidget):
    """Flattened pictures follow `flat_zoom`, and whole B-scans `scan_zoom`."""

    def __init__(self, scan_zoom: Zoom | None = None, flat_zoom: Zoom | None = None) -> None:
        super().__init__()
        self._zooms = {False: scan_zoom or Zoom(), True: flat_zoom or Zoom()}
        self.enlarged: int | None = None
        self.tiles = Tiles(self._zooms)
        self.view = ImageView()
        self.toggled = self.tiles.toggled  # a right click or Ctrl+click on a tile
        self.stepped = self.tiles.stepped  # the wheel, for State.step_up
        self._caption = theme.label()
        self.back = theme.tool_button("‹ All", "Show all pictures", lambda: self.enlarge(None))

        bar = QHBoxLayout()
        bar.addWidget(self.back)
        bar.addWidget(self._caption, 1, Qt.AlignmentFlag.AlignCenter)
        bar.addWidget(theme.tool_button("‹", "Previous picture", lambda: self._turn(-1)))
        bar.addWidget(theme.tool_button("›", "Next picture", lambda: self._turn(1)))
        page = QWidget()
        column = QVBoxLayout(page)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(2)
        column.addLayout(bar)
        column.addWidget(self.view, 1)
        self.addWidget(self.tiles)
        self.addWidget(page)

        self.tiles.chosen.connect(self.enlarge)
        self.view.stepped.connect(self.stepped)
        for zoom in self._zooms.values():
            zoom.changed.connect(self.tiles.update)

    @property
    def pictures(self) -> Sequence[Picture]:
        return self.tiles.pictures

    def set_pictures(self, pictures: Sequence[Picture], placeholder: str = "") -> None:
        """Show pictures, or words when there are none. An enlarged one stays enlarged."""
        self.tiles.pictures, self.tiles.placeholder = pictures, placeholder
        self.tiles.update()
        self.enlarge(self.enlarged)

    def set_off(self, indices: Collection[int]) -> None:
        """Dim the tiles that are switched off."""
        self.tiles.off = indices
        self.tiles.update()

    def enlarge(self, index: int | None) -> None:
        self.enlarged = index
        if index is None or index >= len(self.pictures):
            self.setCurrentIndex(0)
            return
        picture = self.pictures[index]
        self.view.share(self._zooms[picture.flattened])
        self.view.set_image(picture.pixels)
        self._caption.setText(picture.label)
        self.setCurrentIndex(1)

    def _turn(self, step: int) -> None:
        self.enlarge(((self.enlarged or 0) + step) % len(self.pictures))

    def minimumSizeHint(self) -> QSize:
        return QSize(120, 60)
