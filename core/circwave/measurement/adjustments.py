"""What the doctor changed by hand in a measurement, in a form that can be stored."""

import json
from dataclasses import asdict, dataclass
from enum import StrEnum

import numpy as np
from numpy.typing import NDArray

from circwave.errors import CircWaveError
from circwave.measurement.layout import Point

FORMAT_VERSION = 1


class Line(StrEnum):
    ILM = "ilm"
    BRUCH = "bruch"


@dataclass(frozen=True)
class Correction:
    """The rows of one line from column `first` onwards."""

    bscan: int
    line: Line
    first: int
    rows: tuple[float, ...]

    @property
    def columns(self) -> slice:
        return slice(self.first, self.first + len(self.rows))

    @classmethod
    def from_stroke(
        cls, bscan: int, line: Line, current: NDArray, stroke: dict[int, float]
    ) -> "Correction":
        """The line `current` moved onto the stroke's rows by column, easing back on either side."""
        columns = np.array(sorted(stroke))
        shoulder = max(len(current) // 20, 2)
        span = np.arange(
            max(columns[0] - shoulder, 0), min(columns[-1] + shoulder + 1, len(current))
        )
        drawn = np.interp(span, columns, [stroke[column] for column in columns])
        nearest = span.clip(columns[0], columns[-1])
        pull = np.cos(np.pi / 2 * (span - nearest) / shoulder) ** 2
        rows = current[span] + pull * (drawn - current[nearest])
        return cls(bscan, line, int(span[0]), tuple(rows.round(2).tolist()))


@dataclass(frozen=True)
class Strike:
    """A pocket that the doctor struck out, by a pixel inside it."""

    bscan: int
    finding: str
    row: int
    column: int


@dataclass(frozen=True)
class Adjustments:
    corrections: tuple[Correction, ...] = ()  # later ones lie over earlier ones
    centre: Point | None = None  # of the grid; None is the middle of the scan
    fovea: Point | None = None  # None leaves it to be found
    superior_first: bool | None = None  # the B-scans' direction, where the file does not give it
    struck: tuple[Strike, ...] = ()

    def __bool__(self) -> bool:
        return self != Adjustments()

    def to_json(self) -> str:
        return json.dumps({"version": FORMAT_VERSION, **asdict(self)})

    @classmethod
    def from_json(cls, text: str) -> "Adjustments":
        try:
            fields = json.loads(text)
            if fields["version"] != FORMAT_VERSION:
                raise CircWaveError("The saved layer corrections need a newer CircWave.")
            corrections = tuple(
                Correction(each["bscan"], Line(each["line"]), each["first"], tuple(each["rows"]))
                for each in fields["corrections"]
            )
            centre, fovea = (fields[name] and tuple(fields[name]) for name in ("centre", "fovea"))
            struck = tuple(Strike(**each) for each in fields.get("struck", ()))
            return cls(corrections, centre, fovea, fields["superior_first"], struck)
        except (ValueError, KeyError, TypeError) as error:
            raise CircWaveError("The saved layer corrections are damaged.") from error
