"""The two lines that bound the retina, in every B-scan of a scan."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from circwave.measurement.adjustments import Correction, Line


@dataclass(frozen=True, eq=False)
class Boundary:
    """One line. Arrays are indexed (B-scan, column); a pixel's centre is at a whole row."""

    rows: NDArray
    reliable: NDArray[np.bool_]
    by_hand: NDArray[np.bool_]

    def corrected(self, corrections: Iterable[Correction]) -> "Boundary":
        rows, by_hand = self.rows.copy(), self.by_hand.copy()
        for correction in corrections:
            rows[correction.bscan, correction.columns] = correction.rows
            by_hand[correction.bscan, correction.columns] = True
        return Boundary(rows, self.reliable | by_hand, by_hand)


@dataclass(frozen=True, eq=False)
class Layers:
    ilm: Boundary
    bruch: Boundary
    inner: NDArray  # brightness just under the ILM, where the fovea is dark
    outer: NDArray  # brightness just over Bruch's membrane, where vessels cast shadows

    def __getitem__(self, line: Line) -> Boundary:
        return self.ilm if line == Line.ILM else self.bruch

    @property
    def reliable(self) -> NDArray[np.bool_]:
        return self.ilm.reliable & self.bruch.reliable & (self.bruch.rows >= self.ilm.rows)

    @property
    def thickness(self) -> NDArray:
        """In rows; NaN where either line is unreliable."""
        return np.where(self.reliable, self.bruch.rows - self.ilm.rows, np.nan)

    def corrected(self, corrections: tuple[Correction, ...]) -> "Layers":
        ilm, bruch = (
            self[line].corrected(each for each in corrections if each.line == line) for line in Line
        )
        return replace(self, ilm=ilm, bruch=bruch)
