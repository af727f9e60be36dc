"""Pictures that must be refused, one maker for each fault."""

from collections.abc import Callable

import cv2
import numpy as np
from numpy.random import Generator

from circwave.preprocessing.retina import Retina
from circwave.training.synthetic.pictures import PICTURES
from circwave.training.synthetic.scanners import Array, as_bytes, speckle, tight_rows


def not_a_bscan(retina: Retina, random: Generator) -> Array:
    if random.random() < 0.2:
        return np.rot90(retina.cleaned, random.choice([1, 3]))
    picture: Array = PICTURES[random.integers(len(PICTURES))](random).astype(np.float32)
    picture = cv2.GaussianBlur(picture, (0, 0), random.uniform(0.3, 1.5))
    picture = (picture - picture.min()) / max(float(np.ptp(picture)), 1e-6)
    picture = picture ** np.exp(random.uniform(-0.5, 0.8))
    noise = random.choice([0, 0.01, 0.03, 0.1]) * speckle(picture.shape, random)
    return as_bytes(picture * random.uniform(0.5, 1.1) + noise)


def upside_down(retina: Retina, random: Generator) -> Array:
    rows = tight_rows(retina, random) if random.random() < 0.3 else slice(None)
    return retina.cleaned[rows][::-1]


def blurred(retina: Retina, random: Generator) -> Array:
    down = retina.thickness * np.exp(random.uniform(np.log(0.052), np.log(0.25)))
    across = down * random.uniform(0.8, 2)
    return cv2.GaussianBlur(retina.cleaned, (0, 0), across, sigmaY=down)


def noisy(retina: Retina, random: Generator) -> Array:
    signal = cv2.resize(retina.cleaned, (512, len(retina.cleaned))).astype(np.float32)
    signal /= max(float(np.quantile(signal[::4, ::4], 0.995)), 1)
    spread = random.uniform(0.1, 0.5)
    signal *= spread / np.exp(random.uniform(np.log(0.62), np.log(4)))
    return as_bytes(random.uniform(0, 0.4) + signal + spread * speckle(signal.shape, random))


def out_of_frame(retina: Retina, random: Generator) -> Array:
    """Slid over the top or the bottom edge, or with signal in only a sliver of the width."""
    pixels, (rows, columns) = retina.cleaned, retina.cleaned.shape
    dark = np.quantile(pixels[::4, ::4], 0.25) / 255
    empty = as_bytes(dark + random.uniform(0.01, 0.06) * speckle(pixels.shape, random))
    way = random.integers(5)
    if way == 0:
        kept = slice(int(columns * random.uniform(0.08, 0.3)))
        empty[:, kept] = pixels[:, kept]
        return empty
    if way < 3:
        cut = float(np.median(retina.baseline)) - retina.thickness * random.uniform(-0.6, 0.35)
        return np.vstack([pixels[max(int(cut), 0) :], empty])[:rows]
    cut = float(np.median(retina.surface)) + retina.thickness * random.uniform(0.1, 0.65)
    return np.vstack([empty, pixels[: max(int(cut), 0)]])[-rows:]


JUNK: dict[str, Callable[[Retina, Generator], Array]] = {
    maker.__name__: maker for maker in (not_a_bscan, upside_down, blurred, noisy, out_of_frame)
}
