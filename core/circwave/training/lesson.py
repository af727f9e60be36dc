"""One picture and all that the network should learn from it."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from circwave.datasets import Example
from circwave.results import NORMAL
from circwave.training.outlines import read_lesions

NO_CLASS, ABNORMAL = -1, -2  # targets for junk, and for "anything but normal"
NEOVASCULAR_BY_FOLDER = {"cnv": True, "drusen": False, NORMAL: False}


class Kind(IntEnum):
    REAL = 0
    RESCANNED = 1
    HEALTHY = 2
    DISEASED = 3
    OTHER = 4
    JUNK = 5


@dataclass(frozen=True, eq=False)
class Lesson:
    pixels: NDArray[np.uint8]
    target: int  # a place in the classes, or one of the two above
    kind: Kind
    lesions: NDArray[np.uint8] | None = None  # 1 inside; None where nobody outlined them
    neovascular: bool | None = None
    fault: int = 0  # a place in `FAULTS`


def lesson_of(example: Example, classes: Sequence[str]) -> Lesson:
    pixels = example.pixels()
    return Lesson(
        pixels,
        classes.index(example.label),
        Kind.REAL,
        np.zeros_like(pixels) if example.label == NORMAL else read_lesions(example, pixels.shape),
        NEOVASCULAR_BY_FOLDER.get(example.folder_label),
    )
