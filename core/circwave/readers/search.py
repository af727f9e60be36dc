"""From a path to the scans in it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from importlib import import_module
from pathlib import Path

from circwave.errors import CircWaveError
from circwave.readers.faults import WORKING_EXPORT, NoScan, Unreadable, reading
from circwave.readers.folders import in_archive, walk
from circwave.readers.grouping import Grouping, grouped
from circwave.readers.series import Series, failed
from circwave.readers.sniff import DICOM, HEYEX, PICTURE, ZIP, Format, claimed_format, sniff
from circwave.scan import Scan

_UNKNOWN = "unknown"
_HEYEX_NAME = re.compile("[0-9A-F]{8}")  # tells an export's pictures when its XML is damaged


def find_series(path: str | Path, *, grouping: Grouping = "auto") -> Iterator[Series]:
    """Every scan in a file or below a folder. Pixels are glanced at only where headers cannot tell.

    Yields at least one series and never raises: what is wrong is in `Series.error`. `grouping`
    overrules the choice of whether each folder's pictures are one volume.
    """
    if path == "":  # as from a script's unset variable; `Path` would make it the current folder
        yield failed(Path(), _UNKNOWN, CircWaveError("An empty path names no file or folder."))
        return
    path = Path(path)
    seen: Counter[Path] = Counter()
    for series in _in_folder(path, grouping) if _is_folder(path) else _in_file(path, grouping):
        yield replace(series, index=seen[series.source], listed_as=series.file_states())
        seen[series.source] += 1
    if not seen:
        yield failed(path, _UNKNOWN, CircWaveError(f"{path}: it holds no OCT B-scans."))


def read_scan(path: str | Path, series: int = 0, *, grouping: Grouping = "auto") -> Scan:
    """Load one scan. `read_scan(scan.source, scan.series)` finds a scan again."""
    found = numbered(path, list(find_series(path, grouping=grouping)))
    if not 0 <= series < len(found):
        held = "only series 0" if len(found) == 1 else f"series 0 to {len(found) - 1}"
        raise CircWaveError(f"{path}: there is no series {series}; it holds {held}.")
    return found[series].load()


def numbered(path: str | Path, found: list[Series]) -> list[Series]:
    """What a series number counts: the series whose source is `path`, or else all below it."""
    return [one for one in found if one.source == Path(path)] or found


def _is_folder(path: Path) -> bool:
    try:
        return path.is_dir()
    except OSError:  # opening it as a file will name the cause
        return False


def _in_file(
    path: Path,
    grouping: Grouping = "auto",
    *,
    format: Format | None = None,
    among_others: bool = False,
) -> list[Series]:
    try:
        with reading(path):
            format = format or sniff(path)
            if format is None:
                if not path.stat().st_size:
                    raise Unreadable("the file is empty")
                raise Unreadable(f"it is in no format that CircWave reads. {WORKING_EXPORT}")
            if format.refusal:
                raise Unreadable(format.refusal)
            if format is ZIP:
                return _in_archive(path, grouping)
            return import_module(f"{__package__}.{format.module}").find(path)
    except CircWaveError as error:
        if among_others and isinstance(error.__cause__, NoScan):
            return []
        return [failed(path, format.name if format else _UNKNOWN, error)]


def _in_folder(root: Path, grouping: Grouping) -> Iterator[Series]:
    dicom_files: list[Path] = []  # a volume and its fundus image may lie in different folders
    for folder, files in walk(root):
        if isinstance(files, CircWaveError):
            yield failed(folder, _UNKNOWN, files)
            continue
        by_format: dict[Format | None, list[Path]] = defaultdict(list)
        for file in files:
            by_format[_format_in_folder(file)].append(file)
        by_format.pop(None, None)
        dicom_files += by_format.pop(DICOM, [])
        loose = by_format.pop(PICTURE, [])
        for format, paths in by_format.items():
            for file in paths:
                found = _in_file(file, grouping, among_others=True)
                if format is HEYEX:
                    loose = _not_in_export(loose, found)
                yield from found
        yield from grouped(folder, loose, grouping, partial(_in_file, format=PICTURE))
    if dicom_files:
        from circwave.readers import dicom

        yield from dicom.find_among(dicom_files)


def _format_in_folder(file: Path) -> Format | None:
    try:
        return sniff(file)
    except (Unreadable, OSError):  # it stays with its kind, whose reader names the cause
        return claimed_format(file)


def _not_in_export(loose: list[Path], export: Iterable[Series]) -> list[Path]:
    """An export's pictures, its fundus image among them, are not scans of their own."""
    claimed = {file for series in export for file in series.files}
    if any(series.error and not series.files for series in export):
        claimed |= {file for file in loose if _HEYEX_NAME.fullmatch(file.stem)}
    return [file for file in loose if file not in claimed]


def _in_archive(path: Path, grouping: Grouping) -> list[Series]:
    """The archive is the source of all its scans, as it is the only file that exists."""
    from circwave.readers.zipped import inside

    if in_archive(path):
        raise Unreadable("it is an archive inside an archive. Unpack the outer one")
    top = inside(path)
    found = list(_in_folder(top, grouping))
    if not found:
        raise NoScan("it holds no OCT B-scans")
    members = ("/".join(one.source.parts[len(top.parts) :]) or None for one in found)
    return [
        replace(one, source=path, files=(), header=replace(one.header, member=member))
        for one, member in zip(found, members, strict=True)
    ]
