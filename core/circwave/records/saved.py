"""What names a scan and a patient in the records, and a record as it is read back."""

import hashlib
import json
import os
import sqlite3
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

from circwave.errors import CircWaveError
from circwave.records.review import Review
from circwave.scan import Eye, Former, Patient, Scan

_TRIED = 9  # series round the saved number


def digest(*facts: object) -> str:
    return hashlib.sha256(ascii(facts).encode()).hexdigest()[:32]


def stated_facts(scan: Scan) -> tuple[str, ...]:
    """Whose scan it is, of which eye and day, by the file alone."""
    return _facts(scan.patient, None if "eye" in scan.entered_by_hand else scan.eye, scan.acquired)


def _facts(patient: Patient, eye: Eye | None, acquired: date | None) -> tuple[str, ...]:
    return tuple(map(str, (patient.name, patient.id, patient.birth_date, eye, acquired)))


def scan_key(scan: Scan) -> str:
    """The same wherever the file moves; another for the same pixels under another patient."""
    return digest(scan.fingerprint, stated_facts(scan))


def former_key(former: Former) -> str:
    """What `scan_key` was when the file was read in that way."""
    return digest(former.fingerprint, _facts(former.patient, former.eye, former.acquired))


def patient_key(patient: Patient) -> str | None:
    """None unless the file tells this patient from others: a name alone does not."""
    if not (patient.id or (patient.name and patient.birth_date)):
        return None
    return digest((patient.name or "").casefold(), patient.id, str(patient.birth_date))


def entered_values(scan: Scan) -> dict[str, Any]:
    """What was entered by hand, as the arguments of `Scan.with_entered`."""
    entered = {axis: getattr(scan.spacing, axis) for axis in scan.spacing.entered}
    return entered | ({"eye": scan.eye} if "eye" in scan.entered_by_hand else {})


@dataclass(frozen=True)
class SavedScan:
    key: str
    patient_key: str  # the scan's own key when the patient is unknown
    patient: Patient
    eye: Eye | None
    acquired: date | None
    scanner: str | None
    source: Path | None  # where it was last seen
    series: int
    bscans: int
    review: Review
    entered: dict[str, Any]  # the arguments of `Scan.with_entered`
    adjustments: str | None  # layer lines, grid and struck pockets, as the measurement wrote them
    central_um: float | None

    @classmethod
    def blank(cls, scan: Scan) -> "SavedScan":
        """The record that a scan begins with."""
        key = scan_key(scan)
        return cls(
            key=key,
            patient_key=patient_key(scan.patient) or key,
            patient=scan.patient,
            eye=scan.eye,
            acquired=scan.acquired,
            scanner=scan.scanner,
            source=scan.source and scan.source.absolute(),
            series=scan.series,
            bscans=len(scan),
            review=Review(),
            entered={},
            adjustments=None,
            central_um=None,
        )

    @classmethod
    def from_row(cls, row: sqlite3.Row) -> "SavedScan":
        born, acquired = (day and date.fromisoformat(day) for day in (row["born"], row["acquired"]))
        entered = json.loads(row["entered"])
        eye = row["eye"] or entered.get("eye")
        return cls(
            key=row["scan"],
            patient_key=row["patient"],
            patient=Patient(row["name"], row["id"], born),
            eye=Eye(eye) if eye else None,
            acquired=acquired,
            scanner=row["scanner"],
            source=Path(os.fsdecode(row["source"])) if row["source"] else None,
            series=row["series"],
            bscans=row["bscans"],
            review=Review(row["verdict"], row["comment"], tuple(json.loads(row["key_bscans"]))),
            entered=entered,
            adjustments=row["adjustments"],
            central_um=row["central_um"],
        )

    def load(self) -> Scan:
        """Read the scan again, with what was entered by hand. Never another one in its place."""
        from circwave.readers import find_series

        if self.source and self.source.exists():
            for grouping in ("auto", "volume"):
                found = find_series(self.source, grouping=grouping)
                own = (series for series in found if series.source == self.source)
                # Its number moves when an earlier series is split.
                for series in sorted(own, key=lambda one: abs(one.index - self.series))[:_TRIED]:
                    with suppress(CircWaveError):
                        scan = series.load()
                        if self.key in (scan_key(scan), scan.former and former_key(scan.former)):
                            return scan.with_entered(**self.entered)
        raise CircWaveError(
            f"{self.source} no longer holds this scan. Open it once from its new place."
        )
