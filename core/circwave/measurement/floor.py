"""Smooth curves through a line of rows, and the floor that drusen stand on."""

import numpy as np
from numba import njit
from numpy.typing import NDArray


def smooth(values: NDArray, length: float) -> NDArray:
    """Without the wiggles shorter than about `length` columns; a slope stays, up to the ends."""
    return _spline(values.astype(np.float64), np.ones(len(values)), float(length) ** 4)


def floor_of(rows: NDArray, trust: NDArray, dome: float) -> NDArray:
    """A smooth curve that follows `rows` but for the stretches that rise from it.

    It follows a bowl of any depth, and a dome no sharper than `dome` rows per column squared.
    """
    rows = rows.astype(np.float64)
    bulge = dome / 2 * (np.arange(len(rows)) - len(rows) / 2) ** 2
    curve = _taut_below(smooth(rows, 2.5) - bulge, trust >= 0.35 * np.percentile(trust, 75)) + bulge
    for tolerance in (2.5, 2, 2):
        rise = (curve - rows) / tolerance
        weights = trust / (1 + np.where(rise > 0, rise, rise / 3) ** 2) ** 3
        curve = _spline(rows, weights, 8.0**4)
    return curve


@njit(cache=True, nogil=True)
def _taut_below(rows: NDArray, usable: NDArray) -> NDArray:
    """A string pulled tight under the usable points: their lower convex hull."""
    corners = np.empty(len(rows), np.int64)
    count = 0
    for column in np.flatnonzero(usable):
        while count > 1:
            a, b = corners[count - 2], corners[count - 1]
            if (rows[b] - rows[a]) * (column - a) > (rows[column] - rows[a]) * (b - a):
                break
            count -= 1
        corners[count] = column
        count += 1
    return np.interp(np.arange(len(rows)), corners[:count], rows[corners[:count]])


@njit(cache=True, nogil=True)
def _spline(values: NDArray, weights: NDArray, stiffness: float) -> NDArray:
    """Whittaker's smoother: weighted least squares plus a penalty on second differences."""
    count = len(values)
    # The symmetric five-band system, by its diagonal and the two above it.
    bands = np.zeros((count + 2, 3))
    result = np.zeros(count + 2)
    bands[:count, 0] = weights + 1e-9
    result[:count] = bands[:count, 0] * values
    stencil = (1.0, -2.0, 1.0)
    for start in range(count - 2):
        for i in range(3):
            for j in range(i, 3):
                bands[start + i, j - i] += stiffness * stencil[i] * stencil[j]
    for row in range(count):
        for i in range(1, 3):
            factor = bands[row, i] / bands[row, 0]
            for j in range(i, 3):
                bands[row + i, j - i] -= factor * bands[row, j]
            result[row + i] -= factor * result[row]
    for row in range(count - 1, -1, -1):
        known = bands[row, 1] * result[row + 1] + bands[row, 2] * result[row + 2]
        result[row] = (result[row] - known) / bands[row, 0]
    return result[:count]
