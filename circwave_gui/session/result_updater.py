"""Keeps the state's Summary in step with the analysis and the doctor's adjustments."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject

from circwave.pipeline.result import Summary, summary_of, unmeasured_summary
from circwave_gui.base.jobs import Job, Worker
from circwave_gui.session.measurer import Measurer


class Summariser(QObject):
    def __init__(self, measurer: Measurer) -> None:
        super().__init__(measurer)
        self._measurer, self._state = measurer, measurer.state
        self._worker = Worker(self, "summarise")
        self._subject: object = None
        measurer.changed.connect(self._follow)
        self._state.results_changed.connect(self._follow)

    def _follow(self) -> None:
        state, measurement = self._state, self._measurer.measurement
        scan, analysis = state.scan, state.analysis or (measurement and measurement.analysis)
        soon_measured = analysis and analysis.complete and self._measurer.busy
        if not (scan and analysis) or soon_measured:
            self._subject = None
            self._worker.drop()
        elif (subject := (scan, analysis, measurement)) != self._subject:
            self._subject = subject

            def work(_: Job) -> Summary:
                if measurement is None:
                    return unmeasured_summary(scan, analysis)
                same = measurement.analysis is analysis
                return summary_of(measurement if same else replace(measurement, analysis=analysis))

            self._worker.submit(work, partial(state.set_summary, scan), state.error.emit)
