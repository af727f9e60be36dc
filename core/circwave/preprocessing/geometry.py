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

    def from_scan(
        self, picture: NDArray[np.uint8], shape: tuple[int, int], *, nearest: bool = False
    ) -> NDArray[np.uint8]:
        """Sample the window, at `shape`, from a picture the size of the B-scan; zero outside it.

        Labels, which must not be blended, take the `nearest` pixel.
        """
        down, across = ((np.arange(n, dtype=np.float32) + 0.5) / n for n in shape)
        columns = self.left - 0.5 + across * (self.right - self.left)
        rows = self.baseline_at(columns) - self.above + down[:, None] * (self.above + self.below)
        places = np.dstack(np.broadcast_arrays(columns, rows)).astype(np.float32)
        method = cv2.INTER_NEAREST if nearest else cv2.INTER_LINEAR
        return np.asarray(cv2.remap(picture, places, None, method))

    def to_scan(self, picture: NDArray[np.uint8]) -> NDArray[np.uint8]:
        """Lay a picture of the window, at any resolution, back on the B-scan; zero elsewhere."""
        height, width = self.shape
        top = self.baseline_at(np.arange(self.left, self.right)) - np.float32(self.above)
        span = self.above + self.below
        canvas = np.zeros((height, width), np.uint8)
        _, start, _, used = cv2.boundingRect(picture)  # a heat map is mostly zero
        first = max(int(top.min() + span * (start - 1) / len(picture)), 0)
        last = min(int(top.max() + span * (start + used + 1) / len(picture)) + 1, height)
        if last > first:
            wide = cv2.resize(picture, (len(top), len(picture)), interpolation=cv2.INTER_LINEAR)
            rows = np.arange(first, last, dtype=np.float32)[:, None] - top
            rows = rows * np.float32(len(picture) / span) - np.float32(0.5)
            columns = np.tile(np.arange(len(top), dtype=np.float32), (len(rows), 1))
            canvas[first:last, self.left : self.right] = cv2.remap(
                wide, columns, rows, cv2.INTER_LINEAR
            )
        return canvas
