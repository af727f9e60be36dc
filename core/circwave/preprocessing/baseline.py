"""The smooth line that flattening levels: along the outer band, but under drusen, not over them."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

# Resistance of each Chebyshev term: the eye's wall may tilt and curve, and wave only a little.
STIFFNESS = (1e-9, 1e-6, 1e-4, 0.01, 0.03, 0.1, 0.25)
# What counts as a rise in each round, as a share of the thickness. It narrows slowly, so that the
# curve settles on the band between the drusen.
TOLERANCES = (0.3, 0.2, 0.12, 0.08, 0.05, 0.04, 0.03, 0.03, 0.03)
DIP_LENIENCE = 6  # a point may lie so many times as far below the curve, since drusen only rise
FULL_STRENGTH = 0.6  # a brighter stretch of the band weighs no more


@njit(cache=True, nogil=True, fastmath=True)
def fit_baseline(band: NDArray, strength: NDArray, thickness: float) -> NDArray[np.float32]:
    """Fit a curve to the band's rows, distrusting points that rise above it most.

    `band`, its `strength` (about 0 to 1) and the result have one value for each column.
    `thickness`, the retina's in rows, sets the scale of what counts as a rise.
    """
    count, terms = len(band), len(STIFFNESS)
    basis = np.ones((count, terms))
    for column in range(count):
        x = basis[column, 1] = 2 * (column + 0.5) / count - 1
        for term in range(2, terms):
            basis[column, term] = 2 * x * basis[column, term - 1] - basis[column, term - 2]

    curve = np.zeros(count, np.float32)
    weights = np.ones(count)
    for tolerance in TOLERANCES:
        system = np.zeros((terms, terms + 1))
        for column in range(count):
            trust = min(strength[column], FULL_STRENGTH) ** 2 + 1e-3
            weight = weights[column] * trust / FULL_STRENGTH**2
            for i in range(terms):
                for j in range(terms):
                    system[i, j] += weight * basis[column, i] * basis[column, j]
                system[i, terms] += weight * basis[column, i] * band[column]
        mass = system[0, 0]
        for i in range(terms):
            system[i, i] += STIFFNESS[i] * mass * 0.3
        _solve_in_place(system)
        for column in range(count):
            row = 0.0
            for term in range(terms):
                row += basis[column, term] * system[term, terms]
            curve[column] = row
            rise = (row - band[column]) / (tolerance * thickness)
            dip = rise / DIP_LENIENCE
            weights[column] = 1 / (1 + rise**2) ** 2 if rise > 0 else 2 / (1 + dip**2)
    return curve


@njit(cache=True, nogil=True, fastmath=True)
def _solve_in_place(system: NDArray[np.float64]) -> None:
    """Gauss-Jordan on a positive definite system; Numba's own solver would load SciPy's LAPACK."""
    size = len(system)
    for pivot in range(size):
        divisor = system[pivot, pivot]
        for column in range(size + 1):
            system[pivot, column] /= divisor
        for row in range(size):
            factor = 0.0 if row == pivot else system[row, pivot]
            for column in range(size + 1):
                system[row, column] -= factor * system[pivot, column]
