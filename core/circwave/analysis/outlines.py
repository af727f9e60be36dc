"""From the network's chances for each pixel to a mask on the B-scan as acquired."""

from collections.abc import Mapping
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from circwave.findings import OUTLINED, PED, SRF, mask_value
from circwave.masks import Mask
from circwave.preprocessing.geometry import Geometry

# In pixels of the window, each about 6.5 × 23 µm. A smaller pocket is speckle.
SMALLEST_POCKET = 5
SURE_PEAK = 0.8  # a pocket's likeliest pixel reaches this, or the pocket is left out
# A finding with less area than this, in pixels that are nearly certain, is faint.
CLEAR_AREA, NEARLY_CERTAIN = 25, 0.9
# Subretinal fluid lies on the pigment epithelium: within these rows of Bruch's membrane, or of a
# detachment. Higher up, a dark patch is the swollen retina itself.
FLOOR_ROWS = 14


class Outlines(NamedTuple):
    mask: Mask
    faint: frozenset[str]


def outline(
    chances: NDArray[np.uint8],
    bruch: NDArray[np.float32],
    geometry: Geometry,
    thresholds: Mapping[str, float],
) -> Outlines:
    """`chances` are (finding, row, column) of the window, from 0 to 255. `bruch` is that
    membrane's row in the window, at evenly spaced columns."""
    values, faint = np.zeros(geometry.shape, np.uint8), set()
    for name, chance in reversed(list(zip(OUTLINED, chances, strict=True))):
        threshold = 255 * thresholds[name]
        if chance.max() < 255 * SURE_PEAK:
            continue
        pockets = _pockets(
            chance, threshold, _on_the_floor(chances, bruch) if name == SRF else None
        )
        if not pockets.any():
            continue
        # The rim keeps its chances, so that the enlarged outline is smooth.
        with_rim = cv2.dilate(pockets, np.ones((3, 3), np.uint8))
        values[geometry.to_scan(chance * with_rim) >= threshold] = mask_value(name)
        if np.count_nonzero(chance * pockets >= 255 * NEARLY_CERTAIN) < CLEAR_AREA:
            faint.add(name)
    return Outlines(Mask.of(values, (geometry.left, geometry.right)), frozenset(faint))


def _pockets(
    chance: NDArray[np.uint8], threshold: float, anchor: NDArray[np.bool_] | None
) -> NDArray[np.uint8]:
    """1 inside the pockets worth keeping. With an `anchor`, each must touch it."""
    inside = (chance >= threshold).view(np.uint8)
    count, labelled, sizes, _ = cv2.connectedComponentsWithStats(inside)
    numbers, kept = np.asarray(labelled, np.intp), sizes[:, cv2.CC_STAT_AREA] >= SMALLEST_POCKET
    for needed in (chance >= 255 * SURE_PEAK, anchor):
        if needed is not None:
            kept &= np.bincount(numbers[needed], minlength=count) > 0
    kept[0] = False
    return kept.view(np.uint8)[numbers]


def _on_the_floor(chances: NDArray[np.uint8], bruch: NDArray[np.float32]) -> NDArray[np.bool_]:
    _, rows, columns = chances.shape
    floor = np.arange(rows)[:, None] > np.repeat(bruch, columns // len(bruch))
    floor |= chances[OUTLINED.index(PED)] > 255 / 3
    reach = np.ones((2 * FLOOR_ROWS + 1, 1), np.uint8)
    floor[-1] = True  # it may lie beyond the window
    return cv2.dilate(floor.view(np.uint8), reach) > 0
