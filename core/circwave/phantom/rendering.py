"""Pictures of an invented macula, in the grey levels of a Spectralis export."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from circwave.phantom.anatomy import DISC, FIELD, FUNDUS_SIZE, Macula, bell

VITREOUS = 24.0


@dataclass(frozen=True, eq=False)
class RenderedBScan:
    pixels: NDArray[np.uint8]
    ilm: NDArray
    rpe: NDArray
    bruch: NDArray
    drusen: NDArray[np.bool_]
    cysts: NDArray[np.bool_]


class Camera:
    """Renders B-scans of one size. Each takes its own window of shared noise, which is quick."""

    def __init__(
        self, shape: tuple[int, int], axial: float, noise: float, random: np.random.Generator
    ) -> None:
        self._shape, self._axial, self._noise, self._random = shape, axial, noise, random
        larger = (shape[0] + 64, shape[1] + 128)
        self._speckle = _grain(larger, 0.55, random)
        self._mottle = _grain(larger, 1.3, random)
        self._choroid = np.tanh(_grain(larger, 4.0, random) + 0.4 * self._mottle + 0.4)
        self._rows = np.arange(shape[0], dtype=np.float32)[:, None]

    def section(self, macula: Macula, x: NDArray, y: NDArray) -> RenderedBScan:
        """The B-scan whose columns lie at `x`, `y`."""
        bruch = 0.56 * self._shape[0] + macula.wall(x, y) / self._axial
        layers = macula.layers(x, y)
        heights = np.cumsum([thickness for _, thickness, _ in layers][::-1], axis=0)[::-1]
        edges = np.vstack([bruch - heights / self._axial, bruch])
        top = {name: edge for (name, _, _), edge in zip(layers, edges, strict=False)}
        clear = np.full_like(bruch, VITREOUS)
        picture = self._stack(edges, np.array([clear, *(grey for _, _, grey in layers), clear]))

        depth = (self._rows - bruch.astype(np.float32)) * np.float32(self._axial)
        below = np.maximum(depth, 0)
        vessels = np.minimum(below / 70, 1) * bell(below - 130, 120) * self._window(self._choroid)
        choroid = 76 * np.exp(-below / 300) + 34 * np.exp(-below / 35) + 24 * vessels - 6
        picture += np.clip(depth / self._axial + 0.5, 0, 1) * choroid
        picture += 40 * bell(depth + 3, 4) * (bruch - top["drusen"] > 3)  # bared by a druse

        cysts = self._cysts(macula, x, y, top["outer nuclear"], top["limiting membrane"])
        picture[cysts] = VITREOUS + 4
        shaded = self._rows > top["inner nuclear"]
        picture *= 1 - shaded * (0.4 * macula.vessel_shadow(x, y)).astype(np.float32)

        picture = cv2.GaussianBlur(picture, (0, 0), 0.7)
        picture *= 1 + 0.035 * self._noise * self._window(self._mottle)
        picture += self._noise * (6.5 + 0.05 * picture) * self._window(self._speckle)
        drusen = (self._rows > top["drusen"]) & (self._rows < bruch)
        pixels = np.clip(picture, 0, 255).astype(np.uint8)
        return RenderedBScan(pixels, edges[0], top["drusen"], bruch, drusen, cysts)

    def _stack(self, edges: NDArray, greys: NDArray) -> NDArray:
        """Bands of grey between edges that fall anywhere within a pixel."""
        height, width = self._shape
        steps = np.zeros((height + 2, width), np.float32)
        columns = np.arange(width)
        for edge, step in zip(np.clip(edges + 0.5, 0, height), np.diff(greys, axis=0), strict=True):
            row = edge.astype(int)
            steps[row, columns] += step * (1 - (edge - row))
            steps[row + 1, columns] += step * (edge - row)
        return np.cumsum(steps[:height], axis=0) + np.float32(VITREOUS)

    def _cysts(
        self, macula: Macula, x: NDArray, y: NDArray, top: NDArray, bottom: NDArray
    ) -> NDArray[np.bool_]:
        mask = np.zeros(self._shape, bool)
        for at_x, at_y, radius, depth, half_height in macula.cysts:
            inside = 1 - ((x - at_x) ** 2 + (y - at_y) ** 2) / radius**2
            (cut,) = np.nonzero(inside > 0)
            span = (bottom - top)[cut]
            reach = 0.85 * half_height * span * inside[cut] ** 0.42
            mask[:, cut] |= abs(self._rows - (top[cut] + 0.9 * depth * span)) < reach
        return mask

    def _window(self, noise: NDArray) -> NDArray:
        row, column = self._random.integers(0, (64, 128))
        return noise[row : row + self._shape[0], column : column + self._shape[1]]


def photograph(macula: Macula, random: np.random.Generator) -> NDArray[np.uint8]:
    """An infrared fundus picture, `FIELD` across and centred on the fovea."""
    shape = (FUNDUS_SIZE, FUNDUS_SIZE)
    x = ((np.arange(FUNDUS_SIZE, dtype=np.float32) / FUNDUS_SIZE) - 0.5) * FIELD
    y = x[:, None]
    distance = np.hypot(x, y)
    from_disc = np.hypot(x - macula.nasal * DISC[0], (y - DISC[1]) / 1.1)
    grey = 70 + 85 * bell(distance, 5200) - 36 * bell(distance, 650) - 0.1 * macula.oedema(x, y)
    grey += 60 * bell(from_disc - 800, 160) - 45 * bell(from_disc, 620)
    spots = np.zeros(shape, np.float32)
    for at_x, at_y, radius, _ in macula.drusen / FIELD * FUNDUS_SIZE:
        centre = (round(at_x + FUNDUS_SIZE / 2), round(at_y + FUNDUS_SIZE / 2))
        cv2.circle(spots, centre, round(0.6 * radius), 30, -1)
    grey += cv2.GaussianBlur(spots, (0, 0), 4) + 3 * _grain(shape, 5, random)
    grey = grey * (1 - macula.vessels / 560) + 4 * _grain(shape, 0.6, random)
    return np.clip(grey, 0, 255).astype(np.uint8)


def _grain(shape: tuple[int, int], size: float, random: np.random.Generator) -> NDArray:
    noise = cv2.GaussianBlur(random.standard_normal(shape, np.float32), (0, 0), size)
    return noise / noise.std()
