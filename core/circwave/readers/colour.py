"""Tell a grey scan with coloured marks from one that is coloured all over, and paint marks out."""

import numpy as np
from numpy.typing import NDArray

from circwave.readers.pixels import Grey

# Differences between a pixel's strongest and weakest channel.
FAINT = 12  # JPEG leaves less than this in a grey picture
_VIVID = 48  # a line or a letter drawn in colour
_LIT = 48  # in the strongest channel; darker pixels have no colour to speak of
_STRAIGHT = 10  # how far from one line in RGB the colours of a tinted picture lie
_FRINGE = 2  # pixels round a mark that smoothing and JPEG mix with it
_LARGEST_MARKS = 0.25  # of the picture; more could not be filled from what is left


def is_coloured_throughout(picture: Grey) -> bool:
    sample = _sample(picture)
    lit = sample[sample.max(axis=1) > _LIT]
    # A few marks on a blank picture are lit too.
    return len(lit) > len(sample) / 50 and bool((np.ptp(lit, axis=1) > FAINT).mean() > 0.6)


def is_tinted(picture: Grey) -> bool:
    """Sepia, or green on black: brightness keeps the order of its greys."""
    sample = _sample(picture).astype(np.float32)
    spread = np.linalg.eigvalsh(np.cov(sample.T)).clip(0) ** 0.5
    return bool(spread[1] < min(_STRAIGHT, spread[2] / 10))


def marks(picture: Grey) -> NDArray[np.bool_] | None:
    """Where a grey picture was drawn on in colour."""
    red, green, blue = np.moveaxis(picture, 2, 0)
    colour = np.maximum(np.maximum(red, green), blue) - np.minimum(np.minimum(red, green), blue)
    drawn = colour > _VIVID
    return drawn if 0 < drawn.mean() < _LARGEST_MARKS else None


def painted_out(grey: Grey, drawn: NDArray[np.bool_]) -> Grey:
    import cv2

    mask = cv2.dilate(drawn.view(np.uint8), np.ones((2 * _FRINGE + 1,) * 2, np.uint8))
    return np.asarray(cv2.inpaint(np.ascontiguousarray(grey), mask, 3, cv2.INPAINT_NS), np.uint8)


def _sample(picture: Grey) -> Grey:
    rows, columns, _ = picture.shape
    return picture[:: 1 + rows // 96, :: 1 + columns // 48].reshape(-1, 3)
