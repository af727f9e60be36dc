"""What the worklist keeps in the records, so that it carries on after a restart."""

import json
import os
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from circwave.readers.search import Grouping
from circwave.records.database import transaction
from circwave.records.review import Review
from circwave.records.saved import SavedScan, scan_key
from circwave.records.store import Records, enter
from circwave.scan import Patient, Scan
from circwave_gui.worklist.rows import Fields, Row, searchable


@dataclass(frozen=True, eq=False)
class Result:
    stamp: str
    scan: Scan
    model: str
    fields: Fields


def save_results(records: Records, graded: Iterable[Result]) -> None:
    with transaction(records.path, write=True) as connection:
        for result in graded:
            key = enter(connection, result.scan).key
            values = (key, result.model, json.dumps(result.fields))
            connection.execute("REPLACE INTO results VALUES (?, ?, ?)", values)
            connection.execute("REPLACE INTO sightings VALUES (?, ?)", (result.stamp, key))


def recognise(
    records: Records, scans: Sequence[Scan], model: str
) -> dict[Scan, tuple[Review, Fields | None]]:
    """The review and this model's result, for those of `scans` that have a record."""
    query = """SELECT scans.*, fields FROM scans
        LEFT JOIN results ON results.scan = scans.scan AND model = ? WHERE scans.scan = ?"""
    with transaction(records.path) as connection:
        return {
            scan: (SavedScan.from_row(found).review, json.loads(found["fields"] or "null"))
            for scan in scans
            for found in connection.execute(query, (model, scan_key(scan)))
        }


def recall(records: Records, rows: Sequence[Row]) -> None:
    """Give new rows what is known of their files, as long as those have not changed."""
    with transaction(records.path) as connection:
        for row in rows:
            query = "SELECT scans.* FROM sightings JOIN scans USING (scan) WHERE stamp = ?"
            if found := connection.execute(query, (row.stamp,)).fetchone():
                saved = SavedScan.from_row(found)
                row.key, row.eye, row.review = saved.key, saved.eye, saved.review
                results = connection.execute("SELECT * FROM results WHERE scan = ?", (saved.key,))
                row.results = {each["model"]: json.loads(each["fields"]) for each in results}


def folders(records: Records) -> tuple[list[tuple[Path, Grouping]], set[str]]:
    """What was dropped, oldest first, and the stamps of the rows taken off the list."""
    with transaction(records.path) as connection:
        dropped = connection.execute("SELECT * FROM folders ORDER BY rowid").fetchall()
        dismissed = {stamp for (stamp,) in connection.execute("SELECT stamp FROM dismissed")}
    return [(Path(os.fsdecode(path)), grouping) for path, grouping in dropped], dismissed


def add_folders(records: Records, paths: Iterable[Path], grouping: Grouping) -> None:
    """Dropping a folder again brings its dismissed rows back."""
    with transaction(records.path, write=True) as connection:
        values = [(os.fsencode(path), grouping) for path in paths]
        connection.executemany("REPLACE INTO folders VALUES (?, ?)", values)


def dismiss(records: Records, rows: Collection[Row], kept: Iterable[Row]) -> None:
    """A folder that has no row left is forgotten."""
    emptied = {row.folder for row in rows} - {row.folder for row in kept}
    with transaction(records.path, write=True) as connection:
        paths = [(os.fsencode(folder),) for folder in emptied]
        connection.executemany("DELETE FROM folders WHERE path = ?", paths)
        connection.executemany(
            "INSERT OR IGNORE INTO dismissed SELECT path, ? FROM folders WHERE path = ?",
            [(row.stamp, os.fsencode(row.folder)) for row in rows if row.folder not in emptied],
        )


def forget_folders(records: Records, removed: Sequence[SavedScan], kept: Iterable[Row]) -> None:
    """Those that are named after a removed patient, or that held no other patient's scans."""
    in_use = {row.folder for row in kept if not row.error}
    held = {
        place
        for saved in removed
        if saved.source
        for place in (saved.source, *saved.source.parents)
    }
    names = {name for saved in removed for name in _names(saved.patient)}
    with transaction(records.path, write=True) as connection:
        for (stored,) in connection.execute("SELECT path FROM folders").fetchall():
            folder = Path(os.fsdecode(stored))
            if (folder in held and folder not in in_use) or any(
                _mentions(folder, name) for name in names
            ):
                connection.execute("DELETE FROM folders WHERE path = ?", (stored,))


def _names(patient: Patient) -> list[str]:
    family = (patient.name or "").partition(",")[0]
    return [name for name in (*_words(family), " ".join(_words(patient.id or ""))) if len(name) > 1]


def _mentions(folder: Path, name: str) -> bool:
    """A short name in Latin letters counts only as a word: "Li" is not in "clinic"."""
    path = " ".join(_words(str(folder).removeprefix(str(Path.home()))))
    return (f" {name} " if len(name) < 4 and name.isascii() else name) in f" {path} "


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+|\d+", searchable(text))
