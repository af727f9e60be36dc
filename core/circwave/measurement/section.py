"""A B-scan at the one scale and brightness that the tracing is written for."""

from dataclasses import dataclass, replace
from math import floor

import cv2
import numpy as np
from numba import njit
from numpy.typing import NDArray

from circwave.foreground import give_way
from circwave.measurement.floor import quantile
from circwave.preprocessing.retina import SMALLEST, RetinaLines, locate_retina

ROW = 3.87  # µm
COLUMN = 23.4
MOST_ROWS, COLUMN_RANGE = 2048, (64, 768)  # bound the work, whatever spacing a file claims
USUAL_COLUMNS = 256  # 6 mm, for a B-scan of unknown width
USUAL_THICKNESS, USUAL_DEPTH = 250, 1900  # µm, of an unswollen retina and of a whole B-scan
COARSER, FINER = 1.5, 0.9  # times `ROW`; a guessed scale is too rough to follow between them
HEADROOM = 24  # rows over the surface, with which a column shows enough vitreous to measure
WHOLLY = 0.99  # a stretched flag holds only where both its neighbours do


@dataclass(frozen=True, eq=False)
class Section:
    image: NDArray[np.float32]  # (column, row); the vitreous near 0, the RPE near 1
    surface: NDArray  # rough rows of the retina's surface
    band: NDArray  # and of its bright outer band
    ceiling: NDArray  # the first row of signal, under any white wedge
    contrast: float  # grey levels between 0 and 1
    box: tuple[int, int, int, int]  # top, bottom, left and right in the B-scan
    width: int  # of the B-scan

    def along(self, line: NDArray, first: int, last: int) -> NDArray[np.float32]:
        """The strip from `first` up to `last` rows under a line, straightened: (column, row)."""
        give_way()
        return straightened(self.image, line.astype(np.float64, copy=False), first, last)

    def level(self, line: NDArray, first: int, last: int) -> NDArray[np.float32]:
        """That strip's mean in each column."""
        give_way()
        return _mean_along(self.image, line.astype(np.float64, copy=False), first, last)

    def columns_in_scan(self, values: NDArray) -> NDArray:
        """From a value for each column of the section to one for each of the B-scan."""
        _, _, left, right = self.box
        stretched = _stretch(values, right - left)
        if values.dtype == bool:
            whole = np.zeros(self.width, bool)
            whole[left:right] = stretched > WHOLLY
            return whole
        return stretched.take(np.arange(-left, self.width - left), mode="clip")

    def rows_in_scan(self, line: NDArray) -> NDArray:
        """As `columns_in_scan`, with the line's rows turned into the B-scan's too."""
        top, bottom, _, _ = self.box
        return self.columns_in_scan((line + 0.5) * (bottom - top) / self.image.shape[1] - 0.5 + top)


def prepare(
    pixels: NDArray[np.uint8],
    axial: float | None,
    lateral: float | None,
    found: RetinaLines | None = None,
) -> Section | None:
    """None when there is too little picture to search."""
    if (retina := found.on(pixels) if found else locate_retina(pixels)) is None:
        return None
    box = top, bottom, left, right = retina.top, retina.bottom, retina.left, retina.right
    inside = retina.cleaned[top:bottom, left:right]
    height, width = inside.shape
    surface, band = retina.surface - top, retina.band - top
    axial = axial or _working_scale(band - surface, len(pixels))
    rows = min(max(round(height * axial / ROW), SMALLEST), MOST_ROWS)
    columns = round(width * lateral / COLUMN) if lateral else USUAL_COLUMNS
    columns = int(np.clip(columns, *COLUMN_RANGE))
    image = cv2.resize(inside, (columns, height), interpolation=cv2.INTER_AREA)
    if rows != height:
        method = cv2.INTER_AREA if rows < height else cv2.INTER_LINEAR
        image = cv2.resize(image, (columns, rows), interpolation=method)
    acquired = pixels[top:bottom, left:right]
    depth = 1 if np.array_equal(inside[0], acquired[0]) else height  # most scans have no wedge
    ceiling = (inside[:depth] == acquired[:depth]).argmax(axis=0)
    surface, band, ceiling = (
        _stretch((line + 0.5) * rows / height - 0.5, columns) for line in (surface, band, ceiling)
    )

    grey = cv2.transpose(image).astype(np.float32)
    raw = Section(grey, surface, band, ceiling, 1, box, pixels.shape[1])
    # Measured where most of it is in the frame: the retina may touch the top elsewhere.
    room = np.flatnonzero(surface >= min(HEADROOM, quantile(surface, 0.8)))
    dark = quantile(raw.level(np.maximum(surface, 12), -12, -5)[room])
    bright = quantile(raw.level(band, -2, 3))
    contrast = max(bright - dark, 1)
    grey -= dark
    grey /= contrast
    return replace(raw, contrast=contrast)


def _working_scale(thickness: NDArray, height: int) -> float:
    """Roughly the µm in a row, to size the filters. Nothing is ever measured with it."""
    as_if_usual = USUAL_THICKNESS / max(quantile(thickness, 0.25), 10)
    finest = min(ROW, USUAL_DEPTH / height)  # a swollen retina is not a magnified one
    unusual = as_if_usual > COARSER * ROW or finest < FINER * ROW
    return max(as_if_usual, finest) if unusual else ROW


def _stretch(values: NDArray, count: int) -> NDArray:
    places = (np.arange(count) + 0.5) * len(values) / count - 0.5
    return np.interp(places, np.arange(len(values)), values)


@njit(cache=True, fastmath=True)
def straightened(
    image: NDArray[np.float32], line: NDArray[np.float64], first: int, last: int
) -> NDArray[np.float32]:
    """Linear between rows, and zero beyond the image."""
    columns, rows = image.shape
    strip = np.zeros((columns, last - first), np.float32)
    for column in range(columns):
        whole = floor(line[column])
        part, top = np.float32(line[column] - whole), whole + first
        for shift, weight in ((0, np.float32(1) - part), (1, part)):
            start, stop = max(top + shift, 0), min(top + shift + last - first, rows)
            if start < stop:
                source, target = image[column][start:stop], strip[column][start - top - shift :]
                for row in range(stop - start):
                    target[row] += weight * source[row]
    return strip


@njit(cache=True, fastmath=True)
def _mean_along(
    image: NDArray[np.float32], line: NDArray[np.float64], first: int, last: int
) -> NDArray[np.float32]:
    """Of the `straightened` strip, in which only the two end rows count in part."""
    columns, rows = image.shape
    means = np.empty(columns, np.float32)
    for column in range(columns):
        whole = floor(line[column])
        part, top, bottom, total = line[column] - whole, whole + first, whole + last, 0.0
        for row in range(max(top, 0), min(bottom + 1, rows)):
            total += image[column, row] * (1 - part if row == top else part if row == bottom else 1)
        means[column] = total / (last - first)
    return means
