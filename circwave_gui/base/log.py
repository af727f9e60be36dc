"""A log that can be sent to anyone.

It says where in the program something went wrong, and never with what. An error's text, a
variable or a library's own message may hold a patient's name or a path, so none is written.
"""

import faulthandler
import logging
import platform
import traceback
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from circwave import __version__
from circwave.records.folder import data_folder

MOST_BYTES = 1_000_000  # then a new log is begun, and one older is kept


def log_path() -> Path:
    return data_folder() / "circwave.log"


def system() -> str:
    return (
        f"CircWave {__version__}, Python {platform.python_version()}, "
        f"{platform.system()} {platform.release()} {platform.machine()}"
    )


def describe(error: BaseException) -> str:
    """The kind of an error and of its causes, and the calls that led to each."""
    lines = []
    for depth, cause in enumerate(_causes(error)):
        number = f" (errno {cause.errno})" if isinstance(cause, OSError) and cause.errno else ""
        lines.append(f"{'caused by ' if depth else ''}{type(cause).__name__}{number}")
        for frame, line in traceback.walk_tb(cause.__traceback__):
            lines.append(f"  {frame.f_globals.get('__name__')}:{line} {frame.f_code.co_qualname}")
    return "\n".join(lines)


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    seen = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        yield error
        error = error.__cause__ or error.__context__


def write(entry: str) -> Path | None:
    """Returns the log's path, or None if it cannot be written: that must not be a second error."""
    with suppress(OSError):
        path = log_path()
        with path.open("a", encoding="utf-8") as file:
            file.write(f"{datetime.now():%Y-%m-%d %H:%M:%S} {system()}\n{entry}\n\n")
        return path
    return None


class _Templates(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        write(f"{record.name}: {str(record.msg).replace('%s', '…')}")


def start_logging() -> None:
    """Log the engine's warnings without their values, and the calls under way in a hard crash."""
    logging.getLogger("circwave").addHandler(_Templates(logging.WARNING))
    with suppress(OSError):  # on Windows, another open window holds the file
        if log_path().stat().st_size > MOST_BYTES:
            log_path().replace(log_path().with_suffix(".old.log"))
    with suppress(OSError):
        faulthandler.enable(log_path().open("ab"))
