"""The ILM and Bruch's membrane over the B-scan. With the tool picked, a drag corrects them."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, Qt, QTimer
from PySide6.QtGui import QPainter, QTransform

from circwave.measurement import Correction, Line
from circwave.measurement.layers import Layers
from circwave.measurement.lengths import axial_text
from circwave_gui.base import theme
from circwave_gui.session.measurer import Measurer
from circwave_gui.viewer.measuring.overlay import GRAB_DISTANCE, Overlay, paint_label
from circwave_gui.viewer.tool_picker import Tool, ToolPicker
from circwave_gui.widgets.image_view import ImageView
from circwave_gui.widgets.marks import UNRELIABLE, Stretches, paint_layer_line, stretches_of

EDIT_LINES = Tool("Edit lines", "Ctrl+D", "Drag a layer line along its true course.")
WIDTH, HOVERED_WIDTH = 1.4, 2.5
AHEAD_MS = 8  # after a frame, and well before a held key repeats
NAMES = {Line.ILM: "ILM", Line.BRUCH: "Bruch's membrane"}


@dataclass
class _Stroke:
    bscan: int
    line: Line
    rows: dict[int, float] = field(default_factory=dict)  # by column
    last: int | None = None

    def extend(self, column: int, row: float) -> None:
        """Going back over a stretch draws it anew."""
        last = column if self.last is None else self.last
        for passed in range(min(last, column) + 1, max(last, column)):
            self.rows.pop(passed, None)
        self.rows[column], self.last = row, column

    def correction(self, layers: Layers) -> Correction:
        current = layers[self.line].rows[self.bscan]
        return Correction.from_stroke(self.bscan, self.line, current, self.rows)


class _Shapes(NamedTuple):
    lines: dict[Line, Stretches]
    doubtful: bool


def _shapes_of(layers: Layers, index: int, drawing: Correction | None = None) -> _Shapes:
    lines, doubtful = {}, False
    for line in Line:
        boundary = layers[line]
        rows, by_hand = boundary.rows[index].copy(), boundary.by_hand[index].copy()
        if drawing and drawing.line == line:
            rows[drawing.columns], by_hand[drawing.columns] = drawing.rows, True
        doubtful |= (~boundary.reliable[index] & ~by_hand).mean() > 0.02
        lines[line] = stretches_of(rows, boundary.reliable[index], by_hand)
    return _Shapes(lines, doubtful)


class LayerLines(Overlay):
    """Solid where traced, dashed orange where unreliable, white where corrected by hand."""

    def __init__(self, measurer: Measurer, view: ImageView, picker: ToolPicker) -> None:
        super().__init__(measurer.state, view)
        self._measurer, self._picker = measurer, picker
        self._stroke: _Stroke | None = None
        self._hovered: tuple[Line, QPointF] | None = None
        self._kept_for: Layers | None = None
        self._kept: dict[int, _Shapes] = {}
        self._ahead = QTimer(self, singleShot=True, interval=AHEAD_MS)
        self._ahead.timeout.connect(self._shape_neighbours)
        measurer.changed.connect(self.refresh)
        picker.changed.connect(self.refresh)

    @property
    def editing(self) -> bool:
        return self._picker.picked is EDIT_LINES

    def refresh(self) -> None:
        self._stroke = self._hovered = None
        self.update()

    def draw(self, painter: QPainter, to_screen: QTransform) -> None:
        if (layers := self._layers()) is None:
            return
        lines, doubtful = self._shapes(layers, self.state.index)
        for line, stretches in lines.items():
            width = HOVERED_WIDTH if self._hovered and self._hovered[0] == line else WIDTH
            paint_layer_line(painter, to_screen, stretches, width)
        self._ahead.start()
        room = to_screen.mapRect(self.boundingRect())
        if doubtful:
            paint_label(
                painter, room.topLeft(), "Dashed: unreliable, not measured", UNRELIABLE, room
            )
        if self._hovered and not self._stroke:
            line, point = self._hovered
            place = to_screen.map(point) + QPointF(10, -24 if line == Line.ILM else 24)
            paint_label(painter, place, self._reading(layers, line, point), theme.TEXT, room)

    def _shapes(self, layers: Layers, index: int) -> _Shapes:
        if self._stroke and self._stroke.bscan == index:
            return _shapes_of(layers, index, self._stroke.correction(layers))
        if layers is not self._kept_for:
            self._kept_for, self._kept = layers, {}
        if index not in self._kept:
            self._kept[index] = _shapes_of(layers, index)
        return self._kept[index]

    def _shape_neighbours(self) -> None:
        """Between frames, so that the next step has only to paint them."""
        if layers := self._layers():
            for index in (self.state.index - 1, self.state.index + 1):
                if 0 <= index < len(layers.ilm.rows):
                    self._shapes(layers, index)

    def hoverEvent(self, event: Any) -> None:
        line = None if event.isExit() else self._line_near(event.pos())
        if line or self._hovered:
            self._hovered = (line, QPointF(event.pos())) if line else None
            self.update()

    def mouseDragEvent(self, event: Any) -> None:
        if self.editing and event.isStart() and event.button() == Qt.MouseButton.LeftButton:
            line = self._line_near(event.buttonDownPos())
            self._stroke = _Stroke(self.state.index, line) if line else None
        layers, scan = self._layers(), self.state.scan
        if not (self._stroke and layers and scan):
            return
        event.accept()
        _, height, width = scan.pixels.shape
        column = min(max(int(event.pos().x()), 0), width - 1)
        self._stroke.extend(column, min(max(event.pos().y() - 0.5, 0), height - 1))
        if event.isFinish():
            correction = self._stroke.correction(layers)
            self.refresh()
            self._measurer.correct(correction)
        self.update()

    def _layers(self) -> Layers | None:
        """None too for a picture with no retina in it, where lines would only mislead."""
        measurement = self._measurer.measurement
        return measurement.layers if measurement and measurement.layers.ilm.reliable.any() else None

    def _line_near(self, point: QPointF) -> Line | None:
        layers = self._layers()
        if layers is None or not self.showing or self.view.box.tool:
            return None
        if not 0 <= point.x() < layers.ilm.rows.shape[1]:
            return None
        distances = {
            line: self.screen_distance(
                point, QPointF(point.x(), layers[line].rows[self.state.index, int(point.x())] + 0.5)
            )
            for line in Line
        }
        nearest = min(distances, key=distances.__getitem__)
        return nearest if distances[nearest] <= GRAB_DISTANCE else None

    def _reading(self, layers: Layers, line: Line, point: QPointF) -> str:
        rows = layers.thickness[self.state.index, int(point.x())]
        scan = self.state.scan
        known = scan and not np.isnan(rows)
        thickness = f" · retina {axial_text(scan.spacing, rows)}" if scan and known else ""
        return NAMES[line] + thickness + " · drag to correct" * self.editing
