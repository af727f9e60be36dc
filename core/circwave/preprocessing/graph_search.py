"""The cheapest path across the columns of a cost image."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

OUTSIDE = np.float32(1e30)
VECTOR = 32  # rows that the processor takes at once; those left over would take as long as the rest


@njit(cache=True, nogil=True, fastmath=True)
def cheapest_path(cost: NDArray[np.float32], max_step: int, step_cost: float) -> NDArray[np.int64]:
    """Return one row for each column of `cost`, which is indexed (column, row) and finite.

    Between neighbouring columns the path moves at most `max_step` rows, at `step_cost` a row.
    """
    columns, rows = cost.shape
    padded = -(-rows // VECTOR) * VECTOR
    total = np.full((columns, padded + 2 * max_step), OUTSIDE)
    # The cheapest way into each row, by a step of at most 0, 1, … rows. Each loop runs over
    # slices from their start and writes apart from what it reads, or it would not be vectorised.
    ways = np.zeros((max_step + 1, padded), np.float32)
    for column in range(columns):
        here, own, before = total[column, max_step:], cost[column], ways[max_step]
        for row in range(rows):
            here[row] = own[row] + before[row]
        for step in range(max_step + 1):
            toll = np.float32(step_cost * step)
            above, below = total[column, max_step - step :], total[column, max_step + step :]
            shorter, way = ways[step - 1] if step else here, ways[step]
            for row in range(padded):
                way[row] = min(shorter[row], min(above[row], below[row]) + toll)

    path = np.empty(columns, np.int64)
    first, last = max_step, max_step + rows
    at = 0
    for column in range(columns - 1, -1, -1):
        toll_per_row = 0.0 if column == columns - 1 else step_cost
        best, best_total = first, 1e38
        for candidate in range(first, last):
            candidate_total = total[column, candidate] + toll_per_row * abs(candidate - at)
            if candidate_total < best_total:
                best, best_total = candidate, candidate_total
        at = best
        path[column] = at - max_step
        first, last = at - max_step, at + max_step + 1
    return path
