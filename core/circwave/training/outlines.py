"""Lesion outlines in a text file beside a picture."""

from collections.abc import Collection

import cv2
import numpy as np
from numpy.typing import NDArray

from circwave.datasets import Example
from circwave.errors import CircWaveError

# Cysts, detachment, drusen, subretinal fluid and subretinal material. The other kinds (1 lamellar
# hole, 6 and 7 vitreous) are no sign of AMD or DME.
LESION_KINDS = (0, 2, 3, 4, 5)


def read_lesions(
    example: Example, shape: tuple[int, ...], kinds: Collection[int] = LESION_KINDS
) -> NDArray[np.uint8] | None:
    """1 inside a lesion; None without outlines. A line is a kind, then x y pairs as fractions."""
    file = example.path.with_suffix(".txt")
    if not file.is_file():
        return None
    mask = np.zeros(shape, np.uint8)
    try:
        for line in filter(str.strip, file.read_text("utf-8-sig").splitlines()):
            kind, *numbers = line.split()
            corners = np.array(numbers, float).reshape(-1, 2) * shape[::-1] - 0.5
            if int(kind) in kinds and len(corners) > 2:
                cv2.fillPoly(mask, [corners.round().astype(np.int32)], 1)
    except (OSError, ValueError) as error:
        raise CircWaveError(f"{file} cannot be read as lesion outlines: {error}.") from error
    return mask if mask.any() else None
