"""The paper's preprocessing. Its sizes refer to a B-scan resized to 496×512."""

from dataclasses import replace

import cv2
import numpy as np
from numpy.typing import NDArray

from circwave.preprocessing.geometry import Geometry
from circwave.preprocessing.retina import Retina
from circwave.preprocessing.window import geometry_of

SHAPE = (128, 256)


def paper_geometry(retina: Retina) -> Geometry:
    """200 rows above the outer band and 100 below, in the middle 470 columns."""
    rows = len(retina.cleaned)
    whole = geometry_of(retina, 200 * rows / 496, 100 * rows / 496)
    margin = round((whole.right - whole.left) * 21 / 512)
    left, right = whole.left + margin, whole.right - margin
    baseline = whole.baseline_at(np.linspace(left, right - 1, len(whole.baseline)))
    return replace(whole, left=left, right=right, baseline=baseline)


def ready_made_geometry(retina: Retina) -> Geometry:
    """For scans that come flattened and denoised: all but the first 50 columns in 300."""
    rows, columns = retina.cleaned.shape
    top = np.full(2, -0.5, np.float32)
    return Geometry((rows, columns), round(columns / 6), columns, top, 0, rows)


def paper_denoise(window: NDArray[np.uint8]) -> NDArray[np.uint8]:
    return np.asarray(cv2.fastNlMeansDenoising(window, h=10))
