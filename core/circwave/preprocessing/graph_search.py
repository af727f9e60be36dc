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
    total = np.empty((columns, padded + 2 * max_step), np.float32)
    top = np.uint64(max_step)  # unsigned, or every index is checked for counting from the end
    for column in range(columns):
        for row in range(total.shape[1]):
            total[column, row] = OUTSIDE
        for step in range(np.uint64(max_step + 1 if column else 0)):
            toll = np.float32(step_cost * step)
            for row in range(np.uint64(padded)):
                here = top + row
                before = min(total[column - 1, here - step], total[column - 1, here + step])
                total[column, here] = min(total[column, here], before + toll)
        for row in range(np.uint64(rows)):
            before = total[column, top + row] if column else np.float32(0)
            total[column, top + row] = cost[column, row] + before
        for row in range(np.uint64(rows), np.uint64(padded)):
            total[column, top + row] = OUTSIDE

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
