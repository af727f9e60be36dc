"""A patient's other scans: which to offer for comparison, and their central thickness."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import date

from circwave.errors import Cancelled, CircWaveError
from circwave.records.figures import CENTRAL_UM
from circwave.records.saved import SavedScan
from circwave.scan import Eye, Scan
from circwave_gui.base import wording
from circwave_gui.base.jobs import Job
from circwave_gui.session.engine import Engine
from circwave_gui.session.measurer import measure_as_saved, save_central
from circwave_gui.session.record_editor import RecordEditor


@dataclass(frozen=True)
class Choice:
    label: str
    load: Callable[[], Scan]  # for a worker


def choices_among(scan: Scan, others: list[SavedScan]) -> list[Choice]:
    """The last visit first, then the fellow eye, then the rest, newest first."""
    others = sorted(others, key=lambda each: (each.acquired or date.min, each.bscans), reverse=True)
    day = scan.acquired
    with_eye = [each for each in others if scan.eye and each.eye]
    earlier = [e for e in with_eye if e.eye == scan.eye and day and e.acquired and e.acquired < day]
    fellows = sorted(
        (each for each in with_eye if each.eye != scan.eye),
        key=lambda each: abs((each.acquired - day).days) if day and each.acquired else float("inf"),
    )
    titled = [("Last visit: ", each) for each in earlier[:1]]
    titled += [("Fellow eye: ", each) for each in fellows[:1]]
    titled += [("", each) for each in others if each not in earlier[:1] + fellows[:1]]
    return [
        Choice(title + scan_label(each.eye, each.acquired, each.bscans), each.load)
        for title, each in titled
    ]


def scan_label(eye: Eye | None, day: date | None, bscans: int) -> str:
    count = "1 B-scan" if bscans == 1 else f"{bscans} B-scans"
    when = wording.date_text(day) if day else "date unknown"
    return f"{when} · {wording.eye_text(eye) if eye else 'eye unknown'} · {count}"


def visits_of_eye(editor: RecordEditor, engine: Engine, scan: Scan, job: Job) -> list[SavedScan]:
    """For a worker: this eye's other dated volumes, measured now unless this model has done so."""
    editor.settle()
    visits, model = [], engine.analyser().info.fingerprint
    for saved in editor.records.visits(scan):
        if job.cancelled():
            raise Cancelled("Measuring was cancelled.")
        if not (scan.eye and saved.eye == scan.eye and saved.acquired and saved.bscans > 1):
            continue
        if not ((figure := saved.figure(CENTRAL_UM, model)) and figure.made_by(model)):
            with suppress(CircWaveError):  # a file that has moved keeps the figures it has
                measurement = measure_as_saved(editor, engine, saved.load(), job)
                save_central(measurement, editor.records)
                saved = editor.records.find(measurement.scan) or saved
        visits.append(saved)
    return visits
