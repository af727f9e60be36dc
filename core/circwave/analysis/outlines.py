"""From the network's chances for each pixel to a mask on the B-scan as acquired."""

from collections.abc import Mapping
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from circwave.findings import OUTLINED, mask_value
from circwave.masks import Mask
from circwave.preprocessing.geometry import Geometry

# In pixels of the window, each about 6.5 × 23 µm. A smaller pocket is speckle.
SMALLEST_POCKET = 5
SURE_PEAK = 0.8  # a pocket's likeliest pixel reaches this, or the pocket is left out
# A finding with less area than this, in pixels that are nearly certain, is faint.
CLEAR_AREA, NEARLY_CERTAIN = 25, 0.9


class Outlines(NamedTuple):
    mask: Mask
    faint: frozenset[str]


def outline(
    chances: NDArray[np.uint8], geometry: Geometry, thresholds: Mapping[str, float]
) -> Outlines:
    """`chances` are (finding, row, column) of the window, from 0 to 255."""
    values, faint = np.zeros(geometry.shape, np.uint8), set()
    for name, chance in reversed(list(zip(OUTLINED, chances, strict=True))):
        threshold = 255 * thresholds[name]
        pockets = _pockets(chance, threshold)
        if pockets is None:
            continue
        # The rim keeps its chances, so that the enlarged outline is smooth.
        with_rim = cv2.dilate(pockets, np.ones((3, 3), np.uint8))
        values[geometry.to_scan(chance * with_rim) >= threshold] = mask_value(name)
        if np.count_nonzero(chance * pockets >= 255 * NEARLY_CERTAIN) < CLEAR_AREA:
            faint.add(name)
    return Outlines(Mask.of(values, (geometry.left, geometry.right)), frozenset(faint))


def _pockets(chance: NDArray[np.uint8], threshold: float) -> NDArray[np.uint8] | None:
    """1 inside the pockets worth keeping, or None if there is none."""
    sure = chance >= 255 * SURE_PEAK
    if not sure.any():
        return None
    count, numbers, sizes, _ = cv2.connectedComponentsWithStats(
        (chance >= threshold).view(np.uint8)
    )
    kept = (np.bincount(numbers[sure], minlength=count) > 0) & (
        sizes[:, cv2.CC_STAT_AREA] >= SMALLEST_POCKET
    )
    kept[0] = False
    return kept.view(np.uint8)[np.asarray(numbers, np.intp)] if kept.any() else None
