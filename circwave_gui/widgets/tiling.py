"""Where labelled pictures go in a pane."""

import math
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QFontMetrics

GAP = 3
SHAPE = 1.6  # the width over the height that a picture would like
TALLEST = 1.1  # its height over its width, at most
MOST_FAMILIES = 4


class Tile(NamedTuple):
    frame: QRectF
    text: str


def lay_out(
    labels: Sequence[str], size: QSize, metrics: QFontMetrics
) -> tuple[list[Tile], list[Tile]]:
    """A tile for each label, with its text just above it, and any headings for the rows.

    The grid is the one in which the pictures come out largest. Where its labels would not fit,
    each family ("Haar", "Circlet r 0.25") gets a row and is named once.
    """
    if not labels:
        return [], []

    def picture_width(columns: int) -> float:
        height = size.height() / math.ceil(len(labels) / columns) - metrics.height()
        return min(size.width() / columns, height * SHAPE)

    columns = max(range(1, len(labels) + 1), key=picture_width)
    families = [
        (family.replace(" ", "\n", 1), [_split(label)[1] for label in members])
        for family, members in groupby(labels, lambda label: _split(label)[0])
    ]
    cramped = max(map(metrics.horizontalAdvance, labels)) > size.width() / columns - GAP
    if cramped and len(families) <= MOST_FAMILIES and all(len(row) > 1 for _, row in families):
        indent = max(metrics.size(0, family).width() for family, _ in families) + 2 * GAP
        rows = _rows([row for _, row in families], indent, size, metrics)
        headings = [
            Tile(QRectF(GAP, row[0].frame.top(), indent, row[0].frame.height()), family)
            for (family, _), row in zip(families, rows, strict=True)
        ]
    else:
        texts = [labels[start : start + columns] for start in range(0, len(labels), columns)]
        rows, headings = _rows(texts, 0, size, metrics), []
    return [tile for row in rows for tile in row], headings


def _split(label: str) -> tuple[str, str]:
    family, _, member = label.partition(", " if ", " in label else " ")
    return family, member


def _rows(
    texts: Sequence[Sequence[str]], indent: int, size: QSize, metrics: QFontMetrics
) -> list[list[Tile]]:
    width = (size.width() - indent - GAP) / max(map(len, texts))
    height = min(size.height() / len(texts), width * TALLEST + metrics.height())

    def tile(row: int, column: int, text: str) -> Tile:
        frame = QRectF(indent + column * width, row * height, width, height)
        return Tile(
            frame.adjusted(GAP, metrics.height(), 0, -1), _fitted(text, width - GAP, metrics)
        )

    return [[tile(r, c, text) for c, text in enumerate(row)] for r, row in enumerate(texts)]


def _fitted(text: str, width: float, metrics: QFontMetrics) -> str:
    """Shortens the longest word, as it is the numbers that tell one band from the next."""
    longest = max(text.split(), key=len, default="")
    shorter = (text.replace(longest, f"{longest[:n]}.", 1) for n in range(len(longest) - 3, 1, -1))
    fitting = (each for each in (text, *shorter) if metrics.horizontalAdvance(each) <= width)
    return next(fitting, metrics.elidedText(text, Qt.TextElideMode.ElideMiddle, int(width)))
