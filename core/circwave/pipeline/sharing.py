"""One run of the network for each scan and model, whoever asks. For worker threads."""

import threading
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from circwave.results import Analysis, BScanResult
from circwave.scan import Scan

if TYPE_CHECKING:
    from circwave.analysis import Analyser

THREAD_PREFIX = "circwave-job-"  # of the threads that the program waits for before it ends
MOST_BYTES = 2**28  # of masks and heat maps: about a morning's volumes
_BYTES_A_BSCAN = 8000  # beside those
_POLL_S = 0.02  # how soon a cancelling is noticed


@dataclass(eq=False)
class _Run:
    results: list[BScanResult] = field(default_factory=list)  # grows as they arrive
    ended: threading.Event = field(default_factory=threading.Event)
    outcome: Analysis | Exception | None = None
    waiting: int = 0  # callers; the run stops when the last one leaves


class Analyses:
    """Keeps the latest complete analyses, and lets a caller join one that is under way."""

    def __init__(self, analyser: Callable[[], "Analyser"]) -> None:
        self._analyser = analyser
        self._lock = threading.Lock()
        self._runs: dict[Hashable, _Run] = {}
        self._kept: dict[Hashable, tuple[Analysis, int]] = {}  # with its bytes; oldest first
        self._bytes = 0

    def of(
        self,
        scan: Scan,
        *,
        first: int | None = None,
        on_results: Callable[[Sequence[BScanResult]], None] | None = None,
        cancelled: Callable[[], bool] = lambda: False,
    ) -> Analysis:
        """As `Analyser.analyse`: a caller that cancels gets what is done so far."""
        analyser = self._analyser()
        key = _key(scan, analyser)
        with self._lock:
            if key in self._kept:
                self._kept[key] = self._kept.pop(key)
                return self._kept[key][0]
            run = self._runs.setdefault(key, _Run())
            run.waiting += 1
            if run.waiting == 1:
                work = (analyser, scan, first, key, run)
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
                    del self._runs[key]
        if isinstance(run.outcome, Exception):
            raise run.outcome
        return run.outcome or _so_far(scan, run, analyser)

    def of_all(self, scans: Sequence[Scan]) -> list[Analysis]:
        """Small scans, which share batches."""
        analyser = self._analyser()
        keys = {scan: _key(scan, analyser) for scan in scans}
        with self._lock:
            new = [s for s, key in keys.items() if key not in self._kept and key not in self._runs]
        for scan, analysis in zip(new, analyser.analyse_all(new), strict=True):
            self._keep(keys[scan], analysis)
        return [self.of(scan) for scan in scans]

    def _run(
        self, analyser: "Analyser", scan: Scan, first: int | None, key: Hashable, run: _Run
    ) -> None:
        try:
            analysis = analyser.analyse(
                scan, first=first, on_results=run.results.extend, cancelled=lambda: not run.waiting
            )
            run.outcome = self._keep(key, analysis) if analysis.complete else analysis
        except Exception as error:
            run.outcome = error
        finally:
            run.ended.set()

    def _keep(self, key: Hashable, analysis: Analysis) -> Analysis:
        size = sum(_size(result) for result in analysis.bscans if result)
        with self._lock:
            if key not in self._kept:
                self._kept[key] = analysis, size
                self._bytes += size
            kept = self._kept[key][0]
            while self._bytes > MOST_BYTES and len(self._kept) > 1:
                self._bytes -= self._kept.pop(next(iter(self._kept)))[1]
        return kept


def _key(scan: Scan, analyser: "Analyser") -> Hashable:
    facts = scan.spacing, scan.pattern, scan.missing, scan.other_site
    return scan.fingerprint, facts, analyser.info


def _size(result: BScanResult) -> int:
    heat = result.evidence.flattened.values() if result.evidence else ()
    outlined = result.mask.box.nbytes if result.mask else 0
    return _BYTES_A_BSCAN + outlined + sum(each.nbytes for each in heat)


def _so_far(scan: Scan, run: _Run, analyser: "Analyser") -> Analysis:
    from circwave.analysis.eye_verdict import judge_eye

    done = {result.index: result for result in run.results[:]}
    return judge_eye(scan, [done.get(index) for index in range(len(scan))], analyser.info)
