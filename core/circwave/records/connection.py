"""How any file of records is opened, whatever its format."""

import sqlite3
from contextlib import closing
from pathlib import Path

_PATIENCE_S = 20  # for another window's write


def connect(place: Path | str) -> closing[sqlite3.Connection]:
    """Closing it rolls back what was not committed.

    The rollback journal is kept over WAL, which fails on network home folders and leaves
    removed rows behind.
    """
    connection = sqlite3.connect(place, _PATIENCE_S, isolation_level=None)
    connection.row_factory = sqlite3.Row
    connection.execute("PRAGMA secure_delete = ON")
    connection.execute("PRAGMA temp_store = MEMORY")  # or names would reach a temporary folder
    return closing(connection)


def compact(path: Path) -> None:
    """Deleting overwrites a row, but not what it left behind when it moved between pages."""
    with connect(path) as connection:
        connection.execute("VACUUM")
