"""What the worklist keeps in the records, so that it carries on after a restart."""

import json
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from circwave.readers.search import Grouping
from circwave.scan import Scan
from circwave_gui.records.database import transaction
from circwave_gui.records.saved import SavedScan
from circwave_gui.records.store import Records, enter
from circwave_gui.worklist.rows import Fields, Row


@dataclass(frozen=True, eq=False)
class Finding:
    stamp: str
    scan: Scan
    model: str
    fields: Fields


def save_findings(records: Records, findings: Iterable[Finding]) -> None:
    with transaction(records.path, write=True) as connection:
        for finding in findings:
            key = enter(connection, finding.scan).key
            result = (key, finding.model, json.dumps(finding.fields))
            connection.execute("REPLACE INTO results VALUES (?, ?, ?)", result)
            connection.execute("REPLACE INTO sightings VALUES (?, ?)", (finding.stamp, key))


def stored_result(records: Records, key: str, model: str) -> Fields | None:
    with transaction(records.path) as connection:
        query = "SELECT fields FROM results WHERE scan = ? AND model = ?"
        found = connection.execute(query, (key, model)).fetchone()
    return found and json.loads(found["fields"])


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


def dismiss(records: Records, rows: Iterable[tuple[Path, str]], emptied: Iterable[Path]) -> None:
    """`rows` are folders and stamps. A folder that has no row left is forgotten."""
    with transaction(records.path, write=True) as connection:
        connection.executemany(
            "INSERT OR IGNORE INTO dismissed SELECT path, ? FROM folders WHERE path = ?",
            [(stamp, os.fsencode(folder)) for folder, stamp in rows],
        )
        paths = [(os.fsencode(folder),) for folder in emptied]
        connection.executemany("DELETE FROM folders WHERE path = ?", paths)
