"""Records that were saved when a scan's file was read differently."""

import json
import sqlite3

from circwave.records.review import VERDICTS
from circwave.records.saved import SavedScan, former_key, scan_key
from circwave.scan import Scan


def carry_over(connection: sqlite3.Connection, scan: Scan) -> None:
    """Into the scan's new record. The model's results were of other pixels, and are left."""
    if scan.former is None or (old := former_key(scan.former)) == scan_key(scan):
        return
    row = connection.execute("SELECT * FROM scans WHERE scan = ?", (old,)).fetchone()
    if row is None:
        return
    saved = SavedScan.from_row(row)
    # Corrected lines are rows and columns of the B-scans as they were cut then.
    adjustments = saved.adjustments if scan.former.shape == scan.pixels.shape else None
    key_bscans = json.dumps([index for index in saved.review.key_bscans if index < len(scan)])
    connection.execute(
        "UPDATE scans SET verdict = ?, comment = ?, entered = ?, key_bscans = ?, adjustments = ? "
        "WHERE scan = ?",
        (row["verdict"], row["comment"], row["entered"], key_bscans, adjustments, scan_key(scan)),
    )
    # Another file may still be read to the old pixels, as the first picture of a stack is.
    elsewhere = saved.source and saved.source != (scan.source and scan.source.absolute())
    if not (
        elsewhere and saved.source and saved.source.exists() and scan.former.patient == scan.patient
    ):
        connection.execute("DELETE FROM scans WHERE scan = ?", (old,))


def regrouped_note(saved: SavedScan) -> str:
    verdict = VERDICTS[saved.review.verdict or ""]
    if saved.bscans > 1:
        return (
            f"You saved the verdict {verdict} for this folder's pictures as one volume. "
            "“Take this folder as one volume” shows that record."
        )
    name = saved.source.name if saved.source else "one of these pictures"
    return f"You saved the verdict {verdict} for {name} as a separate scan."
