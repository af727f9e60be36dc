"""Find DICOM files through a DICOMDIR, or beside one another."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

import numpy as np
from pydicom import uid

from circwave.errors import CircWaveError
from circwave.readers.binary import BoundedFile
from circwave.readers.dicom_header import Instance
from circwave.readers.dicom_start import file_meta
from circwave.readers.faults import Unreadable, reading
from circwave.readers.folders import entries

_MOST_NEIGHBOURS = 2000


def find_near(path: Path, instance_uid: str, *, beside: bool = True) -> Instance | None:
    """The object with this UID, if it lies beside `path` or a DICOMDIR above that lists it."""
    folder = path.absolute().parent
    found = _among(entries(folder)[0], instance_uid) if beside else None
    return found or _among(_listed_above(folder, instance_uid), instance_uid)


def listed_files(directory: Instance) -> list[Path]:
    return [file for file, _, _ in _listed(directory) if file.is_file()]


def check_complete(directory: Instance) -> None:
    absent = [
        file.name
        for file, sop_class, _ in _listed(directory)
        if sop_class == uid.OphthalmicTomographyImageStorage and not file.exists()
    ]
    if absent:
        raise Unreadable(f"it lists OCT files that are missing: {', '.join(absent[:5])}")


def _among(files: Iterable[Path], instance_uid: str) -> Instance | None:
    for file in islice((file for file in files if file.is_file()), _MOST_NEIGHBOURS):
        with suppress(CircWaveError), reading(file), BoundedFile(file) as opened:
            if file_meta(opened)[1].get("MediaStorageSOPInstanceUID") == instance_uid:
                return Instance.read(file)
    return None


def _listed_above(folder: Path, instance_uid: str) -> Iterator[Path]:
    for above in (folder, *islice(folder.parents, 4)):
        if (above / "DICOMDIR").is_file():
            listed = _listed(Instance.read(above / "DICOMDIR"))
            yield from (file for file, _, found in listed if found == instance_uid)


def _listed(directory: Instance) -> Iterator[tuple[Path, str, str]]:
    """Each file that a DICOMDIR lists inside its own folder, its SOP class and its UID."""
    for record in directory.data.get("DirectoryRecordSequence") or ():
        name = Path(*np.atleast_1d(record.get("ReferencedFileID") or "").tolist())
        if name.parts and not name.anchor and ".." not in name.parts:
            # Linux shows the capitals of a CD's names as small letters.
            spellings = [directory.path.parent / form for form in (name, str(name).lower())]
            yield (
                next((form for form in spellings if form.exists()), spellings[0]),
                record.get("ReferencedSOPClassUIDInFile"),
                record.get("ReferencedSOPInstanceUIDInFile"),
            )
