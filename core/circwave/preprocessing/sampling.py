"""Resampling by exact area averages, from running sums down the columns."""

import numpy as np
from numba import njit
from numpy.typing import NDArray


@njit(cache=True, nogil=True, fastmath=True)
def column_sums(pixels: NDArray[np.uint8]) -> NDArray[np.float32]:
    """Element (r, c) is the sum of the first r rows of column c."""
    rows, columns = pixels.shape
    sums = np.empty((rows + 1, columns), np.float32)
    sums[0] = 0
    for row in range(rows):
        before, after, values = sums[row], sums[row + 1], pixels[row]
        for column in range(columns):
            after[column] = before[column] + np.float32(values[column])
    return sums


@njit(cache=True, nogil=True, fastmath=True)
def level_strips(sums: NDArray[np.float32], rows: int, columns: int) -> NDArray[np.float32]:
    """The whole picture at another size, indexed (column, row). `columns` divides its width."""
    height, group = sums.shape[0] - 1, sums.shape[1] // columns
    strips = np.empty((columns, rows), np.float32)
    previous = np.zeros(columns, np.float32)
    line = np.empty(sums.shape[1], np.float32)
    to_mean = np.float32(rows / (height * group))
    for row in range(rows):
        edge = (row + 1) * height / rows
        whole = min(int(edge), height - 1)
        above, below, part = sums[whole], sums[whole + 1], np.float32(edge - whole)
        for column in range(len(line)):
            line[column] = above[column] + part * (below[column] - above[column])
        for column in range(columns):
            total = np.float32(0)
            for member in range(group):
                total += line[column * group + member]
            strips[column, row] = (total - previous[column]) * to_mean
            previous[column] = total
    return strips


@njit(cache=True, nogil=True, fastmath=True)
def follow_line(
    sums: NDArray[np.float32], top: NDArray[np.float32], step: float, rows: int
) -> NDArray[np.float32]:
    """`rows` rows, each `step` deep, from row edge `top` in each column; -1 outside the picture."""
    height, columns = sums.shape[0] - 1, sums.shape[1]
    window = np.empty((rows, columns), np.float32)
    previous = np.empty(columns, np.float32)
    to_mean = np.float32(1 / step)
    for row in range(rows + 1):
        offset = np.float32(row * step)
        for column in range(columns):
            edge = top[column] + offset
            whole = min(max(int(edge), 0), height - 1)
            above = sums[whole, column]
            total = above + (edge - np.float32(whole)) * (sums[whole + 1, column] - above)
            if row:
                inside = step / 2 <= edge <= height + step / 2
                window[row - 1, column] = (total - previous[column]) * to_mean if inside else -1
            previous[column] = total
    return window
