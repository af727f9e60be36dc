"""Labelled pictures as tiles; a click enlarges one."""

from collections.abc import Collection, Sequence

from PySide6.QtCore import QEvent, QPoint, QPointF, QRectF, QSize, Qt, Signal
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
from circwave_gui.base import theme
from circwave_gui.widgets.image_view import WHOLE, ImageView, WheelSteps, Zoom
from circwave_gui.widgets.tiling import Tile, lay_out


class Sheet(QWidget):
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
        self._laid_out_for: object = None
        self._tiles: list[Tile] = []
        self._headings: list[Tile] = []
        self._wheel_steps = WheelSteps()
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setFont(theme.scaled_font(0.8))

    def tiles(self) -> list[Tile]:
        labels = tuple(picture.label for picture in self.pictures)
        if (wanted := (labels, self.size())) != self._laid_out_for:
            self._laid_out_for = wanted
            self._tiles, self._headings = lay_out(labels, self.size(), self.fontMetrics())
        return self._tiles

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.PANEL))
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.setPen(theme.MUTED)
            if not self.pictures:
                theme.paint_placeholder(painter, self.rect(), self.placeholder)
            for index, tile in enumerate(self.tiles()):
                painter.setOpacity(0.25 if index in self.off else 1)
                painter.drawText(tile.frame.topLeft() - QPointF(0, 3), tile.text)
                self._paint_picture(painter, tile.frame, self.pictures[index])
            painter.setOpacity(1)
            for heading in self._headings:
                flags = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextDontClip
                painter.drawText(heading.frame, flags, heading.text)

    def _paint_picture(self, painter: QPainter, frame: QRectF, picture: Picture) -> None:
        rows, columns = picture.pixels.shape[:2]
        grey = picture.pixels.ndim == 2
        layout = QImage.Format.Format_Grayscale8 if grey else QImage.Format.Format_RGB888
        pixels = picture.pixels.tobytes()
        image = QImage(pixels, columns, rows, len(pixels) // rows, layout)
        region = self._zooms[picture.flattened].region.intersected(WHOLE)
        painter.drawImage(frame, image, QTransform.fromScale(columns, rows).mapRect(region))

    def _tile_at(self, point: QPoint | QPointF) -> int | None:
        return next((i for i, tile in enumerate(self.tiles()) if tile.frame.contains(point)), None)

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
        self.sheet = Sheet(self._zooms)
        self.view = ImageView()
        self.toggled = self.sheet.toggled  # a right click or Ctrl+click on a tile
        self.stepped = self.sheet.stepped  # the wheel, for State.step_up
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
        self.addWidget(self.sheet)
        self.addWidget(page)

        self.sheet.chosen.connect(self.enlarge)
        self.view.stepped.connect(self.stepped)
        for zoom in self._zooms.values():
            zoom.changed.connect(self.sheet.update)

    @property
    def pictures(self) -> Sequence[Picture]:
        return self.sheet.pictures

    def set_pictures(self, pictures: Sequence[Picture], placeholder: str = "") -> None:
        """Show pictures, or words when there are none. An enlarged one stays enlarged."""
        self.sheet.pictures, self.sheet.placeholder = pictures, placeholder
        self.sheet.update()
        self.enlarge(self.enlarged)

    def set_off(self, indices: Collection[int]) -> None:
        """Dim the tiles that are switched off."""
        self.sheet.off = indices
        self.sheet.update()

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
