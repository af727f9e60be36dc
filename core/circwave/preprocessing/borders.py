"""Take away what is not signal: padding, captions and the wedges left by eye tracking."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

PLAIN_RANGE = 3  # grey levels; a row or column that varies no more is padding
CAPTION_SHARE = 0.12  # of the height, for one line of a header or footer
FRINGE = 3  # pixels of half-white beside a wedge
BLACK = 3  # grey levels; a black wedge is no brighter
VITREOUS_ROWS = 24  # looked at under a black wedge
# Vitreous there is worth matching above the first grey level. Above the share of the retina's
# brightest, it is the retina itself, under a vitreous that was exported as black.
FAINTEST_VITREOUS, BRIGHTEST_VITREOUS = 8, 0.24
WHITE = 230.0  # grey levels; a white wedge is no darker, unless the picture was dimmed
# It was, if an edge is about as bright as the brightest tissue and above mid-grey. White then
# starts at a share of that edge's level.
RIVALS_TISSUE, MID_GREY, DIMMED_WHITE = 0.94, 128, 0.8


@njit(cache=True, nogil=True)
def strip_borders(
    pixels: NDArray[np.uint8],
) -> tuple[NDArray[np.uint8], tuple[int, int, int, int]]:
    """Return a copy with borders at the background's level, and (top, bottom, left, right) of
    what remains, the ends exclusive. The box is empty for a blank picture."""
    top, bottom, left, right = _inside_padding(pixels)
    inside = pixels[top:bottom, left:right]
    white = _white_threshold(inside)
    first = _white_depth(inside, white)
    last = len(inside) - _white_depth(inside[::-1], white)
    black = _black_depth(inside)
    if _is_wedge(inside, black):
        first = np.maximum(first, black)
        last = np.minimum(last, len(inside) - _black_depth(inside[::-1]))
    background = _background(inside, first, last)

    cleaned = np.empty(pixels.shape, np.uint8)
    wedges_end, wedges_start = (first.max(), last.min()) if len(first) else (0, 0)
    for row in range(len(pixels)):
        source, target, depth = pixels[row][left:right], cleaned[row], np.int32(row - top)
        for column in range(len(target)):
            target[column] = background
        target = target[left:right]
        if wedges_end <= depth < wedges_start:
            for column in range(len(source)):
                target[column] = source[column]
        elif top <= row < bottom:
            for column in range(len(source)):
                level, signal = source[column], (first[column] <= depth) & (depth < last[column])
                target[column] = level if signal else background

    with_signal = np.flatnonzero(last > first)
    if len(with_signal) == 0:
        return cleaned, (0, 0, 0, 0)
    return cleaned, (top, bottom, left + with_signal[0], left + with_signal[-1] + 1)


@njit(cache=True, nogil=True)
def _inside_padding(pixels: NDArray[np.uint8]) -> tuple[int, int, int, int]:
    top, bottom, left, right = 0, pixels.shape[0], 0, pixels.shape[1]
    while top < bottom and left < right:
        if _is_plain(pixels[top, left:right]):
            top += 1
        elif _is_plain(pixels[bottom - 1, left:right]):
            bottom -= 1
        elif _is_plain(pixels[top:bottom, left]):
            left += 1
        elif _is_plain(pixels[top:bottom, right - 1]):
            right -= 1
        else:
            inside = pixels[top:bottom, left:right]
            header, footer = _gap_after_caption(inside), _gap_after_caption(inside[::-1])
            if header + footer == 0:
                break
            top, bottom = top + header, bottom - footer
    return top, bottom, left, right


@njit(cache=True, nogil=True)
def _gap_after_caption(pixels: NDArray[np.uint8]) -> int:
    """The first plain row near the top, or 0. No retina crosses one, so it cuts off only text."""
    for row in range(1, int(CAPTION_SHARE * len(pixels))):
        if _is_plain(pixels[row]):
            return row
    return 0


@njit(cache=True, nogil=True)
def _is_plain(line: NDArray[np.uint8]) -> bool:
    low = high = np.int32(line[0])
    for value in line:
        low, high = min(low, np.int32(value)), max(high, np.int32(value))
        if high - low > PLAIN_RANGE:
            return False
    return True


@njit(cache=True, nogil=True)
def _white_threshold(pixels: NDArray[np.uint8]) -> float:
    """Lower than true white where an edge outshines the retina: the picture was dimmed later."""
    rows, columns = pixels.shape
    edge = inner = 0
    for step in range(33 if rows else 0):
        line = pixels[(rows - 1) * step // 32]
        for start in range(0, columns - 15, 16):
            total = 0
            for column in range(start, start + 16):
                total += int(line[column])
            if step % 32:
                inner = max(inner, total)
            else:
                edge = max(edge, total)
    dimmed = edge > max(RIVALS_TISSUE * inner, 16 * MID_GREY)
    return DIMMED_WHITE * edge / 16 if dimmed else WHITE


@njit(cache=True, nogil=True)
def _white_depth(pixels: NDArray[np.uint8], white: float) -> NDArray[np.int32]:
    """For each column, the rows of white that hang from the top edge, fringe included."""
    rows, columns = pixels.shape
    depth = np.zeros(columns, np.int32)
    for column in range(columns):
        run, level = 0, 255.0
        while run < rows:
            level += (pixels[run, column] - level) * (1 / 3)  # a running mean bridges noise
            if level < white or (run == 0 and pixels[0, column] < white):
                break
            run += 1
        if run:
            for beside in range(max(column - FRINGE, 0), min(column + FRINGE + 1, columns)):
                depth[beside] = max(depth[beside], run + FRINGE)
    return depth


@njit(cache=True, nogil=True)
def _black_depth(pixels: NDArray[np.uint8]) -> NDArray[np.int32]:
    rows, columns = pixels.shape
    depth = np.zeros(columns, np.int32)
    for column in range(columns):
        while depth[column] < rows and pixels[depth[column], column] <= BLACK:
            depth[column] += 1
    return depth


@njit(cache=True, nogil=True)
def _is_wedge(pixels: NDArray[np.uint8], depth: NDArray[np.int32]) -> bool:
    """Whether the black at the top ends on a grey vitreous, whose edge would pass for a retina."""
    under, peaks = np.zeros(256, np.int64), np.zeros(256, np.int64)
    for column in range(0, len(depth), 8):
        if VITREOUS_ROWS < depth[column] < len(pixels) - VITREOUS_ROWS:
            under[int(pixels[depth[column] : depth[column] + VITREOUS_ROWS, column].mean())] += 1
            peaks[pixels[:, column].max()] += 1
    if 8 * under.sum() < len(depth) / 10:
        return False
    return FAINTEST_VITREOUS < level_at(under, 0.5) < BRIGHTEST_VITREOUS * level_at(peaks, 0.5)


@njit(cache=True, nogil=True)
def _background(pixels: NDArray[np.uint8], first: NDArray, last: NDArray) -> np.uint8:
    counts = np.zeros(256, np.int64)
    for row in range(0, pixels.shape[0], 4):
        for column in range(0, pixels.shape[1], 8):
            if first[column] <= row < last[column]:
                counts[pixels[row, column]] += 1
    return np.uint8(level_at(counts, 0.25))


@njit(cache=True, nogil=True)
def level_at(counts: NDArray[np.int64], share: float) -> int:
    """The quantile of a histogram."""
    wanted, seen = share * counts.sum(), 0
    for level in range(len(counts)):
        seen += counts[level]
        if seen >= wanted:
            return level
    return len(counts) - 1
