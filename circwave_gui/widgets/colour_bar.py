"""The heat map's colour bar, on screen and on paper. Any thread may paint it."""

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter

from circwave.export.heat import overlay
from circwave_gui.widgets.pictures import to_image

_ENDS = {"none": Qt.AlignmentFlag.AlignLeft, "strong": Qt.AlignmentFlag.AlignRight}


def paint_colour_bar(
    painter: QPainter, rect: QRectF, ink: str, *, grey: int = 0, opacity: float = 1
) -> None:
    """The colours as they look over `grey`, between two words in the painter's font."""
    metrics = QFontMetricsF(painter.font(), painter.device())
    left, right = (metrics.horizontalAdvance(f"{word} ") + 1 for word in _ENDS)
    ramp = np.arange(256, dtype=np.uint8)[None].repeat(8, axis=0)
    bar = rect.adjusted(left, 0.28 * rect.height(), -right, -0.28 * rect.height())
    painter.drawImage(bar, to_image(overlay(np.full_like(ramp, grey), ramp, opacity)))
    painter.setPen(QColor(ink))
    for word, side in _ENDS.items():
        painter.drawText(rect, side | Qt.AlignmentFlag.AlignVCenter, word)
