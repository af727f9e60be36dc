"""Runs the analysis of the scan on screen."""

from functools import partial

from PySide6.QtCore import QObject, Signal

from circwave.results import Analysis
from circwave_gui.base.jobs import Job, Worker
from circwave_gui.session.engine import Engine
from circwave_gui.session.state import State


class Classifier(QObject):
    finished = Signal(object)  # an Analysis of the open scan, partial if it was cancelled

    def __init__(self, state: State, engine: Engine, parent: QObject) -> None:
        super().__init__(parent)
        self._state, self._engine = state, engine
        self._worker = Worker(self, "classify")
        self.busy_changed = self._worker.busy_changed
        state.scan_changed.connect(self._worker.drop)
        engine.model_changed.connect(self._forget_other_models)

    @property
    def busy(self) -> bool:
        return self._worker.busy

    def start(self) -> None:
        """The B-scan on screen first, then the rest."""
        state, engine = self._state, self._engine
        scan, first = state.scan, state.index
        if scan is None or self.busy or (state.analysis and state.analysis.complete):
            return

        def analyse(job: Job) -> Analysis:
            return engine.pipeline().analyse(
                scan, first=first, on_results=job.report, cancelled=job.cancelled
            )

        def done(analysis: Analysis) -> None:
            if engine.info and analysis.model != engine.info:  # switched while it ran
                self.start()
                return
            state.set_analysis(scan, analysis)
            self.finished.emit(analysis)

        self._worker.submit(analyse, done, state.error.emit, partial(state.add_bscan_results, scan))
        state.set_analysis(scan, None)

    def cancel(self) -> None:
        self._worker.cancel()

    def _forget_other_models(self) -> None:
        scan, analysis = self._state.scan, self._state.analysis
        if scan and analysis and analysis.model != self._engine.info:
            self._state.set_analysis(scan, None)
            self.start()
