"""What a glance at a grey B-scan tells: whether it has a retina, and which way round it is."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from circwave.readers.pixels import Grey

Thumbnail = NDArray[np.float32]

THUMBNAIL_ROWS, THUMBNAIL_COLUMNS = 128, 48
SMALLEST = 48  # pixels a side in which a retina can be told
_MARGIN = 250  # white wedges and borders, and at the other end black ones
_BAND = 25  # grey levels by which a retina stands out from its column
_SPANNED = 0.7  # of the columns
_STEEPEST = 5  # rows of a thumbnail by which a retina typically moves from column to column


def thumbnail(bscan: Grey) -> Thumbnail:
    """Free of speckle, and of white margins, which would outshine the retina."""
    size = (THUMBNAIL_COLUMNS, THUMBNAIL_ROWS)
    plain = np.where(bscan >= _MARGIN, 0, bscan) if (bscan[[0, -1]] >= _MARGIN).any() else bscan
    return np.asarray(Image.fromarray(plain).resize(size, Image.Resampling.BOX), np.float32)


def shows_band(small: Thumbnail) -> bool:
    """Whether something bright runs from side to side, as a retina does."""
    smooth = smoothed(small, 9)
    standing_out = smooth.max(axis=0) - np.percentile(smooth, 20, axis=0) > _BAND
    steps = np.abs(np.diff(smooth.argmax(axis=0)))
    return bool(standing_out.mean() > _SPANNED and np.median(steps) <= _STEEPEST)


def band_contrast(picture: Grey) -> float:
    """By how many grey levels a column's brightest layer typically exceeds those round it."""
    small = thumbnail(picture)
    return float(np.median((smoothed(small, 3) - smoothed(small, 31)).max(axis=0)))


def darkness(picture: Grey) -> float:
    """Near 1 for a little light on an even dark ground, as in a B-scan; a half for a fundus."""
    darkest, middle, lightest = np.percentile(thumbnail(picture), (3, 50, 97))
    return float((lightest - middle) / max(lightest - darkest, 1))


def is_black_on_white(bscan: Grey) -> bool:
    """A light background that a dark band crosses. A white margin round a dark scan is not."""
    rows, columns = bscan.shape
    sample = bscan[:: 1 + rows // 32, :: 1 + columns // 32]
    if min(rows, columns) < SMALLEST or np.count_nonzero(sample > 127) < 0.45 * sample.size:
        return False  # nearly every B-scan leaves here, in microseconds
    sample = bscan[:: 1 + rows // 128, :: 1 + columns // 64]
    shaded = sample[(sample < _MARGIN) & (sample > 255 - _MARGIN)]
    if shaded.size < sample.size / 20:  # print and line drawings have no shades
        return False
    darkest, middle, lightest = np.percentile(shaded, (1, 50, 99))
    if middle < 120 or middle - darkest < lightest - middle:
        return False
    return shows_band(thumbnail(~bscan))


def uprightness(bscan: Grey) -> float:
    """From -1 to 1. The retina rises abruptly from the vitreous, and fades into the sclera."""
    if min(bscan.shape) < SMALLEST or not shows_band(small := thumbnail(bscan)):
        return 0
    smooth = smoothed(small, 3)
    floor = np.percentile(smooth, 15, axis=0)
    share = (smooth - floor) / np.maximum(smooth.max(axis=0) - floor, 1)
    bright = share > 0.4
    rows = np.arange(len(share))[:, None]
    first, last = bright.argmax(axis=0), len(share) - 1 - bright[::-1].argmax(axis=0)
    above = (share * ((rows < first - 1) & (rows >= first - 10))).sum(axis=0)
    below = (share * ((rows > last + 1) & (rows <= last + 10))).sum(axis=0)
    return float(np.sign(below - above).mean())


def smoothed(small: Thumbnail, rows: int) -> Thumbnail:
    sums = np.cumsum(np.pad(small, ((rows // 2 + 1, rows // 2), (0, 0)), "edge"), axis=0)
    return (sums[rows:] - sums[:-rows]) / rows
