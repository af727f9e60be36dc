"""The record of the scan on screen, and everyone's turn at the records."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import replace
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Signal

from circwave.errors import CircWaveError
from circwave.follow_up import PatientHistory, Visit
from circwave.pipeline.result import Result
from circwave.records.calipers import Caliper
from circwave.records.history import SavedPatient
from circwave.records.review import Review
from circwave.records.saved import SavedScan, scan_key, spelling_key
from circwave.records.store import Records
from circwave.scan import Scan
from circwave_gui.base.jobs import THREAD_PREFIX, Worker
from circwave_gui.session.state import State
from circwave_gui.session.writer import Writer

T = TypeVar("T")


class OpenRecord(QObject):
    """Follows a State. The records are used in order, off the GUI thread."""

    record_changed = Signal()  # it is another scan's now
    review_changed = Signal()
    review_saved = Signal(object, object)  # a Scan, on screen or not, and its Review as stored
    calipers_changed = Signal()  # of the open scan
    patients_changed = Signal(object)  # the set of spellings' keys whose `history` is now another

    def __init__(self, state: State, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.state = state
        self.records = Records()
        self.writer = Writer(self.records)
        self.review = self._stored = Review()
        self.calipers: tuple[Caliper, ...] = ()
        self._adjustments: str | None = None
        self._summarised: Result | None = None
        self._key: str | None = None
        self._edits = 0
        self._last: list[Future[Any]] = []
        self._worker = Worker(self, "editor", keep_all=True)
        state.scan_changed.connect(self._follow_scan)
        state.result_arrived.connect(self.keep_summary)
        self._follow_scan()

    def restore(self, scan: Scan) -> Scan:
        """For worker threads: a scan just read, with what was once entered for it by hand."""
        with suppress(CircWaveError):  # `refresh` tells the user; the scan opens all the same
            if saved := self.find(scan):
                scan = scan.with_entered(**saved.entered)
                self.records.note_place(scan, saved)
            scan = self.records.with_regrouped(scan)
        scan_key(scan)  # hashes the pixels here, once, rather than on the GUI thread
        return scan

    def find(self, scan: Scan) -> SavedScan | None:
        """For worker threads: the record with all changes so far, written or not."""
        self.settle()
        return self.writer.find(scan)

    def history(self, scan: Scan | SavedScan, model: str = "") -> SavedPatient:
        """For worker threads: all of this scan's patient. `model` is the fingerprint to prefer."""
        self.settle()
        saved = self.records.history(scan, model)
        return replace(saved, history=self.writer.with_care(saved.history, saved.spellings))

    def sample_history(self, scan: Scan, history: PatientHistory) -> PatientHistory:
        """For worker threads: the sample patient's, with what was entered in this window."""
        self.settle()
        return self.writer.with_care(history, {spelling_key(scan)})

    def run(
        self,
        work: Callable[[Records], T],
        on_done: Callable[[T], object] | None = None,
        on_error: Callable[[str], object] | None = None,
    ) -> None:
        """Use the records after all earlier calls. Unlike a job, it outlives a closing window."""
        earlier, records = self._last, self.records

        def in_turn() -> T:
            wait(earlier)
            return work(records)

        pool = ThreadPoolExecutor(1, f"{THREAD_PREFIX}records")
        future = pool.submit(in_turn)
        pool.shutdown(wait=False)
        self._last = [future]
        self._worker.submit(lambda _: future.result(), on_done, on_error or self.state.error.emit)

    def settle(self) -> None:
        """For worker threads: wait until all that was asked so far is written."""
        wait(self._last)

    def refresh(self) -> None:
        """Write what was refused before, and read again: another window may have written."""
        if self.writer.refused:
            self.run(lambda _: self.writer.write(), self._tell_saved)
        if scan := self.state.scan:
            self._read(scan)

    def keep_summary(self, result: Result) -> None:
        """Of any scan. That of the open one is kept without asking."""
        if not (result.measurement and result.analysis.complete and result.scan.source):
            return
        scan, self._summarised = result.scan, result

        def keep(records: Records) -> None:
            latest = self._summarised
            if latest is result or not (latest and latest.scan is scan):  # a drag makes many
                records.set_summary(scan, Visit.of(result, scan_key(scan)))

        self.run(keep, lambda _: self.patients_changed.emit({spelling_key(scan)}), self._tell_once)

    def _tell_once(self, sentence: str) -> None:
        if not self.writer.refused:  # or more has been said already
            self.state.error.emit(sentence)

    def _tell_saved(self, _: None) -> None:
        self.state.message.emit("All your comments and corrections are saved now.")

    def _read(self, scan: Scan) -> None:
        self._edits += 1
        edit, key = self._edits, scan_key(scan)

        def adopt(saved: SavedScan | None) -> None:
            stored = saved.review if saved else Review()
            self.review_saved.emit(scan, stored)
            if key == self._key:
                self._stored = stored
            if edit == self._edits and key == self._key:
                self._adjustments = saved.adjustments if saved else None
                self._show(stored)
                self._show_calipers(saved.calipers if saved else ())

        def fail(sentence: str) -> None:
            self._tell_once(sentence)
            if edit == self._edits and key == self._key:
                typed = self.review.comment or self.writer.review(scan, Review()).comment
                self._show(replace(self._stored, comment=typed))

        self.run(lambda _: self.writer.find(scan), adopt, fail)

    def _follow_scan(self) -> None:
        scan = self.state.scan
        key = scan_key(scan) if scan else None
        if key != self._key:
            self._key, self._stored, self._adjustments = key, Review(), None
            self._show(self._stored)
            self._show_calipers(())
            self.record_changed.emit()
        self.refresh()

    def _show(self, review: Review) -> None:
        if review != self.review:
            self.review = review
            self.review_changed.emit()

    def _show_calipers(self, calipers: tuple[Caliper, ...]) -> None:
        if calipers != self.calipers:
            self.calipers = calipers
            self.calipers_changed.emit()
