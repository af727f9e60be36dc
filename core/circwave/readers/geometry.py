"""What the end points of B-scans say about the pattern. Lines are (B-scan, end, x or y)."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from circwave.scan import Pattern

Lines = NDArray[np.float64]

_FEWEST_REGULAR = 5  # lines; among fewer, an odd one cannot be told from an uneven pattern
_MOSTLY = 0.75


def usable(ends: ArrayLike) -> Lines | None:
    """The lines, if every one is a real stretch and they are not all one placeholder."""
    lines = np.asarray(ends, np.float64).reshape(-1, 2, 2)
    if not len(lines) or not (np.abs(lines) < 1e6).all() or not lengths(lines).all():
        return None
    return None if len(lines) > 1 and (lines == lines[0]).all() else lines


def lengths(lines: Lines) -> NDArray[np.float64]:
    return np.linalg.norm(lines[:, 1] - lines[:, 0], axis=1)


def pattern_of(lines: Lines | None) -> Pattern | None:
    if lines is None:
        return None
    if len(lines) == 1:
        return Pattern.LINE
    directions = (lines[:, 1] - lines[:, 0]) / lengths(lines)[:, None]
    if np.abs(directions @ directions[0]).min() > np.cos(np.radians(3)):
        return Pattern.RASTER
    shared_middle = np.ptp(lines.mean(axis=1), axis=0).max() < 0.1 * lengths(lines).min()
    return Pattern.RADIAL if shared_middle else None


def reconciled(stated: Pattern | None, lines: Lines | None) -> tuple[Pattern | None, Lines | None]:
    """The pattern, and the lines unless they contradict a file that says it is radial."""
    seen = pattern_of(lines)
    if stated is Pattern.RADIAL:
        return stated, None if seen is Pattern.RASTER else lines
    return (stated, None) if lines is None else (seen, lines)


def raster_step(lines: Lines | None, missing: tuple[int, ...] = ()) -> float | None:
    """The distance between neighbours, where they are parallel and evenly spaced."""
    if lines is None or pattern_of(lines) is not Pattern.RASTER:
        return None
    along = (lines[0, 1] - lines[0, 0]) / lengths(lines)[0]
    across = lines.mean(axis=1) @ (-along[1], along[0])
    places = np.delete(np.arange(len(lines) + len(missing)), missing)
    step = (across[-1] - across[0]) / (places[-1] - places[0])
    off_grid = np.abs(across - across[0] - step * (places - places[0])).max()
    # Positions rounded to whole fundus pixels are off by up to half a step in a dense raster.
    tolerance = max(0.1 * abs(step), lengths(lines)[0] / 400)
    return float(abs(step)) if step and off_grid <= tolerance else None


def regular(ends: ArrayLike, missing: tuple[int, ...] = ()) -> tuple[Lines | None, tuple[str, ...]]:
    """`usable`, with the odd line of an otherwise even raster put in its place, and a note."""
    lines = np.asarray(ends, np.float64).reshape(-1, 2, 2)
    sound = (np.abs(lines) < 1e6).all(axis=(1, 2))
    if len(lines) < _FEWEST_REGULAR or sound.mean() < _MOSTLY:
        return usable(lines), ()
    places = np.delete(np.arange(len(lines) + len(missing)), missing)[:, None, None]
    # Medians of the slopes between far-apart lines: a few wild ones do not move them.
    known, at = lines[sound], places[sound]
    reaches = {max(1, len(known) // part) for part in (2, 3, 8)}
    step = np.median(np.vstack([(known[r:] - known[:-r]) / (at[r:] - at[:-r]) for r in reaches]), 0)
    even = usable(np.median(known - at * step, axis=0) + places * step)
    if even is None or pattern_of(even) is not Pattern.RASTER:
        return usable(lines), ()
    stride = float(np.linalg.norm(step[0]))
    tolerance = max(0.25 * stride, lengths(even)[0] / 100)
    odd = ~(np.abs(lines - even).max(axis=(1, 2)) <= tolerance)
    if not odd.any() or odd.mean() > 1 - _MOSTLY or _is_gap(lines - even, odd, step, tolerance):
        return usable(lines), ()
    listed = ", ".join(map(str, np.flatnonzero(odd)[:10] + 1))
    note = f"The file puts B-scan {listed} off its even raster. The place in the raster is used."
    return np.where(odd[:, None, None], even, lines), (note,)


def _is_gap(offsets: Lines, odd: NDArray[np.bool_], step: Lines, tolerance: float) -> bool:
    """Whether the odd lines are the last ones, or the first, and moved outwards together.

    That is how a raster looks when a B-scan is left out, or its outer lines lie further apart.
    """
    inner = np.flatnonzero(~odd)
    if inner[-1] - inner[0] + 1 != len(inner):
        return False
    outwards = np.where(np.flatnonzero(odd) < inner[0], -1, 1)[:, None, None] * offsets[odd]
    strides = outwards[:, 0] @ step[0] / max(step[0] @ step[0], 1e-12)
    in_line = (np.abs(outwards - strides[:, None, None] * step) <= tolerance).all()
    return bool(in_line and (strides > 0).all())


def scaled(lines: Lines | None, pixel: Sequence[float | None]) -> Lines | None:
    """The lines in pixels of the given width and height."""
    size = np.array(pixel, np.float64)
    return usable(lines / size) if lines is not None and (size > 1e-6).all() else None
