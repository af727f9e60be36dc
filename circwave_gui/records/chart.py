"""The record of the scan on screen, for widgets."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import replace
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Signal

from circwave.errors import CircWaveError
from circwave.scan import Scan
from circwave_gui.records.review import Review
from circwave_gui.records.saved import SavedScan, patient_key, scan_key
from circwave_gui.records.store import Records
from circwave_gui.window.jobs import THREAD_PREFIX, Worker
from circwave_gui.window.state import State

T = TypeVar("T")


class Chart(QObject):
    """Follows a State. Changes show at once and are written in order, off the GUI thread."""

    review_changed = Signal()
    review_saved = Signal(object, object)  # a Scan, on screen or not, and its Review as stored
    patients_removed = Signal(object)  # the list of their SavedScans

    def __init__(self, state: State, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.state = state
        self.records = Records()
        self.review = self._stored = Review()
        self._scan: Scan | None = None
        self._edits = 0
        self._last: list[Future[Any]] = []
        self._worker = Worker(self, "chart", keep_all=True)
        state.scan_changed.connect(self._follow_scan)
        self._follow_scan()

    def restore(self, scan: Scan) -> Scan:
        """For worker threads: a scan just read, with what was once entered for it by hand."""
        with suppress(CircWaveError):  # `refresh` tells the user; the scan opens all the same
            self.settle()
            scan = self.records.restore(scan)
        scan_key(scan)  # hashes the pixels here, once, rather than on the GUI thread
        return scan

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

    def set_verdict(self, verdict: str | None) -> None:
        edited = replace(self.review, verdict=verdict)
        self._edit(edited, lambda records, scan: records.set_verdict(scan, verdict))

    def set_comment(self, comment: str) -> None:
        before, edited = self.review.comment, replace(self.review, comment=comment)
        if comment != before:
            self._edit(edited, lambda records, scan: records.edit_comment(scan, before, comment))

    def toggle_key_bscan(self) -> None:
        index = self.state.index
        marked = index not in self.review.key_bscans
        edited = self.review.marking(index, marked)
        self._edit(edited, lambda records, scan: records.mark_key_bscan(scan, index, marked))

    def remove_patients(self, scans: Sequence[SavedScan]) -> None:
        """Erase the patients of these records. Their open scan is closed, or it would be saved."""
        patients, scan = {saved.patient_key for saved in scans}, self.state.scan
        if scan and {scan_key(scan), patient_key(scan.patient)} & patients:
            self.state.show_scan(None)
        self.patients_removed.emit(scans)
        self.run(
            lambda records: records.remove_patients(patients),
            lambda _: self.state.message.emit("The records were removed."),
        )

    def refresh(self) -> None:
        """Read the review again: another window may have changed it."""
        self._edit(self.review, lambda records, scan: None)

    def _edit(self, review: Review, write: Callable[[Records, Scan], None]) -> None:
        self._show(review)
        self._edits += 1
        scan, edit = self.state.scan, self._edits
        if scan is None:
            return

        def write_and_read(records: Records) -> Review:
            write(records, scan)
            return records.review(scan)

        def adopt(stored: Review) -> None:
            self.review_saved.emit(scan, stored)
            if scan is self.state.scan:
                self._stored = stored
            if edit == self._edits:
                self._show(stored)

        def fail(sentence: str) -> None:
            self.state.error.emit(sentence)
            if edit == self._edits:  # no verdict may look saved; typed words stay, to be copied
                self._show(replace(self._stored, comment=self.review.comment))

        self.run(write_and_read, adopt, fail)

    def _follow_scan(self) -> None:
        scan, before = self.state.scan, self._scan
        self._scan = scan
        same = scan and before and scan.pixels is before.pixels and scan.patient == before.patient
        if scan and (same or scan.entered_by_hand):
            self.run(lambda records: records.set_entered(scan))
        if not same:
            self._stored = Review()
            self._show(self._stored)
        self.refresh()

    def _show(self, review: Review) -> None:
        if review != self.review:
            self.review = review
            self.review_changed.emit()
