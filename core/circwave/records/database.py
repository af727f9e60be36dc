"""Transactions on the SQLite file, which is first brought to the present format."""

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from circwave.errors import CircWaveError
from circwave.records.backups import back_up
from circwave.records.connection import connect
from circwave.records.migrations import FORMAT_VERSION, format_of, migrate


@contextmanager
def transaction(path: Path, *, write: bool = False) -> Iterator[sqlite3.Connection]:
    """All of the block's changes or none. Any thread and any number of windows may call it.

    Reading creates no records, and works even if an older file cannot be upgraded.
    """
    try:
        with ExitStack() as stack:
            connection = _open(path, write, stack)
            connection.execute("PRAGMA foreign_keys = ON")
            connection.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            _known_format(connection, path)  # a newer CircWave may have been there just now
            yield connection
            connection.execute("COMMIT")
    except (sqlite3.Error, OSError) as error:
        doing = "written" if write else "read"
        raise CircWaveError(f"Your records in {path} cannot be {doing}: {error}.") from error


def _open(path: Path, write: bool, stack: ExitStack) -> sqlite3.Connection:
    if write:
        path.touch(mode=0o600)
    stored = None
    if write or (path.exists() and path.stat().st_size):
        stored = stack.enter_context(connect(path))
        try:
            if _known_format(stored, path) < FORMAT_VERSION:
                _upgrade(path)
            return stored
        except (sqlite3.OperationalError, OSError):  # such as a full or read-only disk
            if write:
                raise
    in_memory = stack.enter_context(connect(":memory:"))
    if stored:
        stored.execute("BEGIN")
        _known_format(stored, path)  # takes the lock, for which `backup` would wait for ever
        stored.backup(in_memory)
        stored.execute("COMMIT")
    migrate(in_memory)
    return in_memory


def _upgrade(path: Path) -> None:
    """In one transaction, so a kill or a full disk leaves the file as it was."""
    with connect(path) as connection:
        connection.execute("PRAGMA foreign_keys = OFF")
        connection.execute("BEGIN IMMEDIATE")
        version = _known_format(connection, path)
        if version == FORMAT_VERSION:  # another window was first
            return
        if version:
            back_up(path, version)
        migrate(connection)
        connection.execute("COMMIT")


def _known_format(connection: sqlite3.Connection, path: Path) -> int:
    version = format_of(connection)
    if not 0 <= version <= FORMAT_VERSION:
        raise CircWaveError(
            f"Your records in {path} have format {version}, and this CircWave knows formats up "
            f"to {FORMAT_VERSION}. They were left as they are: update CircWave."
        )
    return version
