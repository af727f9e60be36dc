"""Where an export may go: never over a scan or another input, whatever the user agreed to."""

from collections.abc import Iterable
from pathlib import Path

from circwave.errors import CircWaveError
from circwave.files import check_target


def check_export(path: Path, inputs: Iterable[Path] = (), *, replace: bool) -> None:
    """A scan that is not among `inputs` is safe too: it may be their fundus image, or the only
    copy of another eye."""
    check_target(path, replace=replace, inputs=inputs)
    if path.exists() and _is_scan(path):
        raise CircWaveError(f"{path} is a scan's file, so it was left as it is.")


def scan_files(paths: Iterable[Path]) -> Iterable[Path]:
    """These paths and every file that their scans are read from."""
    from circwave.readers import find_series

    for path in paths:
        yield path
        for series in find_series(path):
            yield from series.files or (series.source,)


def _is_scan(path: Path) -> bool:
    """Not a report of an earlier day, nor a PNG, which may be one."""
    from circwave.readers.faults import Unreadable
    from circwave.readers.sniff import DICOM, PICTURE, sniff

    try:
        found = sniff(path)
    except (Unreadable, OSError):  # it has only a scan's name
        return False
    if found is DICOM:
        return not _is_dicom_report(path)
    return found is not None and not (found is PICTURE and path.suffix.lower() == ".png")


def _is_dicom_report(path: Path) -> bool:
    from pydicom.filereader import read_file_meta_info
    from pydicom.uid import EncapsulatedPDFStorage

    try:
        return read_file_meta_info(path).get("MediaStorageSOPClassUID") == EncapsulatedPDFStorage
    except Exception:  # pydicom has no one error for a damaged file
        return False
