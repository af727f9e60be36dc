"""The SQLite file: its tables, its format version and its transactions."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from circwave.errors import CircWaveError

FORMAT_VERSION = 1
_PATIENCE_S = 20  # for another window's write

_OF_SCAN = "scan TEXT NOT NULL REFERENCES scans ON DELETE CASCADE"
_TABLES = (
    """CREATE TABLE scans (
        scan TEXT PRIMARY KEY, patient TEXT NOT NULL,
        name TEXT, id TEXT, born TEXT, eye TEXT, acquired TEXT, scanner TEXT,
        source BLOB, series INTEGER NOT NULL, bscans INTEGER NOT NULL,
        verdict TEXT, comment TEXT NOT NULL DEFAULT '', key_bscans TEXT NOT NULL DEFAULT '[]',
        entered TEXT NOT NULL DEFAULT '{}', adjustments TEXT, central_um REAL)""",
    "CREATE INDEX scans_by_patient ON scans (patient)",
    f"""CREATE TABLE results (
        {_OF_SCAN}, model TEXT NOT NULL, fields TEXT NOT NULL, PRIMARY KEY (scan, model))""",
    # The worklist: which scan a file held when last read, what was dropped on the window,
    # and which of its files the user took off the list.
    f"CREATE TABLE sightings (stamp TEXT PRIMARY KEY, {_OF_SCAN})",
    "CREATE INDEX sightings_by_scan ON sightings (scan)",
    "CREATE TABLE folders (path BLOB PRIMARY KEY, grouping TEXT NOT NULL)",
    """CREATE TABLE dismissed (
        folder BLOB NOT NULL REFERENCES folders ON DELETE CASCADE, stamp TEXT NOT NULL,
        PRIMARY KEY (folder, stamp))""",
)


@contextmanager
def transaction(path: Path, *, write: bool = False) -> Iterator[sqlite3.Connection]:
    """All of the block's changes or none. Any thread and any number of windows may call it.

    Reading creates no file. The rollback journal is kept over WAL, which fails on network
    home folders and leaves removed rows behind.
    """
    try:
        if write:
            path.touch(mode=0o600)
        empty = not write and (not path.exists() or not path.stat().st_size)
        place = ":memory:" if empty else path
        with closing(sqlite3.connect(place, _PATIENCE_S, isolation_level=None)) as connection:
            connection.row_factory = sqlite3.Row
            connection.execute("PRAGMA foreign_keys = ON")
            connection.execute("PRAGMA secure_delete = ON")
            connection.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            _check_format(connection, path)
            yield connection
            connection.execute("COMMIT")
    except (sqlite3.Error, OSError) as error:
        doing = "written" if write else "read"
        raise CircWaveError(f"Your records in {path} cannot be {doing}: {error}.") from error


def _check_format(connection: sqlite3.Connection, path: Path) -> None:
    (version,) = connection.execute("PRAGMA user_version").fetchone()
    if version == 0:
        for statement in (*_TABLES, f"PRAGMA user_version = {FORMAT_VERSION}"):
            connection.execute(statement)
    elif version != FORMAT_VERSION:
        raise CircWaveError(
            f"Your records in {path} have format {version}, and this CircWave knows only "
            f"format {FORMAT_VERSION}. They were left as they are: update CircWave."
        )
