"""Layer lines and calipers, on screen and on paper. Any thread may paint them."""

import cv2
import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen, QPolygonF, QTransform

from circwave_gui.widgets.strokes import stroke

TRACED, UNRELIABLE, BY_HAND = "#6fdc9c", "#ff8a3d", "#ffffff"
CALIPER = "#f0e442"
_TOLERANCE = 0.2  # pixels; the tracing has no finer detail, and stroking costs by the point
Stretches = list[tuple[QPainterPath, str, Qt.PenStyle]]  # in the B-scan's pixels, with a colour


def stretches_of(
    rows: NDArray, reliable: NDArray[np.bool_], by_hand: NDArray[np.bool_]
) -> Stretches:
    """Solid where traced, dashed orange where unreliable, white where corrected by hand."""
    points, stretches = np.column_stack([np.arange(len(rows)), rows]).astype(np.float32) + 0.5, []
    for where, colour, style in (
        (reliable & ~by_hand, TRACED, Qt.PenStyle.SolidLine),
        (by_hand, BY_HAND, Qt.PenStyle.SolidLine),
        (~reliable & ~by_hand, UNRELIABLE, Qt.PenStyle.DashLine),
    ):
        if not where.any():
            continue
        path = QPainterPath()
        drawn = np.concatenate([[False], where & np.isfinite(rows), [False]])
        for start, end in np.flatnonzero(drawn[1:] != drawn[:-1]).reshape(-1, 2).tolist():
            run = points[start : end + 1]  # with the next stretch's first point, to join them
            corners = cv2.approxPolyDP(run[np.isfinite(run[:, 1])], _TOLERANCE, False)[:, 0]
            path.addPolygon(QPolygonF([QPointF(*xy) for xy in corners.tolist()]))
        stretches.append((path, colour, style))
    return stretches


def paint_layer_line(
    painter: QPainter, to_page: QTransform, stretches: Stretches, width: float
) -> None:
    for path, colour, style in stretches:
        stroke(painter, to_page.map(path), QPen(QColor(colour), width, style))


def paint_caliper(painter: QPainter, line: QLineF, width: float) -> None:
    """`line` is already on the page."""
    jaw = QLineF.fromPolar(3.3 * width, line.angle() + 90).p2()
    strokes = [line, *(QLineF(end - jaw, end + jaw) for end in (line.p1(), line.p2()))]
    for colour, thickness in ((QColor(0, 0, 0, 160), 2.3 * width), (QColor(CALIPER), width)):
        painter.setPen(QPen(colour, thickness))
        painter.drawLines(strokes)
