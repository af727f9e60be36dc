"""What the end points of B-scans say about the pattern. Lines are (B-scan, end, x or y)."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from circwave.scan import Pattern

Lines = NDArray[np.float64]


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


def scaled(lines: Lines | None, pixel: Sequence[float | None]) -> Lines | None:
    """The lines in pixels of the given width and height."""
    size = np.array(pixel, np.float64)
    return usable(lines / size) if lines is not None and (size > 1e-6).all() else None
