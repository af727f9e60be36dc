"""Find the B-scan in a screen export, which has a square fundus picture beside it.

A fundus picture is lit from top to bottom and ends in a straight seam. A B-scan has dark
vitreous or sclera in every column, and no seam runs through its whole depth.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from circwave.readers.pixels import Grey

Area = tuple[slice, slice]  # rows, columns

_NARROWEST = 1.3  # width over height
CONTRAST = 16  # grey levels by which the darkest part of the fundus exceeds the vitreous
WHITE = 250  # margins and the wedges of a rotated B-scan
PLAIN = 20  # grey levels by which a row of one colour varies, after JPEG


@dataclass(frozen=True)
class ScreenLayout:
    fundus: Area
    bscan: Area


def may_be_export(rows: int, columns: int) -> bool:
    return rows >= 192 and columns >= _NARROWEST * rows


def find_layout(picture: Grey) -> ScreenLayout | None:
    """Records are named by what this cuts out: new kinds of layout belong in `panels`."""
    return on_either_side(picture, _fundus_on_left) if may_be_export(*picture.shape) else None


def on_either_side(
    picture: Grey, on_left: Callable[[Grey], ScreenLayout | None]
) -> ScreenLayout | None:
    if layout := on_left(picture):
        return layout
    if (mirrored := on_left(picture[:, ::-1])) is None:
        return None
    width = picture.shape[1]
    fundus, bscan = (
        (down, slice(width - across.stop, width - across.start))
        for down, across in (mirrored.fundus, mirrored.bscan)
    )
    return ScreenLayout(fundus, bscan)


def same_fundus(first: Grey, second: Grey) -> bool:
    """Whether two panels are one picture, apart from the line that marks the B-scan."""
    return bool((np.abs(first.astype(np.int16) - second) <= 12).mean() > 0.85)


def _fundus_on_left(picture: Grey) -> ScreenLayout | None:
    if (seam := _seam(picture)) is None:
        return None
    edge, vitreous = seam
    beside = picture[:, :edge]
    lit = (beside > vitreous + CONTRAST // 2) & (beside < WHITE)
    down = longest_run(lit.mean(axis=1) > 0.15)
    if down.stop - down.start < len(picture) // 2:
        return None
    left = int((lit[down].mean(axis=0) > 0.15).argmax())
    # Eye tracking turns the fundus picture, which leaves thin black wedges along its sides.
    slack = len(picture) // 30
    top, left = (0 if margin <= slack else margin for margin in (down.start, left))
    width, height = edge - left, down.stop - top
    if not 0.8 < width / height < 1.25 or picture.shape[1] - edge < height // 2:
        return None
    if lit[down, left:].mean() < 0.8:
        return None
    if abs(width - height) <= slack:
        width = height = min(max(width, height), len(picture) - top)
    down = slice(top, top + height)
    return ScreenLayout(
        (down, slice(left, left + width)), (down, slice(left + width, picture.shape[1]))
    )


def _seam(picture: Grey) -> tuple[int, int] | None:
    """The column where a lit panel gives way to a B-scan, and the grey of the vitreous."""
    rows = len(picture)
    sample = picture[rows // 8 : rows * 11 // 16 : rows // 48, : rows * 3 // 2]
    if _dark_level(sample[:, rows // 4 : rows * 5 // 8]) < _dark_level(picture) + CONTRAST:
        return None  # nearly every B-scan leaves here, in microseconds
    floors = np.sort(sample, axis=0)[len(sample) // 4].astype(int)  # how dark each column gets
    reach = rows // 40
    drops = floors[:-reach] - floors[reach:]
    drops[: rows // 2] = 0
    drops[floors[:-reach] >= WHITE] = 0
    start = int(drops.argmax())
    if drops[start] < CONTRAST:
        return None
    before = floors[start - rows // 3 : start + 1]
    after = floors[start + reach : start + rows // 3]
    vitreous = int(np.median(after))
    if np.percentile(before, 10) < vitreous + CONTRAST or np.median(before) >= WHITE:
        return None
    strip = sample[:, start - reach : start + 2 * reach].astype(int)
    steps = strip[:, :-1] - strip[:, 1:]
    across = np.median(strip[:, :reach], axis=1) - np.median(strip[:, -reach:], axis=1)
    if np.median(across) < CONTRAST:
        return None
    return start - reach + 1 + int(steps.mean(axis=0).argmax()), vitreous


def _dark_level(area: Grey) -> int:
    rows, columns = area.shape
    values = np.sort(area[:: 1 + rows // 16, :: 1 + columns // 16], axis=None, kind="stable")
    return int(values[len(values) // 8])


def longest_run(mask: np.ndarray) -> slice:
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)
    return slice(*map(int, max(edges, key=lambda run: run[1] - run[0], default=(0, 0))))
