"""Smooth curves through a line of rows, and the floor that drusen stand on."""

from math import ceil

import numpy as np
from numba import njit
from numpy.typing import NDArray

TRUSTED = 0.35  # of the upper quartile of trust; a point with less cannot pull the first guess down
# In each round, the rows above the curve at which a point's weight is an eighth.
RISES = (2.5, 2.0, 2.0)
DIP_LENIENCE = 3  # a point may lie so many times as far below it, since drusen only rise
FLOOR_LENGTH = 8.0  # columns; as `length` in `smooth`


def quantile(values: NDArray, share: float = 0.5) -> float:
    """As NumPy's, which takes twenty times as long on a line this short."""
    ranked, place = np.sort(values), share * (len(values) - 1)
    low, high = float(ranked[int(place)]), float(ranked[ceil(place)])
    return low + (high - low) * (place % 1)


def smooth(values: NDArray, length: float) -> NDArray:
    """Without the wiggles shorter than about `length` columns; a slope stays, up to the ends."""
    return _spline(values.astype(np.float64), np.ones(len(values)), float(length) ** 4)


def floor_of(rows: NDArray, trust: NDArray, dome: float) -> NDArray:
    """A smooth curve that follows `rows` but for the stretches that rise from it.

    It follows a bowl of any depth, and a dome no sharper than `dome` rows per column squared.
    `trust`, above 0 and up to 1, weighs each column.
    """
    rows = rows.astype(np.float64)
    bulge = dome / 2 * (np.arange(len(rows)) - len(rows) / 2) ** 2
    levelled = smooth(rows, 2.5) - bulge
    corners = lower_hull(levelled, trust >= TRUSTED * quantile(trust, 0.75))
    curve = np.interp(np.arange(len(rows)), corners, levelled[corners]) + bulge
    return _settled(curve, rows, trust.astype(np.float64))


@njit(cache=True)
def _settled(curve: NDArray, rows: NDArray, trust: NDArray) -> NDArray:
    weights = np.empty(len(rows))
    for tolerance in RISES:
        for column in range(len(rows)):
            rise = (curve[column] - rows[column]) / tolerance
            weights[column] = trust[column] / (1 + max(rise, -rise / DIP_LENIENCE) ** 2) ** 3
        curve = _spline(rows, weights, FLOOR_LENGTH**4)
    return curve


@njit(cache=True)
def lower_hull(rows: NDArray, usable: NDArray) -> NDArray:
    """The columns at which a string, pulled tight under the usable points, bends."""
    corners = np.empty(len(rows), np.int64)
    count = 0
    for column in range(len(rows)):
        if not usable[column]:
            continue
        while count > 1:
            a, b = corners[count - 2], corners[count - 1]
            if (rows[b] - rows[a]) * (column - a) > (rows[column] - rows[a]) * (b - a):
                break
            count -= 1
        corners[count] = column
        count += 1
    return corners[:count]


@njit(cache=True, error_model="numpy")
def _spline(values: NDArray, weights: NDArray, stiffness: float) -> NDArray:
    """Whittaker's smoother: weighted least squares plus a penalty on second differences.

    The system has five diagonals. Solved here, it takes a third of the time of SciPy's call.
    """
    count = len(values)
    middle, near, far = np.zeros((3, count + 2))  # the diagonal, and the two beside it
    curve = np.zeros(count + 2)
    for column in range(count - 2):
        middle[column] += stiffness
        middle[column + 1] += 4 * stiffness
        middle[column + 2] += stiffness
        near[column] -= 2 * stiffness
        near[column + 1] -= 2 * stiffness
        far[column] = stiffness
    for column in range(count):
        weight = weights[column] + 1e-9  # keeps the system positive definite
        inverse = 1 / (middle[column] + weight)
        curve[column] = (curve[column] + weight * values[column]) * inverse
        first, second = near[column], far[column]
        near[column], far[column] = first * inverse, second * inverse
        middle[column + 1] -= first * near[column]
        near[column + 1] -= first * far[column]
        middle[column + 2] -= second * far[column]
        curve[column + 1] -= first * curve[column]
        curve[column + 2] -= second * curve[column]
    for column in range(count - 1, -1, -1):
        curve[column] -= near[column] * curve[column + 1] + far[column] * curve[column + 2]
    return curve[:count]
