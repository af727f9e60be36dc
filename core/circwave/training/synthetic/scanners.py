"""A real B-scan as another scanner, or another export, might have given it."""

from typing import Any

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from circwave.preprocessing.retina import Retina

Array = NDArray[Any]


def rescan(pixels: Array, random: Generator) -> Array:
    """Another tone curve, sharpness, noise floor and speckle. The geometry stays."""
    signal: Array = (pixels.astype(np.float32) / 255) ** np.float32(
        np.exp(random.uniform(-0.45, 0.4))
    )
    signal = cv2.GaussianBlur(signal, (0, 0), random.uniform(0.3, 1.3))
    floor, gain = random.uniform(0, 0.3), random.uniform(0.6, 1)
    haze = random.uniform(0, 0.1) * np.linspace(1, 0, len(signal), dtype=np.float32)[:, None]
    noise = speckle(signal.shape, random) * gain * random.uniform(0.01, 0.19)
    noise *= 1 + random.uniform(-0.3, 0.8) * signal
    return as_bytes(floor + haze + (1 - floor) * gain * signal + noise)


def speckle(shape: tuple[int, ...], random: Generator) -> Array:
    noise = cv2.GaussianBlur(
        random.standard_normal(shape, np.float32), (3, 3), random.uniform(0.2, 0.7)
    )
    return noise / noise.std()


def tight_rows(retina: Retina, random: Generator) -> slice:
    """The rows that a crop to the retina would keep."""
    above, below = retina.thickness * random.uniform(0.05, 0.5, 2)
    top, bottom = retina.surface.min() - above, retina.baseline.max() + below + 4
    return slice(max(int(top), 0), max(int(bottom), 40))


def as_bytes(picture: Array) -> Array:
    return (picture.clip(0, 1) * 255 + 0.5).astype(np.uint8)
