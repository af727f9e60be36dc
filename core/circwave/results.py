"""What an analysis found. The window, the report and the JSON only present these records."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from circwave.preprocessing.geometry import Geometry

# A verdict is one of the model's class names (the shipped model's are these three) or a refusal.
NORMAL, AMD, DME = "normal", "amd", "dme"
UNCERTAIN, UNGRADABLE = "uncertain", "ungradable"


@dataclass(frozen=True)
class ModelInfo:
    name: str
    fingerprint: str  # of the file's content: results are current only while this matches
    classes: tuple[str, ...]

    @property
    def version(self) -> str:
        return f"{self.name} ({self.fingerprint[:8]})"


@dataclass(frozen=True, eq=False)
class Evidence:
    """Grad-CAM for each disease class, on one 0–255 scale for all scans of a model."""

    flattened: Mapping[str, NDArray[np.uint8]]  # small maps of the window in `geometry`
    geometry: Geometry

    def on_scan(self, disease: str) -> NDArray[np.uint8]:
        """The map at the size of the B-scan as acquired."""
        return self.geometry.to_scan(self.flattened[disease])


@dataclass(frozen=True, eq=False)
class BScanResult:
    index: int
    verdict: str
    reason: str | None = None  # plain words when uncertain or ungradable
    probabilities: Mapping[str, float] | None = None  # None when ungradable
    neovascular: bool = False  # signs of neovascular AMD
    evidence: Evidence | None = None  # None when ungradable or not asked for
    extent: float = 1.0  # the share of the B-scan's width with evidence of disease

    @property
    def likeliest_disease(self) -> str | None:
        diseases = {name: p for name, p in (self.probabilities or {}).items() if name != NORMAL}
        return max(diseases, key=diseases.__getitem__, default=None)


@dataclass(frozen=True, eq=False)
class Analysis:
    """The verdict for an eye, or for one B-scan when the scan has no more."""

    model: ModelInfo
    verdict: str
    reason: str | None
    probabilities: Mapping[str, float] | None
    neovascular: bool
    bscans: tuple[BScanResult | None, ...]  # None where a cancelled analysis did not get
    telling: tuple[int, ...]  # the B-scans behind the verdict, most telling first

    @property
    def complete(self) -> bool:
        return all(result is not None for result in self.bscans)

    @property
    def graded(self) -> int:
        return sum(r is not None and r.verdict != UNGRADABLE for r in self.bscans)


@dataclass(frozen=True, eq=False)
class Picture:
    """A preprocessing stage or a sub-band, scaled for display."""

    label: str
    pixels: NDArray[np.uint8]
    flattened: bool  # shows the window of `Explanation.geometry`; otherwise the whole B-scan


@dataclass(frozen=True, eq=False)
class Explanation:
    """How one B-scan reached the network."""

    stages: tuple[Picture, ...]
    bands: tuple[Picture, ...]
    geometry: Geometry
