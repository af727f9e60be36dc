"""The cheapest path across the columns of a cost image."""

import numpy as np
from numba import njit
from numpy.typing import NDArray


@njit(cache=True, nogil=True, fastmath=True)
def cheapest_path(cost: NDArray[np.float32], max_step: int, step_cost: float) -> NDArray[np.int64]:
    """Return one row for each column of `cost`, which is indexed (column, row) and finite.

    Between neighbouring columns the path moves at most `max_step` rows, at `step_cost` a row.
    """
    columns, rows = cost.shape
    total = np.full((columns, rows + 2 * max_step), np.float32(1e30))
    for row in range(rows):
        total[0, max_step + row] = cost[0, row]
    for column in range(1, columns):
        here = total[column, max_step : max_step + rows]
        for offset in range(2 * max_step + 1):
            before = total[column - 1, offset : offset + rows]
            toll = np.float32(step_cost * abs(offset - max_step))
            for row in range(rows):
                here[row] = min(here[row], before[row] + toll)
        for row in range(rows):
            here[row] += cost[column, row]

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
