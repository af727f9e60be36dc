"""Sending DICOM objects to the archive that the user set up."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING

from circwave.errors import CircWaveError

if TYPE_CHECKING:
    from pydicom import Dataset
    from pynetdicom.association import Association

_CONNECT_S, _ANSWER_S = 5, 20
_LONGEST_TEXT = 64
_WARNINGS = {  # DICOM PS3.4, table B.2-1
    0xB000: "changed some of its details, which may be the patient's name or ID",
    0xB006: "discarded some of its details",
    0xB007: "found that it does not match its declared kind, and may not show it",
}


@dataclass(frozen=True)
class Archive:
    host: str
    port: int
    title: str  # its application entity title
    own_title: str = "CIRCWAVE"

    def __post_init__(self) -> None:
        if not 1 <= self.port <= 65535:
            raise CircWaveError("A port is a number from 1 to 65535.")
        if not self.host or any(mark in self.host for mark in " /"):
            raise CircWaveError("Give the PACS's host name or address, without spaces or slashes.")
        for title in (self.title, self.own_title):
            plain = title.isascii() and title.isprintable() and "\\" not in title
            if not (plain and title.strip() and len(title) <= 16):
                raise CircWaveError("An AE title has 1 to 16 plain letters, digits or signs.")

    def __str__(self) -> str:
        return f"{self.title} at {self.host}:{self.port}"


def check_patient_text(what: str, text: str) -> None:
    if len(text) > _LONGEST_TEXT or "\\" in text or any(character < " " for character in text):
        raise CircWaveError(
            f"DICOM cannot hold the patient's {what}: it allows {_LONGEST_TEXT} characters, "
            "and no backslash or line break."
        )


def echo(archive: Archive) -> None:
    """Check that the archive answers. No patient data is sent."""
    from pynetdicom.sop_class import Verification  # type: ignore[attr-defined]

    with _association(archive, [Verification]) as association:
        _status(archive, association.send_c_echo())


def send(archive: Archive, datasets: Sequence["Dataset"]) -> list[str]:
    """Returns only when the archive has said that it stored every object, with its warnings."""
    statuses = []
    with _association(archive, [dataset.SOPClassUID for dataset in datasets]) as association:
        for stored, dataset in enumerate(datasets):
            before = f" It had stored {stored} of the {len(datasets)} objects." if stored else ""
            answer = association.send_c_store(dataset) if association.is_established else None
            statuses.append(_status(archive, answer, before))
    return [
        f"{_WARNINGS.get(status, 'gave a warning')} ({status:04X})"
        for status in dict.fromkeys(statuses)
        if status
    ]


@contextmanager
def _association(archive: Archive, sop_classes: Sequence[str]) -> Iterator["Association"]:
    from pydicom.uid import UID, ExplicitVRLittleEndian, ImplicitVRLittleEndian
    from pynetdicom import AE

    entity = AE(archive.own_title)
    entity.connection_timeout = _CONNECT_S
    entity.acse_timeout = entity.dimse_timeout = entity.network_timeout = _ANSWER_S
    for sop_class in dict.fromkeys(sop_classes):
        entity.add_requested_context(sop_class, [ExplicitVRLittleEndian, ImplicitVRLittleEndian])
    try:
        association = entity.associate(archive.host, archive.port, ae_title=archive.title)
    except (OSError, UnicodeError) as error:
        raise CircWaveError(f"The PACS {archive} cannot be reached: {error}.") from error
    try:
        if association.is_rejected:
            raise CircWaveError(f"The PACS {archive} refused the call. Check both AE titles.")
        for context in association.rejected_contexts:
            kind = UID(context.abstract_syntax or "").name
            raise CircWaveError(f"The PACS {archive} does not accept {kind}. Nothing was sent.")
        if not association.is_established:
            raise CircWaveError(f"The PACS {archive} did not answer. Nothing was sent.")
        yield association
    finally:
        association.release()


def _status(archive: Archive, answer: "Dataset | None", addition: str = "") -> int:
    from pynetdicom.status import code_to_category

    if not answer:
        raise CircWaveError(f"The PACS {archive} broke off without an answer.{addition}")
    if code_to_category(answer.Status) not in ("Success", "Warning"):
        raise CircWaveError(f"The PACS {archive} gave the error {answer.Status:04X}.{addition}")
    return int(answer.Status)
