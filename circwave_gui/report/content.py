"""What goes on a report, and what an anonymised one leaves out. No Qt."""

from dataclasses import dataclass, replace
from datetime import date
from typing import TYPE_CHECKING

import numpy as np

from circwave.pipeline.result import Result
from circwave.records.review import Review
from circwave.records.saved import SavedScan
from circwave.results import Analysis
from circwave.scan import Scan
from circwave_gui.report.figure import Figure, figure_of

if TYPE_CHECKING:
    from circwave.measurement import Measurement
    from circwave.measurement.enface import FrontView

USUAL_FIGURES, MOST_FIGURES = 3, 4
_NAME_BYTES = 180  # of a file name's 255, for the patient


@dataclass(frozen=True, eq=False)
class Report:
    scan: Scan
    result: Result
    review: Review
    figures: tuple[Figure, ...]
    front: "FrontView | None" = None
    made: date | None = None
    anonymous: bool = False

    @property
    def analysis(self) -> Analysis:
        return self.result.analysis

    @property
    def measurement(self) -> "Measurement | None":
        return self.result.measurement


def compose(result: Result, saved: SavedScan | None = None, *, anonymise: bool = False) -> Report:
    """Choose the pictures. Use a worker."""
    from circwave.measurement.enface import front_view

    scan, analysis, review = result.scan, result.analysis, saved.review if saved else Review()
    figures = [
        figure_of(scan, analysis, index, result.fluid.masks[index], only_tissue=anonymise)
        for index in _chosen(result, review)
    ]
    shown = tuple(figure for figure in figures if figure)
    if anonymise:
        review = replace(review, comment="")
        return Report(_anonymous(scan), result, review, shown, anonymous=True)
    front = front_view(scan, result.measurement)
    return Report(scan, result, review, shown, front, date.today())


def file_stem(scan: Scan, *, anonymise: bool) -> str:
    """A name that any file system takes, and that tells namesakes apart."""
    parts = [scan.eye] if anonymise else [*_whose(scan), scan.eye, scan.acquired]
    words = " ".join(str(part) for part in ["OCT report", *parts] if part)
    return " ".join("".join(c if c.isalnum() or c == "-" else " " for c in words).split())


def _whose(scan: Scan) -> list[str]:
    patient = scan.patient
    parts = [patient.name or ""]
    if patient.id:
        parts.append(f"ID {patient.id}")
    elif patient.name and patient.birth_date:
        parts.append(f"born {patient.birth_date}")
    elif scan.source:
        source = scan.source.absolute() / (scan.member or "")
        parts += [source.parent.name, source.stem]
    most = _NAME_BYTES // len([part for part in parts if part] or [""])
    return [part.encode(errors="replace")[:most].decode(errors="ignore") for part in parts]


def _anonymous(scan: Scan) -> Scan:
    """Lists what stays, so that a field added to Scan cannot leak."""
    return Scan(
        np.broadcast_to(np.uint8(0), scan.pixels.shape),
        eye=scan.eye,
        spacing=scan.spacing,
        pattern=scan.pattern,
        missing=scan.missing,
        entered_by_hand=scan.entered_by_hand,
        synthetic=scan.synthetic,
    )


def _chosen(result: Result, review: Review) -> list[int]:
    """The doctor's key B-scans, then the model's. Its most telling one always has a place, and
    so, while there is room, has a finding that would not be seen otherwise."""
    analysis, keys = result.analysis, review.key_bscans
    telling = analysis.telling or (len(analysis.bscans) // 2,)
    needed = list(dict.fromkeys([*keys[: USUAL_FIGURES - 1], telling[0]]))
    for bscans in result.bscans.values():
        if len(needed) < MOST_FIGURES and not set(bscans) & set(needed):
            needed.append(bscans[0])
    order = [*needed, *keys, *(bscans[0] for bscans in result.bscans.values()), *telling]
    return list(dict.fromkeys(order))[: max(len(needed), USUAL_FIGURES)]
