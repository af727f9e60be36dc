"""From a path to the scans in it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Literal

from circwave.errors import CircWaveError
from circwave.readers import pictures
from circwave.readers.faults import WORKING_EXPORT, Unreadable, reading
from circwave.readers.folders import walk
from circwave.readers.numbering import counted
from circwave.readers.series import Series, attempt, failed, gaps
from circwave.readers.sniff import DICOM, HEYEX, PICTURE, Format, claimed_format, sniff
from circwave.scan import Scan

Grouping = Literal["auto", "volume", "separate"]

_UNKNOWN = "unknown"
_HEYEX_NAME = re.compile("[0-9A-F]{8}")  # tells an export's pictures when its XML is damaged


def find_series(path: str | Path, *, grouping: Grouping = "auto") -> Iterator[Series]:
    """Every scan in a file or below a folder, from headers alone.

    Yields at least one series and never raises: what is wrong is in `Series.error`. `grouping`
    overrules the choice of whether each folder's pictures are one volume.
    """
    if path == "":  # as from a script's unset variable; `Path` would make it the current folder
        yield failed(Path(), _UNKNOWN, CircWaveError("An empty path names no file or folder."))
        return
    path = Path(path)
    seen: Counter[Path] = Counter()
    for series in _in_folder(path, grouping) if _is_folder(path) else _in_file(path):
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


def _in_file(path: Path, format: Format | None = None) -> list[Series]:
    try:
        with reading(path):
            format = format or sniff(path)
            if format is None:
                if not path.stat().st_size:
                    raise Unreadable("the file is empty")
                raise Unreadable(f"it is in no format that CircWave reads. {WORKING_EXPORT}")
            if format.refusal:
                raise Unreadable(format.refusal)
            return import_module(f"{__package__}.{format.module}").find(path)
    except CircWaveError as error:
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
                found = _in_file(file)
                if format is HEYEX:
                    loose = _not_in_export(loose, found)
                yield from found
        yield from _grouped(folder, loose, grouping)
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


def _grouped(folder: Path, files: Sequence[Path], grouping: Grouping) -> Iterator[Series]:
    numbers = counted(files) if grouping != "separate" else None
    separate: Iterable[Series] = (one for file in files for one in _in_file(file, PICTURE))
    if numbers or (grouping == "volume" and len(files) > 1):
        separate = list(separate)
        if grouping == "volume" or _alike(separate, files):
            parts = separate
            yield attempt(folder, PICTURE.name, lambda: _volume(folder, parts, numbers))
            return
    yield from separate


def _alike(parts: Sequence[Series], files: Sequence[Path]) -> bool:
    """A damaged picture does not count against the others: the volume will report it."""
    shapes = {part.shape for part in parts if part.shape}
    if len(shapes) != 1 or len(parts) != len(files):
        return False
    pages, rows, columns = shapes.pop()
    try:
        return pages == 1 and not pictures.show_other_eyes(files, rows, columns)
    except CircWaveError:
        return True


def _volume(folder: Path, parts: Sequence[Series], numbers: list[int] | None) -> Series:
    first = parts[0]
    for part in parts:
        if part.shape is None:
            raise CircWaveError(part.error)
        if part.shape[0] > 1 or part.index:
            raise Unreadable(f"{part.source.name} has several pages, so it is a volume by itself")
        if part.shape != first.shape:
            names = f"{first.source.name} and {part.source.name}"
            raise Unreadable(f"its pictures cannot be one volume, as {names} differ in size")
    _, rows, columns = first.header.pixels.shape
    absent = gaps(numbers, min(numbers), max(numbers)) if numbers else {}
    files = [part.source for part in parts]
    return pictures.volume_of(folder, files, (len(files), rows, columns), **absent)
