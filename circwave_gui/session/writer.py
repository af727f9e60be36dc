"""Writes changes to the records, and holds on to the work that a full disk refuses. No Qt."""

from collections.abc import Collection, Iterable
from dataclasses import replace

from circwave.errors import CircWaveError
from circwave.follow_up import Entry, EyeHistory, PatientHistory
from circwave.records.review import Review, merged_comment
from circwave.records.saved import SavedScan, entered_values, scan_key, spelling_key
from circwave.records.store import Records
from circwave.scan import Scan
from circwave_gui.session.undo import Change, Field

# A refused verdict is shown as not given instead: one click gives it again.
_HELD: tuple[Field, ...] = ("comment", "adjustments", "entered", "calipers")


class Writer:
    """`write` and `forget` are for one thread at a time; any thread may read."""

    def __init__(self, records: Records) -> None:
        self._records = records
        self._held: dict[tuple[str, Field], tuple[Scan, Change]] = {}
        self._care: list[tuple[Scan, Change]] = []  # held too, in order
        self._sample_care: list[tuple[Scan, Change]] = []  # never written
        self._owners: dict[tuple[str, Entry], str] = {}  # of removed entries, for Undo
        self._failed = False

    @property
    def unsaved(self) -> list[tuple[Scan, Change]]:
        return [*self._held.values(), *self._care]

    @property
    def refused(self) -> bool:
        """Whether anything is `unsaved` because writing failed, and is not just on its way."""
        return self._failed and bool(self.unsaved)

    def write(self, scan: Scan | None = None, changes: Iterable[Change] = ()) -> None:
        """These changes, and all that could not be written before."""
        for change in changes:
            assert scan is not None
            if change.field == "care":
                sample = scan.synthetic and scan.source is None
                (self._sample_care if sample else self._care).append((scan, change))
                continue
            if change.field not in _HELD:
                self._store(scan, change)
                continue
            place: tuple[str, Field] = scan_key(scan), change.field
            if place in self._held:  # the records still have what was there before that one
                change = replace(change, before=self._held[place][1].before)
            self._held[place] = scan, change
        try:
            for place, held in list(self._held.items()):
                self._store(*held)
                del self._held[place]
            while self._care:
                self._store(*self._care[0])
                del self._care[0]
            self._failed = False
        except CircWaveError as error:
            self._failed = True
            kept = "Your comments and corrections are saved as soon as that is put right."
            raise CircWaveError(f"{error} Keep this window open. {kept}") from error

    def forget(self, patients: Collection[str]) -> None:
        for place, (scan, _) in list(self._held.items()):
            if spelling_key(scan) in patients:
                del self._held[place]
        self._care = [each for each in self._care if spelling_key(each[0]) not in patients]

    def with_care(self, history: PatientHistory, spellings: Collection[str]) -> PatientHistory:
        """With this patient's entries that are not in the records."""
        for scan, change in (*self._care, *self._sample_care):
            if scan.eye and spelling_key(scan) in spellings:
                eye = history[scan.eye]
                entries = list(eye.entries)
                if change.before in entries:
                    entries.remove(change.before)
                entries += filter(None, [change.after])
                changed = EyeHistory.of(scan.eye, (*eye.scans, *eye.undated), entries)
                history = replace(history, eyes={**history.eyes, scan.eye: changed})
        return history

    def review(self, scan: Scan, stored: Review) -> Review:
        """With the comment that is still to be written."""
        if held := self._held.get((scan_key(scan), "comment")):
            return replace(stored, comment=_comment(held[1], stored))
        return stored

    def find(self, scan: Scan) -> SavedScan | None:
        """The record as it will be once all is written."""
        saved = self._records.find(scan)
        held = {
            change.field: (owner, change)
            for owner, change in self.unsaved
            if scan_key(owner) == scan_key(scan)
        }
        if not held:
            return saved
        saved = saved or SavedScan.blank(scan)
        if "adjustments" in held:
            saved = replace(saved, adjustments=held["adjustments"][1].after)
        if "entered" in held:
            saved = replace(saved, entered=entered_values(held["entered"][0]))
        if "calipers" in held:
            saved = replace(saved, calipers=held["calipers"][1].after)
        return replace(saved, review=self.review(scan, saved.review))

    def _store(self, scan: Scan, change: Change) -> None:
        records = self._records
        match change.field:
            case "verdict":
                records.set_verdict(scan, change.after)
            case "comment":
                records.edit_comment(scan, change.before, change.after)
            case "key_bscan":
                records.mark_key_bscan(scan, *change.after)
            case "adjustments":
                records.set_adjustments(scan, change.after)
            case "entered":
                records.set_entered(scan)
            case "calipers":
                records.change_calipers(scan, change.before, change.after)
            case "care":
                owner = self._owners.pop((scan_key(scan), change.after), None)
                owner = records.change_care(scan, change.before, change.after, owner)
                if change.after is None:
                    self._owners[scan_key(scan), change.before] = owner


def changed_review(review: Review, change: Change) -> Review:
    match change.field:
        case "verdict":
            return replace(review, verdict=change.after)
        case "comment":
            return replace(review, comment=_comment(change, review))
        case "key_bscan":
            return review.marking(*change.after)
    return review


def _comment(change: Change, review: Review) -> str:
    return merged_comment(change.before, change.after, review.comment)
