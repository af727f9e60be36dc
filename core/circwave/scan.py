"""One series of B-scans and what its file says about it. What it does not say is None."""

from dataclasses import dataclass, field
from datetime import date
from enum import StrEnum
from pathlib import Path

import numpy as np
from numpy.typing import NDArray


class Eye(StrEnum):
    RIGHT = "OD"
    LEFT = "OS"


class Pattern(StrEnum):
    LINE = "line"
    RASTER = "raster"
    RADIAL = "radial"
    CIRCLE = "circle"


@dataclass(frozen=True)
class Spacing:
    """Micrometres between rows, between columns and between B-scans."""

    axial: float | None = None
    lateral: float | None = None
    between: float | None = None
    estimated: bool = False  # lateral and between come from degrees, for an average eye


@dataclass(frozen=True)
class Patient:
    name: str | None = None
    id: str | None = None
    birth_date: date | None = None
    sex: str | None = None


@dataclass(frozen=True, eq=False)
class Fundus:
    pixels: NDArray[np.uint8]  # (row, column) or (row, column, RGB)
    # (B-scan, first or last column, x or y) in this picture's pixels.
    lines: NDArray[np.float64] | None = None


@dataclass(frozen=True, eq=False)
class Scan:
    pixels: NDArray[np.uint8]  # (B-scan, row, column), vitreous at the top
    source: Path | None = None
    series: int = 0
    eye: Eye | None = None
    spacing: Spacing = Spacing()
    patient: Patient = Patient()
    acquired: date | None = None
    scanner: str | None = None
    pattern: Pattern | None = None
    fundus: Fundus | None = None
    # (B-scan, first or last column, x or y) in µm, as on a fundus photograph: y grows towards
    # inferior, x towards the nose in a right eye. The origin is arbitrary.
    positions: NDArray[np.float64] | None = None
    missing: tuple[int, ...] = ()  # places in the full series, from 0, whose B-scan is absent
    notes: tuple[str, ...] = ()  # sentences that the user should see, such as what was cut out
    entered_by_hand: frozenset[str] = field(default_factory=frozenset)  # "eye", "spacing"
    synthetic: bool = False

    def __len__(self) -> int:
        return len(self.pixels)
