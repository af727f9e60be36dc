"""The nine zones of the ETDRS grid: a 1 mm centre, and rings of 3 and 6 mm in four quadrants."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from circwave.foreground import give_way
from circwave.measurement.layout import Point
from circwave.measurement.thickness_map import STEP, ThicknessMap
from circwave.scan import Eye

RADII = (500.0, 1500.0, 3000.0)  # µm
LEAST_COVERAGE = 0.7  # of a zone, for the mean of that part to stand for the whole
NAMES = ("C0", "N1", "N2", "S1", "S2", "T1", "T2", "I1", "I2")
SIDES = {"right": (1, 0), "up": (0, -1), "left": (-1, 0), "down": (0, 1)}
PLACES = ((0, None), *((ring, side) for ring in (1, 2) for side in SIDES))
CUBIC_UM_IN_MM3 = 1e9
_OFFSETS = np.arange(STEP / 2 - RADII[-1], RADII[-1], STEP)


@dataclass(frozen=True)
class Zone:
    ring: int
    side: str | None  # one of SIDES, as on a fundus photograph; None for the centre
    name: str | None  # one of NAMES; None when the eye or the scan's direction is unknown
    mean: float | None  # µm over the covered part; to a tenth, so that all views round alike
    coverage: float  # the share of the zone that was reliably measured


@dataclass(frozen=True, eq=False)
class Grid:
    centre: Point
    letters: dict[str, str]  # N, T, S and I by side, as far as they are known
    samples: NDArray  # the map's values on a lattice round the centre
    zones: tuple[Zone, ...]

    @classmethod
    def on(cls, thickness: ThicknessMap, centre: Point, letters: dict[str, str]) -> "Grid":
        give_way()
        samples = thickness.at(centre[0] + _OFFSETS, centre[1] + _OFFSETS[:, None])
        return cls(centre, letters, samples, zones_of(samples, letters))

    @property
    def volume_mm3(self) -> float | None:
        return volume_of(self.zones)


def volume_of(zones: Sequence[Zone]) -> float | None:
    """The macular volume in mm³: each zone's mean times its area. It takes all nine."""
    rings = np.pi * np.diff(np.square((0, *RADII)))
    parts = [z.mean * rings[z.ring] / (4 if z.side else 1) for z in zones if z.mean is not None]
    return round(float(sum(parts)) / CUBIC_UM_IN_MM3, 2) if len(parts) == len(PLACES) else None


def side_letters(eye: Eye | None, direction_known: bool) -> dict[str, str]:
    letters = {"up": "S", "down": "I"} if direction_known else {}
    if eye is not None:
        letters |= {"right": "N", "left": "T"} if eye == Eye.RIGHT else {"right": "T", "left": "N"}
    return letters


def zones_of(samples: NDArray, letters: dict[str, str]) -> tuple[Zone, ...]:
    """In the order of `PLACES`, from a `Grid`'s samples: (y, x), in µm."""
    zones = []
    for (ring, side), members in zip(PLACES, _members(), strict=True):
        values = samples.ravel()[members]
        covered = values[~np.isnan(values)]
        coverage = len(covered) / len(values)
        letter = "C" if side is None else letters.get(side)
        mean = round(float(covered.mean()), 1) if coverage >= LEAST_COVERAGE else None
        zones.append(Zone(ring, side, letter and f"{letter}{ring}", mean, coverage))
    return tuple(zones)


@cache
def _members() -> list[NDArray]:
    """Each zone's indices in the lattice. A point on a diagonal is in both its quadrants."""
    x, y = np.meshgrid(_OFFSETS, _OFFSETS)
    rings = np.digitize(np.hypot(x, y), RADII)
    towards = {side: dx * x + dy * y >= abs(dy * x + dx * y) for side, (dx, dy) in SIDES.items()}
    return [
        np.flatnonzero((rings == ring) & (towards[side] if side else True)) for ring, side in PLACES
    ]
