"""What goes on a report, and what an anonymised one leaves out. No Qt."""

from dataclasses import dataclass, replace
from datetime import date
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from circwave.results import NORMAL, Analysis
from circwave.scan import Scan
from circwave_gui.records.review import Review
from circwave_gui.records.saved import SavedScan

if TYPE_CHECKING:
    from circwave.measurement import Measurement
    from circwave.measurement.enface import FrontView

MOST_FIGURES = 3


@dataclass(frozen=True, eq=False)
class Figure:
    """One B-scan as the report shows it."""

    index: int
    plain: NDArray[np.uint8]
    heated: NDArray[np.uint8] | None  # RGB; None for a B-scan that was not graded
    disease: str | None  # whose evidence that is
    retina: tuple[int, int]  # the rows that must stay in view


@dataclass(frozen=True, eq=False)
class Report:
    scan: Scan
    analysis: Analysis
    review: Review
    figures: tuple[Figure, ...]
    measurement: "Measurement | None" = None
    front: "FrontView | None" = None
    made: date | None = None
    anonymous: bool = False


def compose(
    scan: Scan,
    analysis: Analysis,
    saved: SavedScan | None = None,
    measurement: "Measurement | None" = None,
    *,
    anonymise: bool = False,
) -> Report:
    """Choose the pictures, and measure the scan unless that is done. Use a worker."""
    from circwave.measurement import Adjustments, measure
    from circwave.measurement.enface import front_view

    review = saved.review if saved else Review()
    measurement = measurement or measure(scan)
    if saved and saved.adjustments:
        measurement = measurement.adjusted(Adjustments.from_json(saved.adjustments))
    figures = [_figure(scan, analysis, i, anonymise) for i in _chosen(analysis, review)]
    shown = tuple(figure for figure in figures if figure)
    if anonymise:
        review = replace(review, comment="")
        return Report(_anonymous(scan), analysis, review, shown, measurement, anonymous=True)
    front = front_view(scan, measurement)
    return Report(scan, analysis, review, shown, measurement, front, date.today())


def file_stem(scan: Scan, *, anonymise: bool) -> str:
    """A name that any file system takes."""
    patient = scan.patient
    who = patient.name or patient.id or (scan.source and scan.source.stem)
    parts = [scan.eye] if anonymise else [who and who[:50], scan.eye, scan.acquired]
    words = " ".join(str(part) for part in ["OCT report", *parts] if part)
    return " ".join("".join(c if c.isalnum() or c == "-" else " " for c in words).split())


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


def _chosen(analysis: Analysis, review: Review) -> list[int]:
    """The doctor's key B-scans, then the model's; its most telling one always has a place."""
    telling = analysis.telling or (len(analysis.bscans) // 2,)
    keys = review.key_bscans
    order = [*keys[: MOST_FIGURES - 1], telling[0], *keys, *telling]
    return list(dict.fromkeys(order))[:MOST_FIGURES]


def _figure(scan: Scan, analysis: Analysis, index: int, anonymise: bool) -> Figure | None:
    from circwave.readers.screen import rows_without_captions
    from circwave_gui.export.heat import overlay

    result, plain = analysis.bscans[index], scan.pixels[index]
    if result is None or result.evidence is None:
        # With no retina found, nothing says where in the picture a name might be.
        return None if anonymise else Figure(index, plain, None, None, (0, len(plain)))
    evidence = result.evidence
    about_disease = analysis.verdict != NORMAL and analysis.verdict in evidence.flattened
    disease = analysis.verdict if about_disease else result.likeliest_disease
    band = evidence.geometry.to_scan(np.full((256, 2), 255, np.uint8)) > 0  # what the model saw
    rows = np.flatnonzero(band.any(axis=1))
    if anonymise:  # footers and captions are burned in around the retina, and can touch its band
        kept, plain = rows_without_captions(plain), plain * band
        plain[: kept.start] = plain[kept.stop :] = 0
    heated = overlay(plain, evidence.on_scan(disease)) if disease else None
    return Figure(index, plain, heated, disease, (int(rows[0]), int(rows[-1]) + 1))
