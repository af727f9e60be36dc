"""The patient, eye and visit that a scan is filed under."""

import sqlite3
from datetime import date

from circwave.scan import Patient


def enter_visit(
    connection: sqlite3.Connection, key: str, patient: Patient, acquired: date | None
) -> int:
    """The number of the patient's visit on that day. Both are begun if they are new."""
    born, day = (one and one.isoformat() for one in (patient.birth_date, acquired))
    connection.execute(
        "INSERT OR IGNORE INTO patients VALUES (?, ?, ?, ?)", (key, patient.name, patient.id, born)
    )
    connection.execute("INSERT OR IGNORE INTO visits (patient, day) VALUES (?, ?)", (key, day))
    query = "SELECT visit FROM visits WHERE patient = ? AND day IS ?"
    return connection.execute(query, (key, day)).fetchone()[0]


def set_eye(connection: sqlite3.Connection, scan: str, patient: str, side: str | None) -> None:
    if side:
        query = "INSERT OR IGNORE INTO eyes (patient, side) VALUES (?, ?)"
        connection.execute(query, (patient, side))
    connection.execute(
        "UPDATE scans SET eye = (SELECT eye FROM eyes WHERE patient = ? AND side = ?) "
        "WHERE scan = ?",
        (patient, side, scan),
    )
    drop_unused(connection, patient)


def drop_unused(connection: sqlite3.Connection, patient: str) -> None:
    """A patient with no scan would be listed nowhere, and so could never be removed."""
    for table, users, column in (
        ("eyes", "scans", "eye"),
        ("visits", "scans", "visit"),
        ("patients", "visits", "patient"),
    ):
        used = f"SELECT 1 FROM {users} WHERE {users}.{column} = {table}.{column}"
        connection.execute(
            f"DELETE FROM {table} WHERE patient = ? AND NOT EXISTS ({used})", (patient,)
        )
