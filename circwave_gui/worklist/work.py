"""The worklist's two background jobs: listing what was dropped, and grading it. No widgets."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING

from circwave.errors import Cancelled, CircWaveError
from circwave.readers import find_series
from circwave.readers.search import Grouping
from circwave.results import Analysis
from circwave.scan import Scan
from circwave_gui.export.fields import analysis_fields
from circwave_gui.records.chart import Chart
from circwave_gui.records.review import Review
from circwave_gui.records.store import Records
from circwave_gui.window.jobs import Job
from circwave_gui.worklist import memory
from circwave_gui.worklist.memory import Finding
from circwave_gui.worklist.rows import Fields, Row, model_key

if TYPE_CHECKING:
    from circwave.analysis import Analyser

_TURN_S = 0.4  # results reach the window in turns, as each costs it a sort
_MOST_ROWS_A_TURN = 1000


@dataclass(frozen=True, eq=False)
class Outcome:
    row: Row
    finding: Finding | None = None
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
    with suppress(CircWaveError):  # the chart tells the user; the scans are listed all the same
        memory.recall(records, rows)
    return rows


def grade_rows(job: Job, chart: Chart, analyser: "Analyser", rows: Sequence[Row]) -> list[Outcome]:
    """As many of `rows` as fit in one turn."""
    outcomes, end = [], monotonic() + _TURN_S
    for row in rows:
        try:
            outcomes.append(_grade(job, chart, analyser, row))
        except Cancelled:
            break
        except CircWaveError as error:
            outcomes.append(Outcome(row, error=str(error)))
        except Exception as error:  # one odd file must not end the morning's work
            fault = f"{row.series.source}: its analysis failed ({type(error).__name__})."
            outcomes.append(Outcome(row, error=fault))
        if job.cancelled() or monotonic() > end:
            break
    return outcomes


def summary(scan: Scan, analysis: Analysis) -> Fields:
    fields = analysis_fields(analysis) | {"shape": list(scan.pixels.shape)}
    del fields["bscans"]
    return fields


def _grade(job: Job, chart: Chart, analyser: "Analyser", row: Row) -> Outcome:
    scan, model = chart.restore(row.series.load()), model_key(analyser.info)
    saved = fields = None
    with suppress(CircWaveError):
        if saved := chart.records.find(scan):  # the file may only have moved
            fields = memory.stored_result(chart.records, saved.key, model)
    if fields is None:
        analysis = analyser.analyse(scan, heatmaps=False, cancelled=job.cancelled)
        if not analysis.complete:
            raise Cancelled("The analysis was cancelled.")
        fields = summary(scan, analysis)
    return Outcome(row, Finding(row.stamp, scan, model, fields), saved.review if saved else None)
