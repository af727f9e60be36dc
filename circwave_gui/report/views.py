"""A B-scan and the view from the front, as both kinds of page draw them."""

from math import ceil, floor

import numpy as np
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QTransform

from circwave.export.heat import DEFAULT_OPACITY
from circwave_gui.report.canvas import CENTRE, INK, MUTED, WHITE, Canvas, Style, font
from circwave_gui.report.content import Report
from circwave_gui.report.figure import Figure
from circwave_gui.widgets.colour_bar import paint_colour_bar
from circwave_gui.widgets.marks import CALIPER, paint_caliper, paint_layer_line, stretches_of
from circwave_gui.widgets.outlines import footprints, paint_outlines

NO_PICTURE = "The picture is left out: with no retina traced, it could show a patient's details."
LINES_NOTE = "Layer lines are green, dashed orange where unreliable, white where corrected."
_SCAN_LINE = "#3CE08C"
_BAR_UM = 200
_KEEP_SHAPE = Qt.AspectRatioMode.KeepAspectRatio
_TISSUE_GREY = 70  # under the colour bar, as under a heat map
_READING = Style(5.5, CALIPER)


def window_of(box: QRectF, figure: Figure) -> QRectF:
    """In its pixels. Rows far from the retina are trimmed before it is squeezed to fit."""
    (height, width), (first, last) = figure.plain.shape, figure.retina
    return rows_round(figure, min(height, max(last - first, width * box.height() / box.width())))


def rows_round(figure: Figure, rows: float) -> QRectF:
    height, width = figure.plain.shape
    top = np.clip((sum(figure.retina) - rows) / 2, min(0, height - rows), max(0, height - rows))
    return QRectF(0, float(top), width, rows)


def bscan(
    canvas: Canvas,
    box: QRectF,
    figure: Figure,
    *,
    heated: bool = False,
    window: QRectF | None = None,
) -> None:
    """With its outlines, lines and calipers, or else with its heat map."""
    pixels = figure.heated if heated and figure.heated is not None else figure.plain
    window, (height, width) = window or window_of(box, figure), figure.plain.shape
    if not figure.graded:  # it may be no B-scan at all, so it keeps its shape
        box = QRectF(box.topLeft(), window.size().scaled(box.size(), _KEEP_SHAPE))
    across, down = box.width() / window.width(), box.height() / window.height()
    to_page = QTransform(across, 0, 0, down, box.left(), box.top())
    to_page.translate(-window.left(), -window.top())
    first, last = max(floor(window.top()), 0), min(ceil(window.bottom()), height)
    canvas.fill(box, "black")
    canvas.painter.save()
    canvas.painter.setClipRect(box)
    canvas.picture(to_page.mapRect(QRectF(0, first, width, last - first)), pixels[first:last])
    if not heated:
        for line in figure.lines:
            stretches = stretches_of(line.rows, line.reliable, line.by_hand)
            paint_layer_line(canvas.painter, to_page, stretches, 0.4)
        paint_outlines(canvas.painter, figure.outlines, to_page, 0.6)
        _calipers(canvas, box, figure, to_page)
    canvas.painter.restore()
    if figure.pixel_um:
        axial, lateral = figure.pixel_um
        across, up = _BAR_UM / lateral * to_page.m11(), _BAR_UM / axial * to_page.m22()
        x, y = box.left() + 4, box.bottom() - 4
        canvas.line(QLineF(x - 0.4, y, x + across, y), WHITE, 0.8)
        canvas.line(QLineF(x, y, x, y - up), WHITE, 0.8)
        canvas.text(QRectF(x + 2.5, y - 8.5, 60, 8), f"{_BAR_UM} µm", Style(5.5, WHITE))


def _calipers(canvas: Canvas, box: QRectF, figure: Figure, to_page: QTransform) -> None:
    for line, _ in figure.calipers:
        paint_caliper(canvas.painter, to_page.map(line), 0.6)
    plates: list[QRectF] = []
    for line, reading in figure.calipers:
        shown = to_page.map(line)
        upper = min(shown.p1(), shown.p2(), key=lambda end: (end.y(), end.x()))
        plate = QRectF(upper.x() + 2, upper.y() - 9, canvas.width(reading, _READING) + 3, 7.5)
        plate.moveRight(min(plate.right(), box.right()))
        plate.moveTop(max(plate.top(), box.top()))
        while any(plate.intersects(other) for other in plates):
            plate.translate(0, plate.height() + 0.5)
        plates.append(plate)
        canvas.painter.fillRect(plate, QColor(0, 0, 0, 170))
        canvas.text(plate.adjusted(1.5, 0, 4, 0), reading, _READING)


def heat_bar(canvas: Canvas, box: QRectF, size: float = 6) -> None:
    canvas.painter.setFont(font(Style(size)))
    paint_colour_bar(canvas.painter, box, MUTED, grey=_TISSUE_GREY, opacity=DEFAULT_OPACITY)


def front_title(report: Report) -> str:
    return "Fundus image" if report.front and report.front.is_fundus else "En-face projection"


def front(canvas: Canvas, box: QRectF, report: Report) -> None:
    """With the outlined findings and the pictured B-scans' lines, from the top left of `box`."""
    view = report.front
    assert view is not None
    height, width = view.pixels.shape[:2]
    scale = min(box.width() / width, box.height() / height)
    place = QRectF(box.left(), box.top(), width * scale, height * scale)
    step = 1 + max(height, width) // 1200
    canvas.picture(place, view.pixels[::step, ::step])
    if view.lines is None:
        return
    canvas.painter.save()
    canvas.painter.setClipRect(place)
    to_page = QTransform(scale, 0, 0, scale, place.left(), place.top())
    outlines = footprints(view, report.result.fluid)
    paint_outlines(canvas.painter, outlines, to_page, 0.25, washed=True)
    corner = (place.left(), place.top())
    lines = {f.index: (view.lines[f.index] + 0.5) * scale + corner for f in report.figures}
    for ends in lines.values():
        canvas.line(QLineF(*ends.ravel().tolist()), _SCAN_LINE, 0.5)
    for order, (index, (start, end)) in enumerate(lines.items()):
        x, y = start + (end - start) * (0.04 + 0.14 * order)  # staggered, as lines lie close
        tag = QRectF(x - 5.5, y - 3.5, 11, 7)
        canvas.fill(tag, INK)
        canvas.text(tag, str(index + 1), Style(5, WHITE), CENTRE)
    canvas.painter.restore()
