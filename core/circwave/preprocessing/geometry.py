"""Where a flattened picture lies in the B-scan as acquired."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class Geometry:
    """The window spans `left` to `right`, and in each column `above` to `below` the baseline.

    All in pixels of the B-scan as acquired, with pixel centres at whole numbers.
    """

    shape: tuple[int, int]
    left: int
    right: int  # exclusive
    baseline: NDArray[np.float32]  # rows, at evenly spaced columns across the window
    above: float
    below: float

    def baseline_at(self, columns: NDArray) -> NDArray[np.float32]:
        step = (self.right - self.left) / len(self.baseline)
        known = self.left - 0.5 + step * (np.arange(len(self.baseline)) + 0.5)
        return np.interp(columns, known, self.baseline).astype(np.float32)

    def to_window(self, columns: NDArray, rows: NDArray) -> tuple[NDArray, NDArray]:
        """Points of the B-scan as fractions of the window's width and height."""
        top = self.baseline_at(columns) - self.above
        return (
            (columns + 0.5 - self.left) / (self.right - self.left),
            (rows - top) / (self.above + self.below),
        )

    def to_scan(self, picture: NDArray[np.uint8]) -> NDArray[np.uint8]:
        """Lay a picture of the window, at any resolution, back on the B-scan; zero elsewhere."""
        height, width = self.shape
        top = self.baseline_at(np.arange(self.left, self.right)) - np.float32(self.above)
        span = self.above + self.below
        first = int(np.clip(top.min(), 0, height))
        last = int(np.clip(top.max() + span + 1, 0, height))
        canvas = np.zeros((height, width), np.uint8)
        if last > first:
            wide = cv2.resize(picture, (len(top), len(picture)), interpolation=cv2.INTER_LINEAR)
            rows = np.arange(first, last, dtype=np.float32)[:, None] - top
            rows = rows * np.float32(len(picture) / span) - np.float32(0.5)
            columns = np.tile(np.arange(len(top), dtype=np.float32), (len(rows), 1))
            canvas[first:last, self.left : self.right] = cv2.remap(
                wide, columns, rows, cv2.INTER_LINEAR
            )
        return canvas
