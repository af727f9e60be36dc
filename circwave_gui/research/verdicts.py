"""The doctor's saved verdicts as labelled scans."""

from collections.abc import Callable, Sequence

from circwave.datasets import Example, LabelledData, examples_of
from circwave.errors import CircWaveError
from circwave.readers import Series
from circwave.readers.series import header
from circwave.records.review import NEOVASCULAR_AMD
from circwave.records.saved import SavedScan
from circwave.results import AMD, DME, NORMAL
from circwave.scan import Pattern

# As the training data names them: "cnv" also teaches the sign of new vessels, "drusen" its absence.
LABELS = {NORMAL: NORMAL, AMD: "drusen", NEOVASCULAR_AMD: "cnv", DME: DME}


def labelled_by_verdict(
    reviewed: Sequence[SavedScan], keep_unidentified: bool, on_progress: Callable[[int, int], None]
) -> tuple[LabelledData, dict[Series, Sequence[int]]]:
    """The B-scans under their eye's verdict, and each eye's key B-scans."""
    examples: list[Example] = []
    marked: dict[Series, Sequence[int]] = {}
    skipped = []
    for done, saved in enumerate(reviewed):
        on_progress(done, len(reviewed))
        if saved.review.verdict not in LABELS:
            continue
        identified = saved.patient_key != saved.key
        try:
            if not (identified or keep_unidentified):
                raise CircWaveError(f"{saved.source} names no patient.")
            series = _series(saved)
        except CircWaveError as error:
            skipped.append(str(error))
            continue
        label = LABELS[saved.review.verdict]
        examples += examples_of(series, label, saved.patient_key if identified else None)
        marked[series] = saved.review.key_bscans
    if not examples:
        reason = f" {len(skipped)} left out; the first: {skipped[0]}" if skipped else ""
        raise CircWaveError(
            f"There are no saved verdicts of normal, AMD or DME to learn from.{reason}"
        )
    return LabelledData(tuple(examples), tuple(skipped)), marked


def _series(saved: SavedScan) -> Series:
    scan = saved.load()
    if scan.pattern is Pattern.CIRCLE or scan.other_site or saved.source is None:
        raise CircWaveError(f"{saved.source} is not a scan of the macula.")
    bscans, rows, columns = scan.pixels.shape
    facts = header((bscans, rows, columns))
    return Series(saved.source, "record", facts, lambda _: saved.load(), index=saved.series)
