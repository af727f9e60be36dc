"""A drawing over a picture, made in screen pixels so that lines and text keep their size."""

from functools import lru_cache
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QPoint, QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QImage, QPainter, QTransform

from circwave_gui.base import theme
from circwave_gui.session.state import State
from circwave_gui.widgets.image_view import ImageView

GRAB_DISTANCE = 7  # screen pixels


class Overlay(pg.GraphicsObject):
    """Covers the whole view. Subclasses `draw`; nothing shows while the user hides overlays."""

    def __init__(self, state: State, view: ImageView) -> None:
        super().__init__()
        self.state, self.view = state, view
        self._bounds = QRectF()
        view.add_overlay(self)
        view.box.sigTransformChanged.connect(self._cover_view)
        state.index_changed.connect(self.follow_bscan)
        state.display_changed.connect(self.refresh)
        self._cover_view()

    @property
    def showing(self) -> bool:
        return self.isVisible() and self.state.scan is not None and self.state.display.overlays

    def draw(self, painter: QPainter, to_screen: QTransform) -> None:
        raise NotImplementedError

    def refresh(self) -> None:
        self.update()

    def follow_bscan(self) -> None:
        self.refresh()

    def screen_distance(self, one: QPointF, other: QPointF) -> float:
        to_screen = self.sceneTransform()
        return (to_screen.map(one) - to_screen.map(other)).manhattanLength()

    def boundingRect(self) -> QRectF:
        return self._bounds

    def paint(self, painter: QPainter, *_: Any) -> None:
        if self.showing:
            to_screen = painter.worldTransform()
            painter.setWorldTransform(QTransform())
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(theme.scaled_font(0.9))
            self.draw(painter, to_screen)

    def _cover_view(self) -> None:
        self.prepareGeometryChange()
        self._bounds = self.view.box.viewRect()


def paint_label(
    painter: QPainter, left_middle: QPointF, text: str, colour: str, room: QRectF
) -> None:
    """Text on a dark plate, moved as far as it takes to stay inside `room`."""
    plate = _plate(text, colour, painter.font().toString(), painter.device().devicePixelRatioF())
    width, height = plate.deviceIndependentSize().toTuple()
    left = max(min(left_middle.x(), room.right() - width), room.left())
    top = max(min(left_middle.y() - height / 2, room.bottom() - height), room.top())
    painter.drawImage(round(left), round(top), plate)


@lru_cache(64)
def _plate(text: str, colour: str, described_font: str, ratio: float) -> QImage:
    """Kept, since most labels are the same from one B-scan to the next."""
    font = QFont()
    font.fromString(described_font)
    box = QRect(QPoint(), QFontMetrics(font).boundingRect(text).adjusted(-4, 0, 4, 0).size())
    plate = QImage(box.size() * ratio, QImage.Format.Format_ARGB32_Premultiplied)
    plate.setDevicePixelRatio(ratio)
    plate.fill(QColor(0, 0, 0, 170))
    with QPainter(plate) as painter:
        painter.setFont(font)
        painter.setPen(QColor(colour))
        painter.drawText(box, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip, text)
    return plate
