"""The engine's front door."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import chain, islice, takewhile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from circwave.analysis import screening
from circwave.analysis.bscan_verdict import completed, judge_bscan, settled
from circwave.analysis.explanation import explain
from circwave.analysis.eye_verdict import judge_eye
from circwave.analysis.inspection import Place, inspect, locate
from circwave.analysis.parallel import analysis_workers, even_batches
from circwave.analysis.runner import Runner
from circwave.devices import choose_device, device_name
from circwave.foreground import give_way
from circwave.model.storage import load_model
from circwave.preprocessing.geometry import Geometry
from circwave.preprocessing.pipeline import cut_window
from circwave.preprocessing.retina import Retina, RetinaLines
from circwave.results import UNGRADABLE, Analysis, BScanResult, Explanation
from circwave.scan import Scan

BATCH = 16  # B-scans for one thread; a call of the model costs as much as one or two more


class Analyser:
    """Grades scans with one model. Several threads may share it."""

    def __init__(self, model: str | Path | None = None, device: str = "auto") -> None:
        chosen = choose_device(device)
        self.model, self.info = load_model(model)
        self._runner = Runner(self.model, chosen)
        # Only the shipped model is known to refuse junk and to outline, so it helps any other.
        shipped, shipped_info = (self.model, self.info) if model is None else load_model()
        self._screen = None if shipped_info == self.info else Runner(shipped, chosen)

    @property
    def device_name(self) -> str:
        return device_name(self._runner.device)

    def analyse(
        self,
        scan: Scan,
        *,
        first: int | None = None,
        heatmaps: bool = True,
        on_results: Callable[[Sequence[BScanResult]], None] | None = None,
        cancelled: Callable[[], bool] | None = None,
    ) -> Analysis:
        """Grade B-scan `first` alone, then the rest in batches. Cancelling keeps what is done."""
        results: list[BScanResult | None] = [None] * len(scan)
        for graded in self._graded(scan, first, heatmaps, cancelled or (lambda: False)):
            for result in graded:
                results[result.index] = result
            if on_results:
                on_results(graded)
        return judge_eye(scan, results, self.info)

    def analyse_all(self, scans: Sequence[Scan], *, heatmaps: bool = True) -> list[Analysis]:
        """As `analyse` on each, but small scans share batches."""
        places = [(scan, index) for scan in scans for index in range(len(scan))]
        # A worker's scans are already its share, and the other workers have theirs.
        workers = analysis_workers()
        batches = even_batches(places, BATCH, 1 if workers.on_own_thread() else workers.count)
        results = chain.from_iterable(workers.map(partial(self._grade, heatmaps=heatmaps), batches))
        return [judge_eye(scan, list(islice(results, len(scan))), self.info) for scan in scans]

    def explain(self, scan: Scan, index: int, graded: BScanResult | None = None) -> Explanation:
        """With this model's `graded` result for the B-scan, the retina is not looked for again."""
        give_way()
        extractor, pixels = self.model.extractor, scan.pixels[index]
        if graded is None:
            (graded,) = self._grade([(scan, index)], heatmaps=False)
        lines, method = graded.relocated or graded.retina, extractor.design.preprocessing
        window = cut_window(lines.on(pixels), scan.spacing.axial, method) if lines else None
        return explain(pixels, window, extractor)

    def grade_window(self, image: NDArray[np.uint8], geometry: Geometry) -> BScanResult:
        """Grade an already preprocessed image, such as one rebuilt from sub-bands. Not screened."""
        (prediction,) = self._runner.read(image[None])
        return settled(judge_bscan(0, prediction._replace(faults=None), self.model, geometry))

    def _graded(
        self, scan: Scan, first: int | None, heatmaps: bool, cancelled: Callable[[], bool]
    ) -> Iterator[list[BScanResult]]:
        grade = partial(self._grade, heatmaps=heatmaps)
        first = 0 if first is None and len(scan) == 1 else first
        if first is not None and not cancelled():  # it does not wait for the workers
            yield grade([(scan, first)])
        if rest := [(scan, index) for index in range(len(scan)) if index != first]:
            workers = analysis_workers()
            batches = even_batches(rest, BATCH, workers.count)
            yield from workers.map(grade, takewhile(lambda _: not cancelled(), batches))

    def _grade(self, places: Sequence[Place], heatmaps: bool) -> list[BScanResult]:
        retinas = locate(places)
        results = _judged(places, retinas, self._runner, screens=not self._screen)
        if self._screen:
            pairs = zip(results, _judged(places, retinas, self._screen, screens=True), strict=True)
            results = [
                replace(completed(own, shipped, self.model), relocated=own.relocated)
                for own, shipped in pairs
            ]
        return [r if heatmaps else replace(r, evidence=None) for r in map(settled, results)]


@cache
def shipped_analyser() -> Analyser:
    return Analyser()


def _judged(
    places: Sequence[Place], retinas: Sequence[Retina | None], runner: Runner, screens: bool
) -> list[BScanResult]:
    results = []
    inspections = inspect(places, runner, retinas)
    for (_, index), retina, seen in zip(places, retinas, inspections, strict=True):
        give_way()
        found = RetinaLines.of(retina) if retina else None
        if isinstance(seen, str):
            results.append(BScanResult(index, UNGRADABLE, seen, retina=found))
            continue
        prediction = seen.prediction if screens else seen.prediction._replace(faults=None)
        grainy = screens and seen.window.grain > screening.GRAINY
        result = judge_bscan(index, prediction, runner.model, seen.window.geometry, grainy)
        moved = None if seen.window.retina is retina else RetinaLines.of(seen.window.retina)
        results.append(replace(result, retina=found, relocated=moved))
    return results
