"""One labelled B-scan, read only when its pixels are asked for."""

from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from circwave.readers import Series
from circwave.scan import Scan


@dataclass(frozen=True, slots=True)
class Example:
    path: Path
    series: int
    index: int  # of the B-scan in its series
    label: str  # lower case, after merging: "amd"
    folder_label: str  # lower case, as the data has it: "cnv"
    patient: str | None
    origin: Series = field(compare=False, repr=False)
    whole_eye: bool = False  # the label was given to a volume, so this B-scan may look healthy
    mask: Path | None = None  # a PNG of its lesions

    def scan(self) -> Scan:
        """The whole series. Take examples in order: only the last two series stay in memory."""
        return _load(self.origin)

    def pixels(self) -> NDArray[np.uint8]:
        return self.scan().pixels[self.index]

    @property
    def axial_um(self) -> float | None:
        return self.scan().spacing.axial


@lru_cache(maxsize=2)
def _load(series: Series) -> Scan:
    return series.load()
