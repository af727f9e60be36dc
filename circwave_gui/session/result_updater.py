"""Keeps the state's Result in step with the analysis and the doctor's adjustments."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject

from circwave.pipeline.result import Result
from circwave_gui.base.jobs import Job, Worker
from circwave_gui.session.measurer import Measurer


class ResultUpdater(QObject):
    def __init__(self, measurer: Measurer) -> None:
        super().__init__(measurer)
        self._measurer, self._state = measurer, measurer.state
        self._worker = Worker(self, "result")
        self._subject: object = None
        measurer.changed.connect(self._follow)
        self._state.bscan_results_changed.connect(self._follow)

    def _follow(self) -> None:
        state, measurement = self._state, self._measurer.measurement
        scan, analysis = state.scan, state.analysis or (measurement and measurement.analysis)
        soon_measured = analysis and analysis.complete and self._measurer.busy
        if not (scan and analysis) or soon_measured:
            self._subject = None
            self._worker.drop()
        elif (subject := (scan, analysis, measurement)) != self._subject:
            self._subject = subject

            def work(_: Job) -> Result:
                if measurement is None:
                    return Result.unmeasured(scan, analysis)
                same = measurement.analysis is analysis
                return Result.measured(
                    measurement if same else replace(measurement, analysis=analysis)
                )

            self._worker.submit(work, partial(state.set_result, scan), state.error.emit)
