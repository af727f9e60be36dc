"""Arrays as Qt's images."""

import numpy as np
from numpy.typing import NDArray
from PySide6.QtGui import QImage


def to_image(pixels: NDArray[np.uint8]) -> QImage:
    """A copy of grey or RGB pixels."""
    packed = np.ascontiguousarray(pixels)
    kind = QImage.Format.Format_Grayscale8 if packed.ndim == 2 else QImage.Format.Format_RGB888
    return QImage(packed.data, packed.shape[1], packed.shape[0], packed.strides[0], kind).copy()
