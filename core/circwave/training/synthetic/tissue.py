"""A real B-scan, levelled so that it can be reshaped and painted on."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from circwave.findings import mask_value
from circwave.preprocessing.retina import Retina
from circwave.preprocessing.window import flatten, geometry_of
from circwave.training.pixel_labels import EVIDENCE, LESION, LESION_KNOWN, UNDER_BRUCH, without

Array = NDArray[Any]
ROWS, COLUMNS, BASELINE, THICKNESS = 400, 512, 270, 72
ROW = np.arange(ROWS, dtype=np.float32)[:, None]
COLUMN = np.arange(COLUMNS, dtype=np.float32)


@dataclass
class Tissue:
    pixels: Array
    surface: Array  # a row for each column
    band: Array
    labels: Array  # see `pixel_labels`

    @classmethod
    def of(cls, retina: Retina, labels: Array) -> "Tissue":
        step = retina.thickness / THICKNESS
        geometry = geometry_of(retina, BASELINE * step, (ROWS - BASELINE) * step)
        pixels = flatten(retina, geometry, (ROWS, COLUMNS))
        pixels[pixels < 0] = np.quantile(pixels[pixels >= 0], 0.15)
        surface, band = (
            smoothed(np.repeat((line - retina.baseline) / step, COLUMNS // len(line)), width)
            + BASELINE
            for line, width in ((retina.surface, 3), (retina.band, 12))
        )
        return cls(pixels, surface, band, geometry.from_scan(labels, pixels.shape, nearest=True))

    @property
    def depth(self) -> Array:
        """0 at the surface, 1 at the outer band."""
        return (ROW - self.surface) / np.maximum(self.band - self.surface, 20)

    @property
    def fovea(self) -> int:
        thickness = smoothed(self.band - self.surface, 6)
        return 150 + int(np.argmin(thickness[150:-150]))

    def level(self, share: float) -> float:
        """A grey level between the vitreous (0) and the outer band (1)."""
        dark = np.quantile(self.pixels[:BASELINE:6, ::16], 0.3)
        bright = np.quantile(self.pixels[BASELINE - 8 : BASELINE + 4, ::8], 0.8)
        return float(dark + share * (bright - dark))

    def lift(self, rise: Array) -> None:
        """Move each pixel up: `rise` is (row, column), at the place where the pixel arrives."""
        columns = np.broadcast_to(COLUMN, self.pixels.shape).copy()
        rows = (ROW + rise).astype(np.float32)
        self.pixels = cv2.remap(
            self.pixels, columns, rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT
        )
        self.labels = cv2.remap(self.labels, columns, rows, cv2.INTER_NEAREST)
        self.surface = np.argmax(rows >= self.surface, 0).astype(np.float32)

    def thicken(self, rise: Array, upper: float, lower: float) -> None:
        """Stretch the layers between two depths, raising all above them by `rise` rows."""
        thickness = self.band - self.surface
        top, bottom = self.surface + upper * thickness - rise, self.surface + lower * thickness
        self.lift(rise * np.clip((bottom - ROW) / np.maximum(bottom - top, 1), 0, 1))

    def paint(self, shape: Array, share: float, random: Generator, softness: float = 0.8) -> None:
        """Fill a shape with speckle like the scan's own, at a `level`."""
        inner = self.pixels[BASELINE - 50 : BASELINE - 25]
        grain = float(np.diff(inner, axis=1).std()) * (0.6 + 0.5 * min(share, 1))
        noise = random.standard_normal(self.pixels.shape, np.float32) * grain
        fill = self.level(share) + cv2.GaussianBlur(noise, (3, 3), 0.5)
        cover = cv2.GaussianBlur(shape.astype(np.float32), (0, 0), softness)
        self.pixels = (self.pixels + cover * (fill - self.pixels)).astype(np.float32)

    def dim(self, amount: Array) -> None:
        """Move towards the vitreous's level; a negative amount brightens."""
        self.pixels = (self.pixels - amount * (self.pixels - self.level(0))).astype(np.float32)

    def mark(self, shape: Array, finding: str | None = None) -> None:
        """As evidence of the scan's disease, and in the mask too if it is an outlined finding."""
        self.labels = self.labels | shape * np.uint8(EVIDENCE)
        if finding:
            self.forget(shape, LESION | UNDER_BRUCH)
            self.labels |= shape * np.uint8(mask_value(finding) | LESION_KNOWN)

    def forget(self, shape: Array, bits: int) -> None:
        self.labels = without(self.labels, bits, shape)

    def holding(self, finding: str) -> Array:
        return self.labels & LESION == mask_value(finding)

    def take_columns(self, columns: Array) -> None:
        at = np.clip(columns.round().astype(int), 0, COLUMNS - 1)
        self.pixels, self.labels = self.pixels[:, at].copy(), self.labels[:, at].copy()
        self.surface, self.band = smoothed(self.surface[at], 2), smoothed(self.band[at], 2)

    def as_acquired(self, random: Generator) -> tuple[Array, Array]:
        """Pixels and labels, tilted and curved like an eye again."""
        x = COLUMN / COLUMNS * 2 - 1
        curve = random.normal(0, 20) * x + random.normal(15, 18) * x**2 + random.normal(0, 5) * x**3
        if random.random() < 0.35:  # a wavy wall, which flattening leaves as humps
            curve = curve + random.uniform(1, 6) * waves(random, random.uniform(22, 50))
        if random.random() < 0.15:  # a short-sighted eye
            curve = curve + random.uniform(40, 120) * (x**2 - 0.4)
        highest = (self.surface - curve).min()
        rise = curve + min(random.uniform(-10, 30), highest - 8)
        self.lift(np.broadcast_to(rise, self.pixels.shape))
        self.band = self.band - rise
        return self.pixels.clip(0, 255).astype(np.uint8), self.labels


def smoothed(line: Array, width: float) -> Array:
    return cv2.GaussianBlur(line.astype(np.float32)[None], (0, 1), width)[0]


def bell(centre: float, width: float) -> Array:
    return np.exp(-0.5 * ((COLUMN - centre) / width) ** 2).astype(np.float32)


def dome(centre: float, half_width: float, pointedness: float = 1) -> Array:
    return np.clip(1 - ((COLUMN - centre) / half_width) ** 2, 0, 1) ** pointedness


def ellipse(column: float, row: float, half_width: float, half_height: float) -> Array:
    return ((COLUMN - column) / half_width) ** 2 + ((ROW - row) / half_height) ** 2 < 1


def ramp(values: Array, start: float, end: float) -> Array:
    return np.clip((values - start) / (end - start), 0, 1)


def waves(random: Generator, width: float) -> Array:
    """Smooth noise along the columns, of unit spread."""
    line = smoothed(random.standard_normal(COLUMNS), width)
    return (line - line.mean()) / line.std()
