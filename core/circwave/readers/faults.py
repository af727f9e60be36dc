"""Size limits, and the one place where a reader's failure becomes a sentence."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from circwave.errors import CircWaveError

MAX_BSCANS = 4096
MAX_SIDE = 8192
MAX_PIXELS = 2**31

WORKING_EXPORT = "Export the scan as uncompressed DICOM, or its B-scans as PNG or TIFF pictures"


class Unreadable(Exception):
    """Why a file cannot be read, worded to follow its name. `reading` supplies the name."""


class NoScan(Unreadable):
    """A sound file that holds something else. In a folder it is passed over."""


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn whatever goes wrong inside into a `CircWaveError` that names `path`."""
    try:
        yield
    except CircWaveError:
        raise
    except Exception as error:  # decoders raise almost any type on damaged input
        raise CircWaveError(f"{path}: {_cause(error)}.") from error


def _cause(error: Exception) -> str:
    if isinstance(error, Unreadable):
        return str(error)
    if isinstance(error, FileNotFoundError):
        return "there is no such file or folder"
    if isinstance(error, MemoryError):
        return "there is not enough memory to open it"
    if isinstance(error, OSError) and error.strerror:
        return f"it cannot be read ({error.strerror})"
    if isinstance(error, NotImplementedError):
        return f"it is a kind of this format that CircWave cannot read. {WORKING_EXPORT}"
    detail = " ".join(str(error).split())[:120] or type(error).__name__
    return f"the file is damaged or cut short ({detail})"


def check_size(bscans: int, rows: int, columns: int) -> None:
    size = f"{bscans} × {rows} × {columns} pixels"
    if min(bscans, rows, columns) < 1:
        raise Unreadable(f"its header gives an impossible size, {size}")
    if bscans > MAX_BSCANS or max(rows, columns) > MAX_SIDE or bscans * rows * columns > MAX_PIXELS:
        raise Unreadable(
            f"{size} is beyond the limit of {MAX_BSCANS} B-scans, {MAX_SIDE} pixels a side "
            f"and {MAX_PIXELS / 2**30:g} Gi pixels in all"
        )
