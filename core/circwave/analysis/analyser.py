"""The engine's front door."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, islice, takewhile
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from circwave.analysis import screening
from circwave.analysis.bscan_verdict import judge_bscan
from circwave.analysis.explanation import explain
from circwave.analysis.eye_verdict import judge_eye
from circwave.analysis.lanes import in_lanes
from circwave.analysis.runner import Reading, Runner
from circwave.devices import choose_device, device_name
from circwave.model.storage import load_model
from circwave.preprocessing.geometry import Geometry
from circwave.preprocessing.pipeline import Method, Preprocessed, preprocess
from circwave.results import UNGRADABLE, Analysis, BScanResult, Explanation
from circwave.scan import Pattern, Scan

Place = tuple[Scan, int]  # one B-scan


class Analyser:
    """Grades scans with one model. Several threads may share it."""

    def __init__(self, model: str | Path | None = None, device: str = "auto") -> None:
        chosen = choose_device(device)
        self.model, self.info = load_model(model)
        self._runner = Runner(self.model, chosen)
        # Only the shipped model is known to refuse junk, so it screens for every other model.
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
        rest = [(scan, index) for index in range(len(scan)) if index != first]
        alone = [] if first is None else [(scan, first)]
        results: list[BScanResult | None] = [None] * len(scan)
        for places in (alone, rest):
            for graded in self._graded(places, heatmaps, cancelled):
                for result in graded:
                    results[result.index] = result
                if on_results:
                    on_results(graded)
        return judge_eye(scan, results, self.info)

    def analyse_all(self, scans: Sequence[Scan], *, heatmaps: bool = True) -> list[Analysis]:
        """As `analyse` on each, but small scans share batches."""
        places = [(scan, index) for scan in scans for index in range(len(scan))]
        results = chain.from_iterable(self._graded(places, heatmaps))
        return [judge_eye(scan, list(islice(results, len(scan))), self.info) for scan in scans]

    def explain(self, scan: Scan, index: int) -> Explanation:
        return explain(scan.pixels[index], scan.spacing.axial, self.model.extractor)

    def grade_window(self, image: NDArray[Any], geometry: Geometry) -> BScanResult:
        """Grade an already preprocessed image, such as one rebuilt from sub-bands. Not screened."""
        (reading,) = self._runner.read(image[None])
        return judge_bscan(0, reading._replace(faults=None), self.model, geometry)

    def _graded(
        self, places: Sequence[Place], heatmaps: bool, cancelled: Callable[[], bool] | None = None
    ) -> Iterator[list[BScanResult]]:
        size = self._runner.batch_size
        batches = (places[start : start + size] for start in range(0, len(places), size))
        wanted = takewhile(lambda _: not (cancelled and cancelled()), batches)
        spread = map if len(places) == 1 else in_lanes  # one B-scan does not wait for a lane
        return spread(partial(self._grade, heatmaps=heatmaps), wanted)

    def _grade(self, places: Sequence[Place], heatmaps: bool) -> list[BScanResult]:
        read = self._read(places, self.model.extractor.design.preprocessing, self._runner)
        screened = self._read(places, "adaptive", self._screen) if self._screen else read
        results = []
        for (_, index), own, screen in zip(places, read, screened, strict=True):
            if isinstance(own, str) or isinstance(screen, str):
                reason = next(part for part in (screen, own) if isinstance(part, str))
                results.append(BScanResult(index, UNGRADABLE, reason))
                continue
            reading, geometry = own
            result = judge_bscan(
                index, reading._replace(faults=screen[0].faults), self.model, geometry
            )
            results.append(result if heatmaps else replace(result, evidence=None))
        return results

    def _read(
        self, places: Sequence[Place], method: Method, runner: Runner
    ) -> list[tuple[Reading, Geometry] | str]:
        """For each B-scan the model's reading, or why it was not asked."""
        windows = [_window(place, method) for place in places]
        images = [window.image for window in windows if not isinstance(window, str)]
        readings = iter(runner.read(np.stack(images)) if images else ())
        return [w if isinstance(w, str) else _placed(next(readings), w) for w in windows]


def _placed(reading: Reading, window: Preprocessed) -> tuple[Reading, Geometry]:
    if reading.faults is not None:
        reading = reading._replace(faults=screening.with_closure(reading.faults, window.retina))
    return reading, window.geometry


def _window(place: Place, method: Method) -> Preprocessed | str:
    scan, index = place
    if scan.pattern == Pattern.CIRCLE:
        return screening.CIRCLE
    if scan.other_site:
        return screening.OTHER_SITE.format(scan.other_site)
    done = preprocess(scan.pixels[index], scan.spacing.axial, method)
    if done is None:
        return screening.BLANK
    fault = screening.plain_fault(done) if method == "adaptive" else None
    return fault or done
