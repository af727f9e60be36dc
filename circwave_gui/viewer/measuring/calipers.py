"""Calipers and a scale bar over a B-scan."""

from collections import defaultdict

from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QTransform
from PySide6.QtWidgets import QApplication

from circwave.measurement.lengths import axial_text, lateral_text, length_text, round_length
from circwave_gui.base import theme
from circwave_gui.session.state import State
from circwave_gui.viewer.measuring.overlay import GRAB_DISTANCE, Overlay, paint_label
from circwave_gui.viewer.tool_picker import Tool, ToolPicker
from circwave_gui.widgets.image_view import ImageView

CALIPERS = Tool(
    "Calipers", "M", "Drag to measure; Shift keeps it upright or level. Click an end to remove it."
)
COLOUR = "#f0e442"
JAW = 5  # screen pixels
LONGEST_BAR = 64


class Calipers(Overlay):
    """While active, a drag draws one or moves the end of one; Shift keeps it upright or level.
    A click on an end removes it. They stay with their B-scan until another scan is opened."""

    def __init__(self, state: State, view: ImageView, picker: ToolPicker) -> None:
        super().__init__(state, view)
        self.setZValue(20)
        self._picker = picker
        self._lines: dict[int, list[QLineF]] = defaultdict(list)
        self._moving: QLineF | None = None
        self._pixels = state.scan.pixels if state.scan else None
        state.scan_changed.connect(self._follow_scan)
        picker.changed.connect(self._follow_picker)
        view.clicked.connect(self._remove_at)

    @property
    def readings(self) -> list[str]:
        """Of the B-scan on screen."""
        scan, lines = self.state.scan, self._lines[self.state.index]
        return [length_text(scan.spacing, line.dy(), line.dx()) for line in lines] if scan else []

    @property
    def active(self) -> bool:
        return self._picker.picked is CALIPERS

    def _follow_picker(self) -> None:
        self.view.set_tool(self._drag if self.active else None)

    def clear(self) -> None:
        self._lines.clear()
        self.update()

    def draw(self, painter: QPainter, to_screen: QTransform) -> None:
        room = to_screen.mapRect(self.boundingRect())
        for line, reading in zip(self._lines[self.state.index], self.readings, strict=True):
            shown = to_screen.map(line)
            jaw = QLineF.fromPolar(JAW, shown.angle() + 90).p2()
            strokes = [shown, *(QLineF(end - jaw, end + jaw) for end in (shown.p1(), shown.p2()))]
            for colour, width in ((QColor(0, 0, 0, 160), 3.5), (QColor(COLOUR), 1.5)):
                painter.setPen(QPen(colour, width))
                painter.drawLines(strokes)
            upper = min(shown.p1(), shown.p2(), key=lambda end: (end.y(), end.x()))
            paint_label(painter, upper + QPointF(6, -14), reading, COLOUR, room)

    def _follow_scan(self) -> None:
        pixels = self.state.scan.pixels if self.state.scan else None
        if pixels is not self._pixels:
            self._pixels = pixels
            self.clear()

    def _drag(self, start: QPointF, now: QPointF, finished: bool) -> None:
        if self.state.scan is None:
            return
        if self._moving is None:
            self._moving = self._take_end_near(start) or QLineF(self._inside(start), start)
            self._lines[self.state.index].append(self._moving)
        fixed, end = self._moving.p1(), self._inside(now)
        if QApplication.keyboardModifiers() & Qt.KeyboardModifier.ShiftModifier:
            straight = (QPointF(fixed.x(), end.y()), QPointF(end.x(), fixed.y()))
            end = min(straight, key=lambda point: self.screen_distance(point, now))
        self._moving.setP2(end)
        if finished:
            self._moving = None
        self.update()

    def _remove_at(self, x: float, y: float) -> None:
        if self.active and self._take_end_near(QPointF(x, y)):
            self.update()

    def _take_end_near(self, point: QPointF) -> QLineF | None:
        """Remove the caliper with an end there, and return it with that end second."""
        lines = self._lines[self.state.index]
        for line in reversed(lines):
            for fixed, end in ((line.p1(), line.p2()), (line.p2(), line.p1())):
                if self.screen_distance(point, end) <= GRAB_DISTANCE:
                    lines.remove(line)
                    return QLineF(fixed, end)
        return None

    def _inside(self, point: QPointF) -> QPointF:
        picture = self.view.image.boundingRect()
        return QPointF(
            min(max(point.x(), 0), picture.width()), min(max(point.y(), 0), picture.height())
        )


class ScaleBar(Overlay):
    """Two arms in the lower left corner, since depth and width are seldom on one scale."""

    def draw(self, painter: QPainter, to_screen: QTransform) -> None:
        if self.state.scan is None or not to_screen.isInvertible():
            return
        spacing = self.state.scan.spacing
        room = to_screen.mapRect(self.boundingRect() & self.view.image.boundingRect())
        if min(room.width(), room.height()) < 2 * LONGEST_BAR:
            return
        columns = round_length(LONGEST_BAR / to_screen.m11(), spacing.lateral)
        rows = round_length(LONGEST_BAR / to_screen.m22(), spacing.axial)
        corner = room.bottomLeft() + QPointF(10, -12)
        top = corner - QPointF(0, rows * to_screen.m22())
        right = corner + QPointF(columns * to_screen.m11(), 0)
        painter.setPen(QPen(QColor(theme.TEXT), 2))
        painter.drawPolyline([top, corner, right])
        paint_label(painter, top + QPointF(-6, -10), axial_text(spacing, rows), theme.TEXT, room)
        paint_label(
            painter, right + QPointF(4, 0), lateral_text(spacing, columns), theme.TEXT, room
        )
