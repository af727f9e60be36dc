"""The worklist's two background jobs: listing what was dropped, and grading it. No widgets."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path
from time import monotonic

from circwave.errors import Cancelled, CircWaveError
from circwave.export.fields import eye_fields
from circwave.measurement import Adjustments
from circwave.pipeline.result import Summary, summarise
from circwave.readers import find_series
from circwave.readers.search import Grouping
from circwave.records import worklist as stored
from circwave.records.review import Review
from circwave.records.store import Records
from circwave.records.worklist import Fields, StoredResult
from circwave.scan import Scan
from circwave_gui.base.jobs import Job
from circwave_gui.session.engine import Engine
from circwave_gui.session.record_editor import RecordEditor
from circwave_gui.worklist.rows import Row, model_key

_TURN_S = 0.4  # results reach the window in turns, as each costs it a sort
_MOST_ROWS_A_TURN = 1000
_SINGLES_A_BATCH = 8


@dataclass(frozen=True, eq=False)
class Outcome:
    row: Row
    result: StoredResult | None = None
    review: Review | None = None
    error: str | None = None


def list_rows(
    job: Job,
    records: Records,
    paths: Sequence[Path],
    grouping: Grouping,
    dismissed: Collection[str] = (),
) -> list[Row]:
    """Reports new rows in turns, never one alone before the end, and returns the last turn."""
    rows: list[Row] = []
    due = 0.0
    for path in paths:
        for series in find_series(path, grouping=grouping):
            if job.cancelled():
                raise Cancelled("The listing was cancelled.")
            if len(rows) > 1 and (monotonic() > due or len(rows) >= _MOST_ROWS_A_TURN):
                job.report(_recalled(records, rows))
                rows, due = [], monotonic() + _TURN_S
            row = Row.of(series, path)
            if row.stamp not in dismissed:
                rows.append(row)
    return _recalled(records, rows)


def _recalled(records: Records, rows: list[Row]) -> list[Row]:
    with suppress(CircWaveError):  # the editor tells the user; the scans are listed all the same
        known = stored.recall(records, (row.stamp for row in rows))
        for row in rows:
            if row.stamp in known:
                saved, results = known[row.stamp]
                row.key, row.eye, row.review = saved.key, saved.eye, saved.review
                row.results = dict(results)
    return rows


def grade_rows(
    job: Job, editor: RecordEditor, engine: Engine, rows: Sequence[Row]
) -> list[Outcome]:
    """As many of `rows` as fit in one turn."""
    outcomes: list[Outcome] = []
    end = monotonic() + _TURN_S
    with suppress(Cancelled):
        while rows and not job.cancelled() and (not outcomes or monotonic() < end):
            count = max(1, len(list(takewhile(_is_single, rows[:_SINGLES_A_BATCH]))))
            outcomes += _graded_or_failed(job, editor, engine, rows[:count])
            rows = rows[count:]
    return outcomes


def row_fields(scan: Scan, summary: Summary) -> Fields:
    return eye_fields(summary) | {
        "shape": list(scan.pixels.shape),
        "struck_out": list(summary.struck_out),
        "partly_struck_out": [name for name in summary.struck if name in summary.findings],
    }


def _adjustments(editor: RecordEditor, scan: Scan) -> Adjustments | None:
    with suppress(CircWaveError):  # the measurer tells of it when the scan is opened
        if (saved := editor.find(scan)) and saved.adjustments:
            return Adjustments.from_json(saved.adjustments)
    return None


def _is_single(row: Row) -> bool:
    return len(row.series.header) == 1


def _graded_or_failed(
    job: Job, editor: RecordEditor, engine: Engine, rows: Sequence[Row]
) -> list[Outcome]:
    try:
        return _graded(job, editor, engine, rows)
    except Cancelled:
        raise
    except Exception as error:  # one odd file must not end the morning's work
        if len(rows) > 1:
            return [one for row in rows for one in _graded_or_failed(job, editor, engine, [row])]
        unexpected = f"{rows[0].series.source}: its analysis failed ({type(error).__name__})."
        expected = isinstance(error, CircWaveError)
        return [Outcome(rows[0], error=str(error) if expected else unexpected)]


def _graded(job: Job, editor: RecordEditor, engine: Engine, rows: Sequence[Row]) -> list[Outcome]:
    scans = [editor.restore(row.series.load()) for row in rows]
    model = model_key(engine.analyser().info)
    known: dict[Scan, tuple[Review, Fields | None]] = {}
    with suppress(CircWaveError):  # a file may only have moved
        known = stored.recognise(editor.records, scans, model)
    results = {scan: fields for scan, (_, fields) in known.items() if fields}
    new = [scan for scan in scans if scan not in results]
    if len(new) == 1:
        analyses = [engine.analyses.of(new[0], cancelled=job.cancelled)]
    else:
        analyses = engine.analyses.of_all(new)
    if not all(analysis.complete and model_key(analysis.model) == model for analysis in analyses):
        raise Cancelled("The analysis was cancelled.")
    for scan, analysis in zip(new, analyses, strict=True):
        adjustments = _adjustments(editor, scan) if scan in known else None
        results[scan] = row_fields(scan, summarise(scan, analysis, adjustments, job.cancelled))
    reviews = {scan: review for scan, (review, _) in known.items()}
    return [
        Outcome(row, StoredResult(row.stamp, scan, model, results[scan]), reviews.get(scan))
        for row, scan in zip(rows, scans, strict=True)
    ]
