"""The smooth line that flattening levels: along the outer band, but under drusen, not over them."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

# Resistance of each Chebyshev term: the eye's wall may tilt and curve, and wave only a little.
STIFFNESS = (1e-9, 1e-6, 1e-4, 0.01, 0.03, 0.1, 0.25)


@njit(cache=True, nogil=True, fastmath=True)
def fit_baseline(band: NDArray, strength: NDArray, thickness: float) -> NDArray[np.float32]:
    """Fit a curve to the band's rows, distrusting points that rise above it most.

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
    for tolerance in (0.3, 0.2, 0.12, 0.08, 0.05, 0.04, 0.03, 0.03, 0.03):
        system = np.zeros((terms, terms + 1))
        for column in range(count):
            weight = weights[column] * (min(strength[column], 0.6) ** 2 + 1e-3) / 0.36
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
            weights[column] = 1 / (1 + rise**2) ** 2 if rise > 0 else 2 / (1 + (rise / 6) ** 2)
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
