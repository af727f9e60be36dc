"""Find the inner limiting membrane (ILM) and Bruch's membrane in one B-scan.

Each is the steepest change of brightness at its place: the ILM where the vitreous ends, Bruch's
membrane where the pigment epithelium (RPE) ends. No offset is added to either.

Lengths and brightness are a `Section`'s. The numbers within a cost only weigh its terms.
The tracing's own kernels keep Python's lock: getting it back would take longer than they do.
"""

from typing import NamedTuple

import cv2
import numpy as np
from numba import njit
from numpy.typing import NDArray

from circwave.measurement.floor import floor_of, quantile, smooth
from circwave.measurement.reliability import reliable_columns, widen
from circwave.measurement.section import Section, prepare
from circwave.preprocessing.graph_search import cheapest_path
from circwave.preprocessing.retina import RetinaLines

# How sharply the eye's wall may bulge inwards, and how much better such a wall must fit.
DOMES = ((0.002, 0.0), (0.008, 0.02), (0.04, 0.08))
SAME_FLOOR = 3  # rows; a floor this near the last one tried is not worth following
BENDING_COST = 0.05  # against a course's fit, for each row per column that its slope changes
CLOSE_FIT = 0.04  # a course that fits within this of the best is its rival
ON_RPE = 3  # rows from the RPE's face, within which the membrane is an edge and not a thin line
THINNEST_OVER_RPE = 12  # rows; keeps the RPE's path off the bright nerve fibres
# The RPE's path has slipped where it is
SLIP_DEPTH = 9  # so many rows further under the bright band than elsewhere,
SLIP_SLOPE = 1.8  # steeper than its broad course by so many rows per column,
SLIP_CONTRAST = 0.08  # or no brighter than the nuclei over it by this much.
SLIPPED_TRUST = 0.003  # not 0, so that a path that slipped everywhere still gives a floor
CLEAR_BAND = 0.7  # the brightness from which the RPE is fully trusted


class Trace(NamedTuple):
    """One value for each column of the B-scan; see `Layers`."""

    ilm: NDArray
    bruch: NDArray
    ilm_reliable: NDArray[np.bool_]
    bruch_reliable: NDArray[np.bool_]
    inner: NDArray
    outer: NDArray


def trace(
    pixels: NDArray[np.uint8],
    axial: float | None,
    lateral: float | None,
    found: RetinaLines | None = None,
) -> Trace:
    """`pixels` are (row, column); `axial` and `lateral` are the µm in a row and a column."""
    section = prepare(pixels, axial, lateral, found)
    if section is None:
        zeros, nowhere = np.zeros(pixels.shape[1]), np.zeros(pixels.shape[1], bool)
        return Trace(zeros, zeros, nowhere, nowhere, zeros, zeros)
    ilm = _ilm(section)
    rpe = _rpe_outer_face(section, ilm)
    bruch, rival = _bruch(section, rpe)
    ilm_reliable, bruch_reliable = reliable_columns(section, ilm, rpe, bruch, rival)
    return Trace(
        section.rows_in_scan(ilm),
        section.rows_in_scan(bruch),
        section.columns_in_scan(ilm_reliable),
        section.columns_in_scan(bruch_reliable),
        section.columns_in_scan(section.level(ilm, 2, 14)),
        section.columns_in_scan(section.level(bruch, -17, 0)),
    )


def _ilm(section: Section) -> NDArray:
    """A rise in brightness with lasting tissue under it, which a detached hyaloid lacks."""
    guide, reach = smooth(section.surface, 3), 34
    strip = _blur(section.along(guide, -reach, reach), 0.8, 0.8)
    usual = smooth(np.sort(strip[:, reach + 8 :], axis=1)[:, 17], 12)
    usual = np.clip(np.minimum(usual, 1.4 * quantile(usual)), 0.2, 0.8).astype(np.float32)[:, None]
    tissue = np.clip((strip / usual - 0.35) / 0.5, 0, 1)
    lasting = np.minimum(_mean(tissue, 1, 5), _mean(tissue, 5, 11))
    clear_above = 1 - _mean(tissue, -10, -2)
    rise = _slope(np.minimum(strip / usual, 1.4))
    cost = -(4 * rise * (0.4 + lasting) + 0.5 * lasting) * (0.15 + clear_above)
    path = cheapest_path(cost, 6, 0.06)
    return smooth(guide - reach + _steepest(strip, path, rising=True), 0.7)


def _rpe_outer_face(section: Section, ilm: NDArray) -> NDArray:
    """The fall in brightness under the last bright band. It climbs drusen."""
    guide, above, below = smooth(section.band, 3), 24, 40
    strip = _blur(section.along(guide, -above, below), 1.2, 1.2)
    strip /= np.maximum(smooth(strip.max(axis=1), 4), 0.4)[:, None].astype(np.float32)
    strip = np.maximum(strip, 0) ** 2
    brightest_below = np.maximum.accumulate(strip[:, ::-1], axis=1)[:, ::-1]
    cost = 3 * _slope(strip) - _mean(strip, -5, -1) + 0.8 * _mean(brightest_below, 3, 4)
    cost += guide[:, None] + np.arange(-above, below) < ilm[:, None] + THINNEST_OVER_RPE
    return guide - above + cheapest_path(cost, 3, 0.08)


def _bruch(section: Section, rpe: NDArray) -> tuple[NDArray, NDArray]:
    """The RPE's outer face where it lies flat; under lifted RPE, the thin line that continues it.

    Also returns the next best course if that fits nearly as well, and else the same again.
    """
    trust = _likeness_to_rpe(section, rpe)
    # A broad rise is either lifted RPE or the shape of the eye: try both, and see which fits.
    candidates, tried = [], np.full(len(rpe), np.inf)
    for dome, handicap in DOMES:
        floor = floor_of(rpe, trust, dome)
        if abs(floor - tried).max() > SAME_FLOOR:
            line, seen = _follow_bruch(section, rpe, floor, reach=20, blur=4, stiffness=10)
            bending = abs(np.diff(line, 2)).sum()
            candidates.append((seen.mean() - BENDING_COST * bending - handicap, line))
            tried = floor
    candidates.sort(key=lambda candidate: -candidate[0])
    close = [line for fit, line in candidates[:2] if fit > candidates[0][0] - CLOSE_FIT]
    bruch, _ = _follow_bruch(section, rpe, close[0], reach=8, blur=2, stiffness=6)
    return bruch, bruch + close[-1] - close[0]


def _likeness_to_rpe(section: Section, rpe: NDArray) -> NDArray:
    """Near 0 where the path has slipped into the choroid or down the optic disc."""
    band, nuclei = section.level(rpe, -6, -1), section.level(rpe, -36, -22)
    depth, detail = rpe - section.band, smooth(rpe, 3) - smooth(rpe, 25)
    slipped = (depth > quantile(depth) + SLIP_DEPTH) | (abs(np.gradient(detail)) > SLIP_SLOPE)
    slipped |= smooth(band - nuclei, 3) < SLIP_CONTRAST
    return np.where(widen(slipped, 2), SLIPPED_TRUST, np.clip(band / CLEAR_BAND, 0.05, 1) ** 2)


def _follow_bruch(
    section: Section, rpe: NDArray, guide: NDArray, reach: int, blur: float, stiffness: float
) -> tuple[NDArray, NDArray]:
    """The line near `guide`, and how plainly it shows in each column, up to 1."""
    offsets = np.arange(-reach, reach)
    strip = _blur(section.along(guide, -reach, reach), blur, 0.9)
    fall = -_slope(strip)
    # A line is brighter than what lies on both sides; a choroidal vessel's roof is not.
    ridge = _mean(strip, -3, -1) - np.maximum(_mean(strip, -7, -5), _mean(strip, 1, 3))
    under_rpe = guide[:, None] + offsets - rpe[:, None]
    seen = np.where(abs(under_rpe) < ON_RPE, 7 * fall + 0.25, 2.5 * fall + 13 * ridge.clip(0))
    seen = np.minimum(seen, 1)
    cost = 0.08 * np.clip(-under_rpe - 2, 0, 4) + 0.25 * (offsets / reach) ** 2 - seen
    path = cheapest_path(cost.astype(np.float32), 1, 0.8)
    line = smooth(guide - reach + _steepest(strip, path, rising=False), stiffness)
    return line, seen[np.arange(len(path)), path]


def _blur(strip: NDArray, across: float, down: float) -> NDArray:
    return cv2.GaussianBlur(strip, (0, 0), down, sigmaY=across, borderType=cv2.BORDER_REPLICATE)


def _slope(strip: NDArray) -> NDArray:
    return cv2.Sobel(strip, cv2.CV_32F, 1, 0, ksize=1, scale=0.5, borderType=cv2.BORDER_REPLICATE)


def _mean(strip: NDArray, first: int, last: int) -> NDArray:
    """For each row, the mean of the rows from `first` up to `last` further down."""
    reach = max(-first, last)
    kernel = np.zeros((1, 2 * reach + 1), np.float32)
    kernel[0, reach + first : reach + last] = 1 / (last - first)
    return cv2.filter2D(strip, -1, kernel, borderType=cv2.BORDER_REPLICATE)


@njit(cache=True, fastmath=True)
def _steepest(strip: NDArray[np.float32], path: NDArray[np.int64], rising: bool) -> NDArray:
    """The middle of the edge that the path runs along, to a fraction of a row."""
    middles, last = np.empty(len(path)), strip.shape[1] - 1
    for column in range(len(path)):
        moment = mass = 0.0
        for offset in range(-2, 3):
            row = min(max(path[column] + offset, 0), last)
            # Cubing undoes most of the display's compression, which moves edges to their dark side.
            above = (max(strip[column, max(row - 1, 0)], 0) + 0.1) ** 3
            below = (max(strip[column, min(row + 1, last)], 0) + 0.1) ** 3
            weight = max((below - above if rising else above - below) / 2, 0) ** 3 + 1e-15
            moment, mass = moment + row * weight, mass + weight
        middles[column] = moment / mass
    return middles
