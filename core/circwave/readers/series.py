"""A scan that has been found and described, but whose pixels are not yet read."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from circwave.errors import CircWaveError
from circwave.readers.faults import check_size, reading
from circwave.scan import Eye, Former, Patient, Pattern, Scan

Shape = tuple[int, int, int]


class FileState(NamedTuple):
    size: int
    written: int
    touched: int  # also moves with permissions and attributes


@dataclass(frozen=True, eq=False)
class Series:
    source: Path  # the file, or the folder of a scan that is spread over several
    format: str
    header: Scan  # all that the headers say; its pixels are a blank that takes no memory
    fill: Callable[[Scan], Scan] | None = None  # adds pixels and fundus to the header
    files: tuple[Path, ...] = ()  # what it is read from, when that is more than `source`
    index: int = 0  # among the series of `source`
    error: str | None = None
    listed_as: tuple[FileState | None, ...] = ()  # its files, when the header was read

    @property
    def shape(self) -> Shape | None:
        """B-scans, rows, columns. A screen export loads smaller, as its B-scan is cut out."""
        bscans, rows, columns = self.header.pixels.shape
        return (bscans, rows, columns) if bscans else None

    @property
    def patient(self) -> Patient:
        return self.header.patient

    @property
    def eye(self) -> Eye | None:
        return self.header.eye

    @property
    def acquired(self) -> date | None:
        return self.header.acquired

    @property
    def pattern(self) -> Pattern | None:
        return self.header.pattern

    def load(self) -> Scan:
        """Read the pixels. Safe in any thread; raises `CircWaveError`."""
        if self.fill is None:
            raise CircWaveError(self.error)
        try:
            with reading(self.source):
                return self.fill(replace(self.header, source=self.source, series=self.index))
        finally:
            self._check_unchanged()

    def file_states(self) -> tuple[FileState | None, ...]:
        return tuple(map(_state, self.files or (self.source,)))

    def _check_unchanged(self) -> None:
        """Scanners reuse names, and the next patient's pixels would fit this one's header."""
        for file, then in zip(self.files or (self.source,), self.listed_as, strict=False):
            now = _state(file)
            if then and now and (then.size, then.written) != (now.size, now.written):
                raise CircWaveError(
                    f"{file} has changed since it was listed, and may hold another scan now. "
                    "Open it again."
                )


def _state(file: Path) -> FileState | None:
    with suppress(OSError):
        status = file.stat()
        return FileState(status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    return None


def header(shape: Shape, **facts: Any) -> Scan:
    """Describe a scan without its pixels, refusing a size beyond the limits."""
    check_size(*shape)
    return Scan(np.broadcast_to(np.uint8(0), shape), **facts)


def failed(source: Path, format: str, error: CircWaveError, **facts: Any) -> Series:
    return Series(source, format, Scan(np.empty((0, 0, 0), np.uint8), **facts), error=str(error))


def attempt(source: Path, format: str, describe: Callable[[], Series], **facts: Any) -> Series:
    """Describe one series, or stand in for it, so that it cannot hide the others."""
    try:
        with reading(source):
            return describe()
    except CircWaveError as error:
        return failed(source, format, error, **facts)


def read_once_as(series: Series, before: Series) -> Series:
    """A series that release 0.1 read as `before`, and whose record may be under that name."""
    fill = series.fill
    if fill is None:
        return series

    def fill_both(scan: Scan) -> Scan:
        with suppress(CircWaveError):
            scan = replace(scan, former=Former.of(before.load()))
        return fill(scan)

    return replace(series, fill=fill_both)


def gaps(numbers: Sequence[int], first: int, last: int) -> dict[str, Any]:
    """The `missing` and `notes` of a scan that has `numbers` out of `first` to `last`."""
    check_size(last - first + 1, 1, 1)
    absent = sorted(set(range(first, last + 1)).difference(numbers))
    if not absent:
        return {}
    listed = ", ".join(map(str, absent[:10])) + (" …" if len(absent) > 10 else "")
    count = "1 B-scan is" if len(absent) == 1 else f"{len(absent)} B-scans are"
    return {
        "missing": tuple(number - first for number in absent),
        "notes": (f"{count} missing out of {last - first + 1} (numbered {listed}).",),
    }
