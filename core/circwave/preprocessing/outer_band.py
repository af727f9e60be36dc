"""Find the retina's surface and its bright outer band by graph search, at any axial scale.

Lengths are in rows of the search picture. The numbers within a cost only weigh its terms.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from circwave.preprocessing.borders import level_at
from circwave.preprocessing.graph_search import cheapest_path
from circwave.preprocessing.sampling import level_strips

COLUMNS = 128
TISSUE_ROWS = 44  # the search picture is scaled to show this many rows of bright tissue
MARGIN = 10  # empty rows round it, so that filters and paths may leave the frame
FEWEST_ROWS, MOST_ROWS = 48, 480  # of the search picture, however much or little is tissue
TISSUE_FROM = 0.28  # of the way from the haze over the retina to its brightest level
LEAST_TISSUE = 0.02  # of the picture; an empty one still needs a scale
MOST_STEP = 4  # rows from one column to the next
SURFACE_STEP_COST, BAND_STEP_COST = 0.035, 0.07  # the surface has a pit; the band is smoother
INNER_TOP, INNER_BOTTOM = 100, 18  # rows over the band: vitreous and inner layers, clear of it
# With the outer band at 1. The inner layers stay below it, and the vitreous below them.
FIRST_INNER, BRIGHTEST_INNER, HAZIEST = 0.6, 0.9, 0.75
NOISE = 0.45  # of full tissue; only what is brighter counts as tissue passed on the way down
TOO_THIN, THIN = 10, 28  # rows over the band within which a surface is barred, and costly
SHALLOW = 16  # rows under the surface within which a band is costly, as it may be the nerve fibres
NO_BAND = np.float32(0.5)  # the cost over the surface and under the frame


@njit(cache=True, nogil=True, fastmath=True)
def trace_retina(sums: NDArray[np.float32]) -> tuple[NDArray, NDArray, NDArray]:
    """Return the surface's rows, the outer band's rows and the band's strength (about 0 to 1)
    at `COLUMNS` evenly spaced columns, given a picture's `column_sums`."""
    height = sums.shape[0] - 1
    # Numba would compile a kernel again for each bare constant that it is given.
    strips, columns, most_step = abs(16), abs(COLUMNS), abs(MOST_STEP)
    background, peak, tissue_share = _levels(level_strips(sums, 8 * strips, strips))
    rows = int(min(max(TISSUE_ROWS / tissue_share, FEWEST_ROWS), MOST_ROWS))
    brightness = _brightness(level_strips(sums, rows, columns), background, peak)
    band_cost = _band_cost(brightness)

    # Contrast differs between scanners, so the second round uses the first's inner layers.
    vitreous, inner, band = 0.0, FIRST_INNER, np.full(COLUMNS, 2 * rows + 4 * MARGIN)
    for _ in range(2):
        cost = _surface_cost(brightness, vitreous, inner, band)
        surface = cheapest_path(cost, most_step, SURFACE_STEP_COST)
        band = cheapest_path(_under(surface, band_cost), most_step, BAND_STEP_COST)
        vitreous, inner = _levels_above(brightness, band)
    strength = np.empty(COLUMNS, np.float32)
    for column in range(COLUMNS):
        strength[column] = brightness[column, band[column]]
    scale = height / rows
    return (surface - MARGIN) * scale - 0.5, (band - MARGIN + 0.5) * scale - 0.5, strength


@njit(cache=True, nogil=True, fastmath=True)
def _levels(strips: NDArray[np.float32]) -> tuple[float, float, float]:
    """The background's level, the typical brightest level, and tissue's share of the height."""
    counts = np.zeros(256, np.int64)
    for value in strips.ravel():
        counts[min(max(int(value), 0), 255)] += 1
    darkest = level_at(counts, 0.02)
    peaks = np.zeros(256, np.int64)
    for strip in strips:
        peaks[min(int(strip.max()), 255)] += 1
    peak = max(level_at(peaks, 0.6), darkest + 4)
    # Noise is stronger near the top, so take the middle of the dark levels, not the darkest.
    background = level_at(counts[: darkest + (peak - darkest) // 5 + 1], 0.6)
    over_retina = np.zeros(256, np.int64)
    for strip in strips:
        for value in strip[: strip.argmax()]:
            over_retina[min(max(int(value), 0), 255)] += 1
    haze = max(min(level_at(over_retina, 0.25), (background + peak) // 2), background)
    tissue = counts[haze + int(TISSUE_FROM * (peak - haze)) + 1 :].sum()
    return float(background), float(peak), max(tissue / strips.size, LEAST_TISSUE)


@njit(cache=True, nogil=True, fastmath=True)
def _brightness(strips: NDArray[np.float32], background: float, peak: float) -> NDArray:
    """Smoothed, with the background at 0, the outer band near 1 and dim stretches lifted."""
    columns, rows = strips.shape
    smooth = np.zeros((columns, rows + 2 * MARGIN), np.float32)
    line = np.zeros(rows + 2, np.float32)
    floor = np.float32(4 * background)
    for column in range(columns):
        before, here = strips[max(column - 1, 0)], strips[column]
        after = strips[min(column + 1, columns - 1)]
        inner, out = line[1:], smooth[column, MARGIN:]
        for row in range(rows):
            inner[row] = before[row] + here[row] + here[row] + after[row] - floor
        above, below = line, line[2:]
        brightest = np.float32(0)
        for row in range(rows):
            out[row] = max(above[row] + inner[row] + inner[row] + below[row], np.float32(0))
            brightest = max(brightest, out[row])
        typical = 16 * (peak - background)
        gain = np.float32(1 / (0.4 * typical + 0.6 * max(float(brightest), 0.4 * typical)))
        for row in range(rows):
            out[row] *= gain
    return smooth


@njit(cache=True, nogil=True, fastmath=True)
def _levels_above(brightness: NDArray[np.float32], band: NDArray[np.int64]) -> tuple[float, float]:
    """The brightness of the vitreous, which may be hazy, and of the brightest inner layer."""
    everything, peaks = np.zeros(256, np.int64), np.zeros(256, np.int64)
    for column in range(0, COLUMNS, 4):
        line, brightest = brightness[column], 0
        for row in range(max(band[column] - INNER_TOP, MARGIN), band[column] - INNER_BOTTOM):
            level = min(int((line[row] + line[row + 2]) * 50), 255)
            everything[level] += 1
            brightest = max(brightest, level)
        peaks[brightest] += 1
    inner = min(level_at(peaks, 0.35) / 100, BRIGHTEST_INNER)
    vitreous = min(level_at(everything, 0.3) / 100, HAZIEST * inner)
    return vitreous, max(inner, 0.12 + 1.8 * vitreous)  # never so close that noise counts as tissue


@njit(cache=True, nogil=True, fastmath=True)
def _surface_cost(
    brightness: NDArray[np.float32], vitreous: float, inner: float, band: NDArray[np.int64]
) -> NDArray[np.float32]:
    """Cheap where tissue starts and little of it lies above, clear of the outer band."""
    columns, rows = brightness.shape
    cost = np.ones((columns, rows), np.float32)
    running = np.zeros(rows + 1, np.float32)
    passed = np.zeros(rows + 1, np.float32)
    floor, gain = np.float32(vitreous), np.float32(1.5 / (inner - vitreous))
    single = np.float32  # a bare number would turn each sum into a slower double
    for column in range(columns):
        at_band = band[column] - 6
        first, last = MARGIN - 6, min(rows - 14, max(at_band - TOO_THIN, MARGIN))
        line, total, beyond_noise = brightness[column], single(0), single(0)
        # Above the frame: as bright as a hazy vitreous, but darker than a retina cut off.
        outside = min(max((line[MARGIN + 1] - floor) * gain, single(0)), single(0.7))
        for row in range(MARGIN + 1):
            total += outside
            running[row + 1] = total
        inside, totals, excesses = line[MARGIN + 1 :], running[MARGIN + 2 :], passed[MARGIN + 2 :]
        for row in range(last + 13 - MARGIN - 1):
            tissue = min(max((inside[row] - floor) * gain, single(0)), single(1))
            total += tissue
            beyond_noise += max(tissue - single(NOISE), single(0))
            totals[row], excesses[row] = total, beyond_noise
        out, above, here = cost[column, first + 6 :], running[first + 2 :], running[first + 6 :]
        near, far, before = running[first + 9 :], running[first + 14 :], passed[first + 4 :]
        closeness = single(THIN - at_band + first)
        for row in range(last - first):
            edge = (near[row] - here[row]) / single(6) + (far[row] - here[row]) / single(16)
            edge -= (here[row] - above[row]) / single(4)
            too_close = single(0.035) * max(closeness + single(np.int32(row)), single(0))
            out[row] = single(0.11) * min(before[row], single(12)) + too_close - edge
    return cost


@njit(cache=True, nogil=True, fastmath=True)
def _band_cost(brightness: NDArray[np.float32]) -> NDArray[np.float32]:
    """Cheap where it is bright, with nothing as bright further down.

    The last term tells the outer band from a thick nerve fibre layer and from exudates. Tissue is
    taken to go on below the frame, or the cut edge of a bright choroid would pass for the band.
    """
    columns, rows = brightness.shape
    cost = np.full((columns, rows), NO_BAND)
    last = rows - MARGIN - 2  # the lowest row that smoothing did not darken
    line, deeper = np.empty(rows, np.float32), np.empty(rows, np.float32)
    for column in range(columns):
        out, own, brightest = cost[column], brightness[column], np.float32(0)
        for row in range(rows):
            line[row] = own[row] if row < last else own[last]
        for row in range(last + 6, 5, -1):
            brightest = deeper[np.uint64(row - 6)] = max(brightest, line[np.uint64(row)])
        under = line[3:]
        for row in range(last + 1):
            ends_here = line[row] - under[row]
            out[row] = np.float32(0.7) * deeper[row] - line[row] - np.float32(0.3) * ends_here
    return cost


@njit(cache=True, nogil=True, fastmath=True)
def _under(surface: NDArray[np.int64], band_cost: NDArray[np.float32]) -> NDArray[np.float32]:
    """The band's cost, given that it lies well under the surface."""
    columns, rows = band_cost.shape
    cost = band_cost.copy()
    for column in range(columns):
        out, top = cost[column], surface[column]
        for row in range(top + 1):
            out[row] = NO_BAND
        shallow = out[top + 1 : min(top + SHALLOW, rows - MARGIN - 1)]
        for row in range(len(shallow)):
            shallow[row] += np.float32(1 - (row + 1) / SHALLOW)
    return cost
