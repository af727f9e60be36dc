"""Values between the B-scans, on a square lattice in µm."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from circwave.measurement.layout import Layout, Point

STEP = 25.0
MOST_STEPS = 800  # a wider scan gets a coarser lattice
REACH = 260.0  # a B-scan speaks for the retina this far to either side


@dataclass(frozen=True, eq=False)
class ThicknessMap:
    values: NDArray[np.float32]  # (y, x); NaN where nothing reliable was measured
    origin: Point  # of values[0, 0]
    step: float

    @classmethod
    def between(cls, layout: Layout, values: NDArray, reach: float = REACH) -> "ThicknessMap":
        """From (B-scan, column) values. `layout` and `reach` are in µm."""
        low, high = layout.bounds
        step = max(STEP, float((high - low).max()) / MOST_STEPS)
        # Symmetric about the scan's middle, so that a mirrored scan gives a mirrored map.
        half = np.ceil((high - low) / 2 / step)
        x, y = (
            layout.centre[axis] + step * (np.arange(-n, n) + 0.5) for axis, n in enumerate(half)
        )
        return cls(layout.spread(values, x, y[:, None], reach), (x[0], y[0]), step)

    def distances_from(self, point: Point) -> NDArray:
        """To each place of the lattice: (y, x), in µm."""
        y, x = np.arange(len(self.values))[:, None], np.arange(self.values.shape[1])
        return np.hypot(
            self.origin[0] + self.step * x - point[0], self.origin[1] + self.step * y - point[1]
        )

    def at(self, x: NDArray | float, y: NDArray | float) -> NDArray:
        """The nearest values; NaN off the map."""
        column, row = (
            np.rint((place - origin) / self.step).astype(int).clip(-1, size) + 1
            for place, origin, size in zip(
                (x, y), self.origin, self.values.shape[::-1], strict=True
            )
        )
        return np.pad(self.values, 1, constant_values=np.nan)[row, column]
