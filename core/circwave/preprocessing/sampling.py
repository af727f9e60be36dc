"""Resampling by exact area averages, from running sums down the columns."""

import numpy as np
from numba import njit
from numpy.typing import NDArray


@njit(cache=True, nogil=True)
def halved(pixels: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """The mean of each pair of columns."""
    rows, columns = pixels.shape
    half = np.empty((rows, columns // 2), np.uint8)
    for row in range(rows):
        source, target = pixels[row], half[row]
        for column in range(len(target)):
            pair = np.uint16(source[2 * column]) + np.uint16(source[2 * column + 1])
            target[column] = (pair + 1) >> 1
    return half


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
    """The whole picture at another size, indexed (column, row). Its width is `columns` times a
    power of two."""
    height, group = sums.shape[0] - 1, sums.shape[1] // columns
    strips = np.empty((columns, rows), np.float32)
    previous, line = np.zeros(columns, np.float32), np.empty(sums.shape[1], np.float32)
    to_mean = np.float32(rows / (height * group))
    for row in range(rows):
        edge = (row + 1) * height / rows
        whole = min(int(edge), height - 1)
        above, below, part = sums[whole], sums[whole + 1], np.float32(edge - whole)
        width = len(line) // 2
        for pair in range(width):
            upper = above[2 * pair] + above[2 * pair + 1]
            line[pair] = upper + part * (below[2 * pair] + below[2 * pair + 1] - upper)
        while width > columns:
            width //= 2
            for pair in range(width):
                line[pair] = line[2 * pair] + line[2 * pair + 1]
        for column in range(columns):
            strips[column, row] = (line[column] - previous[column]) * to_mean
            previous[column] = line[column]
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
