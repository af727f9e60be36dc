"""A scan that a report is wanted for, on screen or still on disk."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from circwave.errors import Cancelled
from circwave.results import Analysis
from circwave.scan import Patient, Scan
from circwave_gui.base.jobs import Job
from circwave_gui.report.content import Report, compose
from circwave_gui.session.engine import Engine
from circwave_gui.session.record_editor import RecordEditor

if TYPE_CHECKING:
    from circwave.measurement import Measurement
    from circwave.readers import Series


@dataclass(frozen=True, eq=False)
class Subject:
    scan: Scan  # only a header while `series` is set
    series: "Series | None" = None
    analysis: Analysis | None = None
    measurement: "Measurement | None" = None
    confirmed: Patient | None = None  # by the user, for an archive

    @classmethod
    def on_disk(cls, series: "Series") -> "Subject":
        return cls(replace(series.header, source=series.source, series=series.index), series)

    @property
    def needs_confirming(self) -> bool:
        """Only a DICOM file is known to name its patient as the archive does."""
        return not (self.scan.dicom and self.scan.patient.id)

    def graded(self, editor: RecordEditor, engine: Engine, job: Job) -> "Subject":
        """In a worker: read, analysed to the end by the current model, and measured."""
        from circwave.measurement import measure

        scan = editor.restore(self.series.load()) if self.series else self.scan
        analysis, measurement = self.analysis, self.measurement
        if not (analysis and analysis.complete and analysis.model == engine.analyser().info):
            analysis, measurement = engine.analyses.of(scan, cancelled=job.cancelled), None
        measurement = measurement or measure(scan, analysis=analysis, cancelled=job.cancelled)
        if job.cancelled():
            raise Cancelled("The report was cancelled.")
        return Subject(scan, None, analysis, measurement, self.confirmed)

    def report(self, editor: RecordEditor, *, anonymise: bool) -> Report:
        """In a worker, once `graded`."""
        assert self.analysis is not None
        scan, saved = self.scan, editor.find(self.scan)
        if self.confirmed:
            scan = replace(scan, patient=self.confirmed, dicom=None)
        return compose(scan, self.analysis, saved, self.measurement, anonymise=anonymise)
