"""The colours of a heat map, the same in the window and in every export."""

from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray

DEFAULT_OPACITY = 0.7
_FULLY_OPAQUE_FROM = 128


@cache
def colour_table() -> NDArray[np.uint8]:
    """(256, RGBA). Lightness grows with the evidence, and none leaves the scan untouched."""
    # Inferno, less its black end, which would pass for fluid.
    levels = np.linspace(80, 245, 256).astype(np.uint8)
    rgb = cv2.applyColorMap(levels[None], cv2.COLORMAP_INFERNO)[0, :, ::-1]
    alpha = np.minimum(np.arange(256) * 255 // _FULLY_OPAQUE_FROM, 255)
    table = np.column_stack([rgb, alpha]).astype(np.uint8)
    table.flags.writeable = False
    return table


def overlay(
    bscan: NDArray[np.uint8], heat: NDArray[np.uint8], opacity: float = DEFAULT_OPACITY
) -> NDArray[np.uint8]:
    """(row, column, RGB): `heat` over a grey picture of the same size."""
    colours = colour_table()[heat]
    weight = colours[..., 3:] * np.float32(opacity / 255)
    return np.rint(bscan[..., None] * (1 - weight) + colours[..., :3] * weight).astype(np.uint8)
