"""Random geometry and scanner character for each batch, on the training device."""

from functools import cache
from math import log

import cv2
import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import avg_pool2d, grid_sample, interpolate

from circwave.preprocessing.window import ABOVE, BELOW, SHAPE, USUAL_THICKNESS
from circwave.training.prepared import CANVAS_ABOVE, CANVAS_BELOW
from circwave.training.synthetic.marks import mark_cover

MARKS = 600  # drawings to choose from


@cache
def _mark_covers() -> NDArray[np.uint8]:
    """Drawn as on a scanner's export, then squeezed into the window as that export would be."""
    random, floor = np.random.default_rng(0), np.full(2, 2.0 * ABOVE)
    covers = (
        mark_cover((2 * SHAPE[0], columns), floor - 2 * USUAL_THICKNESS, floor, random)
        for columns in random.integers(500, 1200, MARKS)
    )
    return np.stack([cv2.resize(c, SHAPE[::-1], interpolation=cv2.INTER_AREA) for c in covers])


class Augmenter:
    def __init__(self, device: torch.device, seed: int) -> None:
        self.device = device
        self.generator = torch.Generator(device).manual_seed(seed)
        rows, columns = SHAPE
        self.row = torch.arange(rows, device=device)[:, None] + 0.5 - ABOVE
        self.fine_row = (torch.arange(2 * rows, device=device)[:, None] + 0.5) / 2 - ABOVE
        self.fine_column = (torch.arange(2 * columns, device=device) + 0.5) / columns - 1
        self.covers = torch.from_numpy(_mark_covers()).to(device)
        self.count = 0

    def __call__(self, canvases: Tensor, labels: Tensor) -> tuple[Tensor, Tensor]:
        """Images from 0 to 1 and their `pixel_labels`, both in the window's shape."""
        self.count = len(canvases)
        grid = self._grid()
        fine = grid_sample(
            canvases[:, None].float(), grid, padding_mode="reflection", align_corners=False
        )
        images = avg_pool2d(fine, 2, divisor_override=4 * 255)[:, 0]
        centres = (grid[:, ::2, ::2] + grid[:, 1::2, 1::2]) / 2
        labels = grid_sample(
            labels[:, None].float(), centres, "nearest", "reflection", align_corners=False
        )[:, 0].to(torch.uint8)
        kept = self._crop()
        images = self._marked(self._renormalised(self._noisy(self._shaded(images))))
        return images * kept, labels * kept

    def _grid(self) -> Tensor:
        x = self.fine_column
        mirror = self._chance(0.5) * 2 - 1
        view = self._uniform(log(0.74), log(1.25)).exp()
        shift = self._uniform(-1, 1) * ((1 - view).abs() * 0.6 + 0.04)
        across = mirror * (view * x + shift + 0.02 * self._waves(5, len(x)))
        zoom = (self._uniform(-0.2, 0.2) + self._uniform(-0.2, 0.2)).exp()
        bend = self._uniform(0, 2.5) * self._waves(4, len(x))
        bend = bend + self._chance(0.25) * self._uniform(0, 3.5) * self._waves(7, len(x))
        bend = bend + self._chance(0.3) * self._uniform(0, 1.5) * self._waves(13, len(x))
        bend = bend + self._chance(0.2) * self._uniform(0, 0.4) * self._waves(160, len(x))
        rows = self.fine_row * zoom + (self._uniform(-4, 4) + self._uniform(-3, 3) * x + bend)
        down = (rows + CANVAS_ABOVE) * (2 / (CANVAS_ABOVE + CANVAS_BELOW)) - 1
        return torch.stack([across.expand_as(down), down], -1)

    def _shaded(self, images: Tensor) -> Tensor:
        """Tone curve, focus, fall-off with depth, vignetting and the shadows of vessels."""
        rows, columns = SHAPE
        images = ((images + 1e-4).log_() * self._uniform(-0.45, 0.35).exp()).exp_()
        images = images + self._uniform(-0.05, 0.09) * torch.sin(images * 6.283)
        for axis in (1, 2):
            beside = (images.roll(1, axis) + images.roll(-1, axis)) / 2
            images = images.lerp(beside, self._chance(0.6) * self._uniform(-0.3, 0.65))
        by_depth = self._uniform(0, 0.18) * self._waves(7, rows).mT
        by_column = self._uniform(0, 0.2) * self._waves(5, columns)
        shadows = (self._waves(70, columns) - 1.5).clamp(0, 0.7) * self._chance(0.4)
        under_vessels = torch.sigmoid((self.row + 28) / 3)
        return images * (by_depth + by_column).exp() * (1 - shadows * under_vessels)

    def _noisy(self, images: Tensor) -> Tensor:
        noise = torch.randn(images.shape, generator=self.generator, device=self.device)
        noise = noise + self._uniform(0, 0.6) * noise.roll(1, 1)
        noise = noise + self._uniform(0, 0.4) * noise.roll(1, 2)
        spread = self._chance(0.7) * self._uniform(0, 1) ** 1.5 * 0.1
        black = self._chance(0.3) * self._uniform(0, 0.06)  # exports that clip the noise floor
        speckle = noise * spread * (1 + self._uniform(-0.4, 0.8) * images)
        return (images + speckle - black).clamp(min=0)

    def _renormalised(self, images: Tensor) -> Tensor:
        """Roughly as preprocessing would have left it."""
        levels = images[:, ::3, ::7].flatten(1).sort().values
        dark, bright = (levels[:, int(q * levels.shape[1]), None, None] for q in (0.08, 0.99))
        gain = self._uniform(0.78, 0.98) / (bright - dark).clamp(min=0.05)
        return ((images - dark) * gain + self._uniform(-0.02, 0.04)).clamp(0, 1)

    def _marked(self, images: Tensor) -> Tensor:
        chosen = torch.randint(MARKS, (self.count,), generator=self.generator, device=self.device)
        cover = self.covers[chosen].roll(int(chosen[0]) % 32 - 16, 2) * self._chance(0.2) / 255
        return images.lerp(self._uniform(-0.1, 2.2).expand_as(images), cover).clamp(0, 1)

    def _crop(self) -> Tensor:
        """What is kept. In the data only sick eyes come cropped. Here every class does."""
        x = self.fine_column[::2]
        edge = self._uniform(-8, 8) * x + self._uniform(-6, 10) * x * x
        bottom = (self._uniform(8, BELOW) + edge).clamp(min=6) + 99 * self._chance(0.6)
        top = -self._uniform(56, ABOVE) + edge - 99 * self._chance(0.7)
        return (self.row < bottom) & (self.row > top)

    def _uniform(self, low: float, high: float) -> Tensor:
        values = torch.empty(self.count, 1, 1, device=self.device)
        return values.uniform_(low, high, generator=self.generator)

    def _chance(self, probability: float) -> Tensor:
        values = torch.empty(self.count, 1, 1, device=self.device)
        return values.bernoulli_(probability, generator=self.generator)

    def _waves(self, knots: int, length: int) -> Tensor:
        """Smooth noise (image, 1, length) of about unit spread."""
        values = torch.randn(self.count, 1, 1, knots, generator=self.generator, device=self.device)
        return interpolate(values, (1, length), mode="bicubic", align_corners=True)[:, 0]
