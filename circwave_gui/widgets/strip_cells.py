"""The strip's cells, one for each B-scan, on screen and on paper. Any thread may paint them."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter

from circwave.results import NORMAL, UNCERTAIN, UNGRADABLE, BScanResult
from circwave_gui.base import wording

LegendEntry = tuple[str, str]  # a verdict's word and its colour

# Height tells the same story as colour, for those who cannot tell the colours apart.
HEIGHTS = {
    wording.label(verdict): share
    for verdict, share in ((UNGRADABLE, 0.2), (NORMAL, 0.45), (UNCERTAIN, 0.72))
}


def legend(results: Sequence[BScanResult | None]) -> dict[LegendEntry, int]:
    """How many B-scans have each verdict, the lowest cells first."""
    entries = [wording.legend_entry(result) for result in results if result]
    present = sorted(dict.fromkeys(entries), key=lambda entry: HEIGHTS.get(entry[0], 1))
    return {entry: entries.count(entry) for entry in present}


def cell_of(strip: QRectF, index: int, count: int) -> QRectF:
    width = strip.width() / count
    return QRectF(strip.left() + index * width, strip.top(), width, strip.height())


def paint_cells(
    painter: QPainter,
    strip: QRectF,
    results: Sequence[BScanResult | None],
    ground: str,
    gap: float,
    heights: Mapping[str, float] = HEIGHTS,
) -> None:
    """`heights` are shares of the strip's, by a verdict's word; any other fills its cell."""
    for index, result in enumerate(results):
        cell = cell_of(strip, index, len(results)).adjusted(gap / 2, 0, -gap / 2, 0)
        if result:
            word, colour = wording.legend_entry(result)
            paint_cell(painter, cell, colour, heights.get(word, 1), ground)
        else:
            painter.fillRect(cell, QColor(wording.PENDING_COLOUR))


def paint_cell(painter: QPainter, cell: QRectF, colour: str, height: float, ground: str) -> None:
    painter.fillRect(cell, QColor(ground))
    painter.fillRect(cell.adjusted(0, cell.height() * (1 - height), 0, 0), QColor(colour))
