"""A model remembers the pictures it learnt from, so that it is never scored on them unawares."""

from hashlib import blake2b

import numpy as np
from numpy.typing import NDArray

TRAINED_PICTURES = "trained_pictures"


def picture_digest(pixels: NDArray[np.uint8]) -> int:
    """Recognises a picture, and tells nothing of it or of its patient."""
    return int.from_bytes(blake2b(pixels.tobytes(), digest_size=6).digest())
