"""Reading and writing records. Every call is one transaction and may wait: use a worker."""

import json
import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from circwave.errors import CircWaveError
from circwave.records.database import transaction
from circwave.records.folder import data_folder
from circwave.records.former import carry_over, regrouped_note
from circwave.records.review import VERDICTS, Review, merged_comment
from circwave.records.saved import SavedScan, entered_values, former_key, patient_key, scan_key
from circwave.scan import Scan


class Records:
    """Each write changes one field only, so two windows cannot undo each other's other work."""

    def __init__(self, path: Path | None = None) -> None:
        self.path = path or data_folder() / "records.sqlite"

    def find(self, scan: Scan) -> SavedScan | None:
        """A record from when the file was read differently is moved to the scan's present key."""
        found = self._select("scan = ?", scan_key(scan))
        if (
            not found
            and scan.former
            and (found := self._select("scan = ?", former_key(scan.former)))
        ):
            with suppress(CircWaveError):  # on a full disk it is shown from where it is
                self.remember([scan])
                found = self._select("scan = ?", scan_key(scan))
        return next(iter(found), None)

    def with_regrouped(self, scan: Scan) -> Scan:
        """With a note of verdicts on the same pictures grouped otherwise, which are not its own."""
        if scan.regrouped is None or not (
            reviewed := self._select("verdict IS NOT NULL AND id IS NULL")
        ):
            return scan
        keys = set(map(former_key, scan.regrouped())) - {scan_key(scan)}
        notes = (regrouped_note(saved) for saved in reviewed if saved.key in keys)
        return replace(scan, notes=(*scan.notes, *dict.fromkeys(notes)))

    def review(self, scan: Scan) -> Review:
        saved = self.find(scan)
        return saved.review if saved else Review()

    def everything(self) -> list[SavedScan]:
        return self._select("true")

    def reviewed(self) -> list[SavedScan]:
        """The scans from files that have a doctor's verdict."""
        return self._select("verdict IS NOT NULL AND source IS NOT NULL")

    def visits(self, scan: Scan) -> list[SavedScan]:
        """This patient's other scans, of either eye, oldest first."""
        return self._select("patient = ? AND scan != ?", patient_key(scan.patient), scan_key(scan))

    def restore(self, scan: Scan) -> Scan:
        """A scan just read, with the eye and spacing once entered for it. Notes where it is now."""
        saved = self.find(scan)
        scan = self.with_regrouped(scan)
        if saved is None:
            return scan
        self.note_place(scan, saved)
        return scan.with_entered(**saved.entered)

    def note_place(self, scan: Scan, saved: SavedScan) -> None:
        if scan.source and (saved.source, saved.series) != (scan.source.absolute(), scan.series):
            self.remember([scan])

    def remember(self, scans: Iterable[Scan]) -> None:
        with transaction(self.path, write=True) as connection:
            for scan in scans:
                enter(connection, scan)

    def set_verdict(self, scan: Scan, verdict: str | None) -> None:
        if verdict is not None and verdict not in VERDICTS:
            raise ValueError(verdict)
        self._set(scan, "verdict", verdict)

    def edit_comment(self, scan: Scan, before: str, after: str) -> None:
        with self._editing(scan) as (connection, saved):
            comment = merged_comment(before, after, saved.review.comment)
            _update(connection, saved.key, "comment", comment)

    def mark_key_bscan(self, scan: Scan, index: int, marked: bool) -> None:
        with self._editing(scan) as (connection, saved):
            chosen = saved.review.marking(index, marked).key_bscans
            _update(connection, saved.key, "key_bscans", json.dumps(chosen))

    def set_entered(self, scan: Scan) -> None:
        """Keep what `scan` has marked as entered by hand."""
        entered = entered_values(scan)
        with self._editing(scan) as (connection, saved):
            if entered | {"eye": None} != saved.entered | {"eye": None}:
                # Both were worked out at another scale.
                connection.execute("DELETE FROM results WHERE scan = ?", (saved.key,))
                _update(connection, saved.key, "central_um", None)
            _update(connection, saved.key, "entered", json.dumps(entered))

    def set_adjustments(self, scan: Scan, adjustments: str | None) -> None:
        with self._editing(scan) as (connection, saved):
            # Their thickness and volumes were worked out with the former ones.
            connection.execute("DELETE FROM results WHERE scan = ?", (saved.key,))
            _update(connection, saved.key, "adjustments", adjustments)

    def set_central_um(self, scan: Scan, central_um: float | None) -> None:
        self._set(scan, "central_um", None if central_um is None else float(central_um))

    def remove_patients(self, patient_keys: Iterable[str]) -> None:
        """Erase all that is kept about these patients, from the file's bytes too."""
        with transaction(self.path, write=True) as connection:
            keys = [(key,) for key in patient_keys]
            connection.executemany("DELETE FROM scans WHERE patient = ?", keys)

    def _select(self, condition: str, *values: object) -> list[SavedScan]:
        with transaction(self.path) as connection:
            query = f"SELECT * FROM scans WHERE {condition} ORDER BY acquired, rowid"
            return [SavedScan.from_row(row) for row in connection.execute(query, values)]

    def _set(self, scan: Scan, column: str, value: object) -> None:
        with self._editing(scan) as (connection, saved):
            _update(connection, saved.key, column, value)

    @contextmanager
    def _editing(self, scan: Scan) -> Iterator[tuple[sqlite3.Connection, SavedScan]]:
        with transaction(self.path, write=True) as connection:
            yield connection, enter(connection, scan)


def enter(connection: sqlite3.Connection, scan: Scan) -> SavedScan:
    """The scan's record, begun if it has none, with its file's present place."""
    key, patient = scan_key(scan), scan.patient
    new = not connection.execute("SELECT 1 FROM scans WHERE scan = ?", (key,)).fetchone()
    values = {
        "scan": key,
        "patient": patient_key(patient) or key,
        "name": patient.name,
        "id": patient.id,
        "born": patient.birth_date and patient.birth_date.isoformat(),
        "eye": None if "eye" in scan.entered_by_hand else scan.eye,
        "acquired": scan.acquired and scan.acquired.isoformat(),
        "scanner": scan.scanner,
        "source": scan.source and os.fsencode(scan.source.absolute()),
        "series": scan.series,
        "bscans": len(scan),
    }
    connection.execute(
        f"INSERT INTO scans ({', '.join(values)}) VALUES (:{', :'.join(values)}) "
        "ON CONFLICT (scan) DO UPDATE SET source = :source, series = :series",
        values,
    )
    if new:
        carry_over(connection, scan)
    return SavedScan.from_row(
        connection.execute("SELECT * FROM scans WHERE scan = ?", (key,)).fetchone()
    )


def _update(connection: sqlite3.Connection, key: str, column: str, value: object) -> None:
    connection.execute(f"UPDATE scans SET {column} = ? WHERE scan = ?", (value, key))
