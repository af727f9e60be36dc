"""The one way from a scan to its result. Every call may wait: use a worker thread."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from circwave.errors import Cancelled
from circwave.measurement import Adjustments
from circwave.pipeline.result import Result, has_area, result_of
from circwave.pipeline.sharing import OnResults, SharedAnalyses
from circwave.results import Analysis, BScanResult, Explanation, ModelInfo
from circwave.scan import Scan

if TYPE_CHECKING:
    from circwave.analysis import Analyser
    from circwave.records.saved import SavedScan


def _never() -> bool:
    return False


class Pipeline:
    """With `shared`, callers that ask for the same scan share one run of the network."""

    def __init__(self, analyser: "Analyser", shared: SharedAnalyses | None = None) -> None:
        self.analyser, self._shared = analyser, shared

    @classmethod
    def load(cls, model: str | Path | None = None, device: str = "auto") -> "Pipeline":
        """For a caller that asks for each scan once, so nothing is kept."""
        from circwave.analysis import Analyser

        return cls(Analyser(model, device))

    @property
    def model(self) -> ModelInfo:
        return self.analyser.info

    def run(
        self,
        scan: Scan,
        adjustments: Adjustments | None = None,
        *,
        always_trace: bool = False,
        earlier: Result | None = None,
        first: int | None = None,
        on_results: OnResults | None = None,
        cancelled: Callable[[], bool] = _never,
    ) -> Result:
        """The whole result, or `Cancelled`. An `earlier` one of this scan lends its tracing."""
        if earlier and earlier.scan is scan and earlier.model == self.model:
            traced = earlier.measurement
            if traced and earlier.analysis.complete and not cancelled():
                return Result.measured(traced.adjusted(adjustments or Adjustments()))
        tracer = None
        if always_trace or has_area(scan):
            from circwave.measurement.volume import Tracer

            tracer = Tracer(scan, cancelled)

        def on_graded(results: Sequence[BScanResult]) -> None:
            if on_results:
                on_results(results)
            if tracer:
                tracer.add(results)

        analysis = self.analyse(scan, first=first, on_results=on_graded, cancelled=cancelled)
        _stop_if(cancelled() or not analysis.complete)
        return result_of(scan, analysis, adjustments, always_trace=always_trace, tracer=tracer)

    def run_all(
        self,
        scans: Sequence[Scan],
        adjustments: Mapping[Scan, Adjustments | None] | None = None,
        *,
        always_trace: bool = False,
        cancelled: Callable[[], bool] = _never,
    ) -> Iterator[Result | Exception]:
        """For each scan in turn its result, or the error that stopped that scan alone."""
        together = self._together([scan for scan in scans if not has_area(scan)])
        for scan in scans:
            try:
                own = adjustments.get(scan) if adjustments else None
                if scan in together:
                    _stop_if(cancelled())
                    yield result_of(scan, together[scan], own, always_trace=always_trace)
                else:
                    yield self.run(scan, own, always_trace=always_trace, cancelled=cancelled)
            except Cancelled:
                raise
            except Exception as error:
                yield error

    def analyse(
        self,
        scan: Scan,
        *,
        first: int | None = None,
        on_results: OnResults | None = None,
        cancelled: Callable[[], bool] = _never,
    ) -> Analysis:
        """The verdicts alone, B-scan `first` before the rest. Cancelling keeps what is done."""
        if self._shared:
            return self._shared.join(self.analyser, scan, first, on_results, cancelled)
        return self.analyser.analyse(scan, first=first, on_results=on_results, cancelled=cancelled)

    def explain(self, scan: Scan, index: int) -> Explanation:
        """The stages and sub-bands of one B-scan, from the retina as its analysis found it."""
        graded = self._shared.bscans(self.model, scan).get(index) if self._shared else None
        return self.analyser.explain(scan, index, graded)

    def _together(self, scans: Sequence[Scan]) -> dict[Scan, Analysis]:
        """Small scans share batches. If that fails each is tried alone, to find the culprit."""
        shared = self._shared
        new = [scan for scan in scans if not (shared and shared.bscans(self.model, scan))]
        analyses: dict[Scan, Analysis] = {}
        if len(new) > 1:
            with suppress(Exception):
                analyses = dict(zip(new, self.analyser.analyse_all(new), strict=True))
        return {scan: shared.keep(scan, one) if shared else one for scan, one in analyses.items()}


def saved_adjustments(saved: "SavedScan | None") -> Adjustments | None:
    """The doctor's corrections in a record. Damaged ones raise `CircWaveError`."""
    return Adjustments.from_json(saved.adjustments) if saved and saved.adjustments else None


def _stop_if(cancelled: bool) -> None:
    if cancelled:
        raise Cancelled("The analysis was cancelled.")
