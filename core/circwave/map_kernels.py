"""The kernels behind `networks.fused`. They need no torch, so an installation can compile them."""

from math import log, sqrt

import numpy as np
from numba import njit
from numpy.typing import NDArray

Floats = NDArray[np.float32]
_kernel = njit(cache=True, nogil=True, fastmath={"contract", "reassoc"}, error_model="numpy")

# erfc(x) is this polynomial to the power of -16, within 3e-7 (Abramowitz and Stegun, 7.1.28).
_ERFC = (1, 0.0705230784, 0.0422820123, 0.0092705272, 0.0001520143, 0.0002765672, 0.0000430638)
_TAIL = tuple(np.float32(term / sqrt(2) ** power) for power, term in enumerate(_ERFC))
_FARTHEST = np.float32(8)  # the tail is nothing from here on, and its power would overflow
_NEAR, _FAR = np.float32(0.75), np.float32(0.25)  # the weights of bilinear doubling
_HOPELESS = np.float32(log(2 * 255))  # a value so far behind the first has a chance of 0 as a byte


@_kernel
def gelu(values: Floats) -> None:
    a, b, c, d, e, f, g = _TAIL
    for at in range(len(values)):
        value = values[at]
        size = min(abs(value), _FARTHEST)
        square = size * size
        root = a + b * size + square * (c + d * size + square * (e + f * size + g * square))
        values[at] = np.float32(0.5) * (value + abs(value) - size / root**16)


@_kernel
def layer_norm(rows: Floats, weight: Floats, bias: Floats, eps: float, out: Floats) -> None:
    count, width = rows.shape
    for row in range(count):
        total = squares = np.float32(0)
        for column in range(width):
            total += rows[row, column]
        mean = total / np.float32(width)
        for column in range(width):
            squares += (rows[row, column] - mean) ** 2
        gain = np.float32(1) / np.sqrt(squares / np.float32(width) + np.float32(eps))
        for column in range(width):
            out[row, column] = (rows[row, column] - mean) * gain * weight[column] + bias[column]


@_kernel
def join(fine: Floats, coarse: Floats) -> None:
    count, rows, columns, channels = coarse.shape
    wide = np.empty((rows, 2 * columns, channels), np.float32)
    lines, targets = wide.reshape(rows, -1), fine.reshape(count, 2 * rows, -1)
    for image in range(count):
        for row in range(rows):
            for column in range(2 * columns):
                near, far = _neighbours(column, columns)
                for channel in range(channels):
                    wide[row, column, channel] = (
                        _NEAR * coarse[image, row, near, channel]
                        + _FAR * coarse[image, row, far, channel]
                    )
        for row in range(2 * rows):
            near, far = _neighbours(row, rows)
            for at in range(lines.shape[1]):
                total = targets[image, row, at] + _NEAR * lines[near, at] + _FAR * lines[far, at]
                targets[image, row, at] = np.float32(0) if total < 0 else total


@_kernel
def _neighbours(place: int, count: int) -> tuple[int, int]:
    """Of `count` coarse places, the two between which a fine one lies."""
    near = place // 2
    return near, min(near + 1, count - 1) if place % 2 else max(near - 1, 0)


@_kernel
def channels_last(maps: Floats, cells: Floats) -> None:
    count, channels, rows, columns = maps.shape
    for image in range(count):
        for row in range(rows):
            for channel in range(channels):
                for column in range(columns):
                    cells[image, row, column, channel] = maps[image, channel, row, column]


@_kernel
def pixel_chances(logits: Floats) -> NDArray[np.uint8]:
    """`logits` are (image, row, column, value and which of a cell's four pixels)."""
    count, rows, columns, channels = logits.shape
    values = channels // 4
    chances = np.zeros((count, values - 1, 2 * rows, 2 * columns), np.uint8)
    odds = np.empty(values, np.float32)
    for image, row, column in np.ndindex(count, rows, columns):
        for pixel in range(4):
            first, highest = logits[image, row, column, pixel], np.float32(-np.inf)
            for value in range(1, values):
                highest = max(highest, logits[image, row, column, 4 * value + pixel])
            if highest + _HOPELESS < first:
                continue
            total = np.float32(0)
            for value in range(values):
                logit = logits[image, row, column, 4 * value + pixel]
                odds[value] = np.exp(logit - max(first, highest))
                total += odds[value]
            for value in range(1, values):
                chance = np.rint(odds[value] / total * np.float32(255))
                chances[image, value - 1, 2 * row + pixel // 2, 2 * column + pixel % 2] = chance
    return chances
