"""The thickness map and the ETDRS grid, on screen and on paper. Any thread may paint them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QImage, QPainter, QPen

from circwave.measurement import Grid, Measurement, Zone
from circwave.measurement.etdrs import RADII, SIDES
from circwave.measurement.layout import Layout, Point
from circwave.measurement.thickness_map import ThicknessMap

THINNEST, THICKEST = 150, 550  # µm at the ends of the colour bar, the same for every scan
NO_VALUE = "–"
UNMEASURED = QColor("#3a3f47")
BAR_SHARE = 0.13  # of the map's side, for the colour bar under it
LETTER_SHARE = 0.05  # on each side, for N, T, S and I
_ZONE_MIDDLES = (0, 1000, 2250)
_CENTRED = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip


@dataclass(frozen=True)
class Frame:
    """A square on the page that shows `reach` µm to each side of `centre`."""

    square: QRectF
    centre: Point
    reach: float = RADII[-1] * 1.01

    @classmethod
    def within(cls, rect: QRectF, layout: Layout | None = None) -> "Frame":
        """Leaves room for the letters and the colour bar, and shows all of a wide scan."""
        whole = min(rect.width(), rect.height() / (1 + BAR_SHARE))
        side = whole * (1 - 2 * LETTER_SHARE)
        square = QRectF(0, 0, side, side)
        square.moveCenter(rect.center() - QPointF(0, whole * BAR_SHARE / 2))
        if layout is None:
            return cls(square, (0, 0))
        low, high = layout.bounds
        return cls(square, layout.centre, max(cls.reach, float((high - low).max()) / 2))

    @property
    def scale(self) -> float:
        return self.square.width() / 2 / self.reach

    def to_page(self, point: Point) -> QPointF:
        return self.square.center() + (QPointF(*point) - QPointF(*self.centre)) * self.scale

    def to_place(self, position: QPointF) -> Point:
        place = QPointF(*self.centre) + (position - self.square.center()) / self.scale
        return place.x(), place.y()


def paint_thickness(
    painter: QPainter,
    rect: QRectF,
    measurement: Measurement,
    *,
    ink: QColor,
    grid: Grid | None = None,
) -> None:
    """The map under `grid` or its own, with letters and colour bar; or why there is none."""
    painter.save()
    painter.setRenderHints(QPainter.RenderHint.Antialiasing)
    painter.setRenderHints(QPainter.RenderHint.SmoothPixmapTransform)
    grid = grid or measurement.grid
    if measurement.map is None or grid is None:
        painter.setPen(ink)
        flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
        painter.drawText(rect, flags, measurement.reason or "")
    else:
        frame = Frame.within(rect, measurement.layout)
        paint_letters(painter, frame, grid.letters, ink)
        _paint_colour_bar(painter, frame, ink)
        painter.fillRect(frame.square, UNMEASURED)
        painter.setClipRect(frame.square, Qt.ClipOperation.IntersectClip)
        _paint_map(painter, frame, measurement.map)
        texts = [NO_VALUE if zone.mean is None else f"{zone.mean:.0f}" for zone in grid.zones]
        paint_grid(painter, frame, grid.centre, grid.zones, texts)
    painter.restore()


def paint_grid(
    painter: QPainter, frame: Frame, centre: Point, zones: Sequence[Zone], texts: Sequence[str]
) -> None:
    """Rings, spokes, and in each zone a text, over its coverage where that is not whole."""
    middle, scale = frame.to_page(centre), frame.scale
    painter.setPen(QPen(QColor(255, 255, 255, 215), frame.square.width() / 240))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for radius in RADII:
        painter.drawEllipse(middle, radius * scale, radius * scale)
    for angle in (45, 135, 225, 315):
        spoke = QLineF.fromPolar(scale, angle).p2()
        painter.drawLine(middle + spoke * RADII[0], middle + spoke * RADII[-1])
    size = 385 * scale
    for zone, text in zip(zones, texts, strict=True):
        place = middle + QPointF(*SIDES.get(zone.side or "", (0, 0))) * (
            _ZONE_MIDDLES[zone.ring] * scale
        )
        if zone.coverage < 0.99:
            place -= QPointF(0, 0.45 * size)
            _paint_tag(painter, place + QPointF(0, 1.1 * size), coverage_text(zone), 0.8 * size)
        _paint_tag(painter, place, text, size, bold=True)


def coverage_text(zone: Zone) -> str:
    return f"{int(zone.coverage * 100)}%"  # rounded down: 69.9% must not read as enough


def paint_letters(painter: QPainter, frame: Frame, letters: dict[str, str], ink: QColor) -> None:
    side = frame.square.width()
    _set_font(painter, 0.052 * side, bold=True)
    painter.setPen(ink)
    for place, letter in letters.items():
        _write(painter, frame.square.center() + QPointF(*SIDES[place]) * 0.53 * side, letter)


@cache
def _colours() -> NDArray[np.uint8]:
    """(256, RGBA). Viridis: lightness grows with thickness, for colour-blind readers too."""
    import cv2

    ramp = cv2.applyColorMap(np.arange(256, dtype=np.uint8)[None], cv2.COLORMAP_VIRIDIS)
    return np.asarray(cv2.cvtColor(ramp, cv2.COLOR_BGR2RGBA)[0], np.uint8)


def _paint_values(painter: QPainter, rect: QRectF, values: NDArray) -> None:
    levels = np.nan_to_num((values - THINNEST) / (THICKEST - THINNEST)).clip(0, 1) * 255
    pixels = _colours()[levels.astype(np.uint8)]
    pixels[np.isnan(values)] = UNMEASURED.getRgb()
    height, width = values.shape
    image = QImage(pixels.data, width, height, 4 * width, QImage.Format.Format_RGBX8888)
    painter.drawImage(rect, image.copy())  # a printer may keep it after the array is gone


def _paint_map(painter: QPainter, frame: Frame, thickness: ThicknessMap) -> None:
    height, width = thickness.values.shape
    step = thickness.step * frame.scale
    corner = frame.to_page(thickness.origin) - QPointF(step, step) / 2
    _paint_values(
        painter, QRectF(corner.x(), corner.y(), width * step, height * step), thickness.values
    )


def _paint_colour_bar(painter: QPainter, frame: Frame, ink: QColor) -> None:
    square, side = frame.square, frame.square.width()
    bar = QRectF(square.left(), square.bottom() + 0.075 * side, side, 0.035 * side)
    _paint_values(painter, bar, np.linspace(THINNEST, THICKEST, 256)[None])
    _set_font(painter, 0.05 * side)
    painter.setPen(ink)
    for value in range(200, THICKEST, 100):
        across = bar.left() + side * (value - THINNEST) / (THICKEST - THINNEST)
        text = f"{value} µm" if value + 100 > THICKEST else str(value)
        _write(painter, QPointF(across, bar.bottom() + 0.04 * side), text)


def _paint_tag(
    painter: QPainter, middle: QPointF, text: str, size: float, *, bold: bool = False
) -> None:
    _set_font(painter, size, bold=bold)
    width = QFontMetricsF(painter.font(), painter.device()).horizontalAdvance(text)
    plate = QRectF(0, 0, width + 0.3 * size, 1.15 * size)
    plate.moveCenter(middle)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(0, 0, 0, 135))
    painter.drawRoundedRect(plate, size / 4, size / 4)
    painter.setPen(QColor("white"))
    _write(painter, middle, text)


def _set_font(painter: QPainter, size: float, *, bold: bool = False) -> None:
    font = painter.font()
    font.setPixelSize(max(round(size), 1))
    font.setBold(bold)
    painter.setFont(font)


def _write(painter: QPainter, middle: QPointF, text: str) -> None:
    painter.drawText(QRectF(middle.x() - 1, middle.y() - 1, 2, 2), _CENTRED, text)
