"""Whether a run of pictures looks like one eye: each B-scan then much resembles the one before.

Neighbours in three real volumes typically lie 0.01 apart, and 0.05 when only every fourth B-scan
is kept. Two people's scans from one scanner typically lie 0.25 or more apart.
"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from circwave.errors import CircWaveError
from circwave.readers import screen
from circwave.readers.appearance import (
    SMALLEST,
    Thumbnail,
    is_black_on_white,
    shows_band,
    smoothed,
    thumbnail,
)
from circwave.readers.pictures import read_picture
from circwave.readers.pixels import DECODING_THREADS, Grey
from circwave.readers.tissue import layout_of

_ALIKE = 0.15  # the most by which neighbours typically differ in one eye
_UNLIKE = 0.35  # two such pictures are never taken for neighbours
_ABRUPT = 3  # times the steps beside it: disease changes a retina gradually, another eye at once
_TILT = 0.04  # what a row of tilt adds; the eye moves up and down between B-scans but hardly tilts
_FEWEST = 5  # pictures whose typical step means anything
_TRIED_FIRST = 12  # pairs, which tell a heap of hundreds without reading it all
_DARK = 64  # the mean grey of a blink is below this, that of a fundus picture or a page above


class _Glance(NamedTuple):
    spectrum: np.ndarray | None = None  # of each column; None where no retina is to be seen
    fundus: Grey | None = None
    light: bool = False


def eyes_among(files: Sequence[Path]) -> list[list[Path]]:
    """The stretches of `files` that each look like one eye. They are pictures of one size."""
    layout = None
    with suppress(CircWaveError):
        layout = layout_of(read_picture(files[len(files) // 2]))
    seen: dict[Path, _Glance] = {}

    def look_at(chosen: Sequence[Path]) -> None:
        new = [file for file in chosen if file not in seen]
        with ThreadPoolExecutor(DECODING_THREADS) as pool:
            seen.update(zip(new, pool.map(lambda file: _glance(file, layout), new), strict=True))

    def steps_of(pairs: Sequence[tuple[Path, Path]]) -> list[float]:
        look_at([file for pair in pairs for file in pair])
        shown = (pair for pair in pairs if all(seen[f].spectrum is not None for f in pair))
        return [_apart(seen[one], seen[other]) for one, other in shown]

    tried = steps_of(list(pairwise(files))[:: 1 + len(files) // _TRIED_FIRST])
    if len(tried) >= _FEWEST and np.median(tried) > 2 * _ALIKE:
        return []
    look_at(files)
    telling = [file for file in files if seen[file].spectrum is not None]
    if not telling:  # nothing in them could be graded, so the names may decide
        return [list(files)]
    stretches = _stretches(telling, seen)
    if len(stretches) == 1 and len(stretches[0]) == len(telling):
        return [_with_blinks(files, stretches[0], seen, to_the_ends=True)]
    return [
        _with_blinks(files, stretch, seen, to_the_ends=False)
        for stretch in stretches
        if len(stretch) >= _FEWEST
    ]


def _stretches(files: list[Path], seen: dict[Path, _Glance]) -> list[list[Path]]:
    def steps_in(run: Sequence[Path]) -> np.ndarray:
        return np.array([_apart(seen[one], seen[other]) for one, other in pairwise(run)])

    steps = steps_in(files)
    if len(files) < _FEWEST:
        return [files] if len(steps) and steps.max() <= _ALIKE else []
    if (typical := np.median(steps)) > _ALIKE:
        return []
    # A lone odd picture, whose neighbours on either side match, does not end a volume.
    odd = max(_ALIKE, _ABRUPT * typical)
    lone = {
        files[place + 1]
        for place in np.flatnonzero(np.minimum(steps[:-1], steps[1:]) > odd)
        if _apart(seen[files[place]], seen[files[place + 2]]) <= _ALIKE
    }
    files = [file for file in files if file not in lone]
    steps = steps_in(files)
    ends = [place + 1 for place in range(len(steps)) if _is_break(steps, place)]
    runs = [files[start:stop] for start, stop in pairwise([0, *ends, len(files)])]
    return [run for run in runs if len(run) > 1 and np.median(steps_in(run)) <= _ALIKE]


def _is_break(steps: np.ndarray, place: int) -> bool:
    sides = (steps[max(0, place - 3) : place], steps[place + 1 : place + 4])
    calmer = min(np.median(side) for side in sides if len(side))
    return bool(steps[place] > min(_UNLIKE, max(_ALIKE, _ABRUPT * calmer)))


def _with_blinks(
    files: Sequence[Path], stretch: list[Path], seen: dict[Path, _Glance], *, to_the_ends: bool
) -> list[Path]:
    """A dark or unreadable picture belongs to the volume round it, which then reports it."""
    chosen = set(stretch)
    span = files if to_the_ends else files[files.index(stretch[0]) : files.index(stretch[-1]) + 1]
    return [f for f in span if f in chosen or (seen[f].spectrum is None and not seen[f].light)]


def _glance(file: Path, layout: screen.ScreenLayout | None) -> _Glance:
    try:
        picture = read_picture(file)
    except CircWaveError:
        return _Glance()
    bscan = picture[layout.bscan] if layout else picture
    fundus = picture[layout.fundus][::4, ::4].copy() if layout else None
    small = thumbnail(~bscan if is_black_on_white(bscan) else bscan)
    if min(bscan.shape) < SMALLEST or not shows_band(small):
        return _Glance(light=bool(bscan.mean() > _DARK))
    return _Glance(_spectrum(small), fundus)


def _spectrum(small: Thumbnail) -> np.ndarray:
    """Of columns that are alike whatever the brightness and the background."""
    smooth = smoothed(small, 3)
    tissue = np.maximum(smooth - np.percentile(smooth, 40), 0)
    tissue -= tissue.mean(axis=0)
    tissue /= np.maximum(np.linalg.norm(tissue, axis=0), 1e-6)
    return np.fft.rfft(tissue, 2 * len(small), axis=0).astype(np.complex64)


def _apart(one: _Glance, other: _Glance) -> float:
    """One less the correlation at the best shift up or down, and a share of the tilt."""
    assert one.spectrum is not None and other.spectrum is not None
    if not (
        one.fundus is None or other.fundus is None or screen.same_fundus(one.fundus, other.fundus)
    ):
        return 1
    matches = np.fft.fftshift(np.fft.irfft(one.spectrum * other.spectrum.conj(), axis=0), axes=0)
    shifts = matches.argmax(axis=0)
    left, right = (np.median(half) for half in np.array_split(shifts, 2))
    return float(1 - matches.mean(axis=1).max() + _TILT * abs(right - left))
