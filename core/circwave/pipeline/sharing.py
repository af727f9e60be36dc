"""One run of the network for each scan and model, whoever asks. For worker threads."""

import threading
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from circwave.results import Analysis, BScanResult, ModelInfo
from circwave.scan import Scan

if TYPE_CHECKING:
    from circwave.analysis import Analyser

THREAD_PREFIX = "circwave-job-"  # of the threads that the program waits for before it ends
MOST_BYTES = 2**28  # of masks and heat maps: about a morning's volumes
_BYTES_A_BSCAN = 11_000  # beside those: its lines
_POLL_S = 0.02  # how soon a cancelling is noticed

OnResults = Callable[[Sequence[BScanResult]], None]


@dataclass(eq=False)
class _UnderWay:
    results: list[BScanResult] = field(default_factory=list)  # grows as they arrive
    ended: threading.Event = field(default_factory=threading.Event)
    outcome: Analysis | Exception | None = None
    waiting: int = 0  # callers; the analysis stops when the last one leaves


class SharedAnalyses:
    """Keeps the latest complete analyses, and lets a caller join one that is under way."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._under_way: dict[Hashable, _UnderWay] = {}
        self._kept: dict[Hashable, tuple[Analysis, int]] = {}  # with its bytes; oldest first
        self._bytes = 0

    def join(
        self,
        analyser: "Analyser",
        scan: Scan,
        first: int | None,
        on_results: OnResults | None,
        cancelled: Callable[[], bool],
    ) -> Analysis:
        """As `Analyser.analyse`. A caller that cancels stops no other caller's analysis."""
        key = _key(analyser.info, scan)
        with self._lock:
            if key in self._kept:
                self._kept[key] = self._kept.pop(key)
                return self._kept[key][0]
            run = self._under_way.setdefault(key, _UnderWay())
            run.waiting += 1
            if run.waiting == 1:
                work = (analyser, scan, first, run)
                threading.Thread(target=self._run, args=work, name=f"{THREAD_PREFIX}net").start()
        told = 0
        try:
            while not (cancelled() or run.ended.wait(_POLL_S)):
                if on_results and (fresh := run.results[told:]):
                    told += len(fresh)
                    on_results(fresh)
        finally:
            with self._lock:
                run.waiting -= 1
                if not run.waiting:
                    del self._under_way[key]
        if isinstance(run.outcome, Exception):
            raise run.outcome
        return run.outcome or _so_far(scan, run, analyser.info)

    def bscans(self, model: ModelInfo, scan: Scan) -> dict[int, BScanResult]:
        """Those that are graded so far, by index."""
        key = _key(model, scan)
        with self._lock:
            kept, run = self._kept.get(key), self._under_way.get(key)
        graded = kept[0].bscans if kept else run.results[:] if run else ()
        return {result.index: result for result in graded if result}

    def keep(self, scan: Scan, analysis: Analysis) -> Analysis:
        """Returns the one that callers get, which may have been kept before."""
        key = _key(analysis.model, scan)
        size = sum(_size(result) for result in analysis.bscans if result)
        with self._lock:
            if key not in self._kept:
                self._kept[key] = analysis, size
                self._bytes += size
            kept = self._kept[key][0]
            while self._bytes > MOST_BYTES and len(self._kept) > 1:
                self._bytes -= self._kept.pop(next(iter(self._kept)))[1]
        return kept

    def _run(self, analyser: "Analyser", scan: Scan, first: int | None, run: _UnderWay) -> None:
        try:
            analysis = analyser.analyse(
                scan, first=first, on_results=run.results.extend, cancelled=lambda: not run.waiting
            )
            run.outcome = self.keep(scan, analysis) if analysis.complete else analysis
        except Exception as error:
            run.outcome = error
        finally:
            run.ended.set()


def _key(model: ModelInfo, scan: Scan) -> Hashable:
    facts = scan.spacing, scan.pattern, scan.missing, scan.other_site
    return scan.fingerprint, facts, model


def _size(result: BScanResult) -> int:
    heat = result.evidence.flattened.values() if result.evidence else ()
    outlined = result.mask.box.nbytes if result.mask else 0
    return _BYTES_A_BSCAN + outlined + sum(each.nbytes for each in heat)


def _so_far(scan: Scan, run: _UnderWay, model: ModelInfo) -> Analysis:
    from circwave.analysis.eye_verdict import judge_eye

    done = {result.index: result for result in run.results[:]}
    return judge_eye(scan, [done.get(index) for index in range(len(scan))], model)
