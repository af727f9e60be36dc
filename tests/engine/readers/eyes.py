"""Small synthetic eyes, drawn once."""

from functools import cache

import numpy as np
from PIL import Image

from circwave.phantom import make_volume


@cache
def volume(seed=4, condition="dme", bscans=13):
    pixels = make_volume(
        condition, bscans=bscans, seed=seed, shape=(248, 256), axial=7.74
    ).scan.pixels
    pixels[:, 0, :2] = (0, 255)  # so that a range of numbers has one way to be grey
    pixels.flags.writeable = False
    return pixels


def bscan():
    return volume()[6]


@cache
def fundus():
    picture = make_volume(bscans=1, shape=(64, 64)).scan.fundus.pixels
    return np.asarray(Image.fromarray(picture).convert("L").resize((248, 248)))


def error(pixels, expected):
    """In grey levels, on average."""
    assert pixels.shape == expected.shape
    return np.abs(pixels.astype(int) - expected).mean()
