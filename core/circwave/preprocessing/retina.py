"""Where the retina lies in a B-scan."""

from dataclasses import dataclass
from math import ceil, log2

import cv2
import numpy as np
from numpy.typing import NDArray

from circwave.foreground import give_way
from circwave.preprocessing.baseline import fit_baseline
from circwave.preprocessing.borders import strip_borders
from circwave.preprocessing.outer_band import COLUMNS, trace_retina
from circwave.preprocessing.sampling import column_sums, halved

WIDTH = 2 * COLUMNS
SMALLEST = 32  # rows and columns of signal
UNSWOLLEN = 0.35  # the quantile of thickness that lies above a pit's and below a swelling's


@dataclass(frozen=True, eq=False)
class Retina:
    """Lines are rows of the B-scan as acquired, at `COLUMNS` places from `left` to `right`."""

    cleaned: NDArray[np.uint8]  # the B-scan without wedges and padding
    top: int
    bottom: int
    left: int
    right: int
    sums: NDArray[np.float32]  # of the part within those bounds, `WIDTH` columns wide
    surface: NDArray[np.float64]
    band: NDArray[np.float64]  # the bright outer band, which climbs drusen
    strength: NDArray[np.float32]
    baseline: NDArray[np.float32]  # smooth, beneath drusen
    thickness: float  # in rows, where it is not swollen


def locate_retina(pixels: NDArray[np.uint8]) -> Retina | None:
    """`pixels` are (row, column). None for a picture that is blank or too small to search."""
    give_way()
    cleaned, (top, bottom, left, right) = _without_borders(pixels)
    if min(bottom - top, right - left) < SMALLEST:
        return None
    sums = column_sums(narrowed(cleaned[top:bottom, left:right], WIDTH))
    surface, band, strength = trace_retina(sums)
    thickness = max(float(np.sort(band - surface)[int(UNSWOLLEN * COLUMNS)]), 1.0)
    baseline = fit_baseline(band, strength, thickness)
    return Retina(
        cleaned, top, bottom, left, right, sums,
        surface + top, band + top, strength, baseline + top, thickness,
    )  # fmt: skip


@dataclass(frozen=True, eq=False)
class RetinaLines:
    """A Retina less its pictures: small enough to keep for every B-scan."""

    surface: NDArray[np.float64]
    band: NDArray[np.float64]
    strength: NDArray[np.float32]
    baseline: NDArray[np.float32]
    thickness: float

    @classmethod
    def of(cls, retina: Retina) -> "RetinaLines":
        return cls(retina.surface, retina.band, retina.strength, retina.baseline, retina.thickness)

    def on(self, pixels: NDArray[np.uint8]) -> Retina:
        """The Retina again, with no search, from the (row, column) pixels that it was found in."""
        cleaned, (top, bottom, left, right) = _without_borders(pixels)
        sums = column_sums(narrowed(cleaned[top:bottom, left:right], WIDTH))
        return Retina(cleaned, top, bottom, left, right, sums, **vars(self))


def _without_borders(
    pixels: NDArray[np.uint8],
) -> tuple[NDArray[np.uint8], tuple[int, int, int, int]]:
    # Numba would compile a second time for a read-only array.
    return strip_borders(np.require(pixels, np.uint8, ("C", "W")))


def narrowed(pixels: NDArray[np.uint8], width: int) -> NDArray[np.uint8]:
    """Resize the rows alone, averaging when they shrink."""
    rows, columns = pixels.shape
    # Halving is an exact mean, and much faster than INTER_AREA.
    widest = width << max(ceil(log2(columns / width) - 0.1), 1)
    if columns != widest:
        pixels = cv2.resize(pixels, (widest // 2, rows))  # type: ignore[assignment]
    while pixels.shape[1] > width:
        pixels = halved(np.ascontiguousarray(pixels))
    return pixels
