"""Writing a file whole or not at all, and never over another unless asked."""

import os
import secrets
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from circwave.errors import CircWaveError

_OPEN_FILES = Path("/proc/self/fd")


def check_target(path: Path, *, replace: bool = False, inputs: Iterable[Path] = ()) -> None:
    """Refuse a target that `write_whole` would refuse, before long work is spent on it, and one
    that is any of `inputs`, under whatever name."""
    with _explained(path):
        if path.is_file() and any(_same_file(path, each) for each in inputs):
            raise CircWaveError(f"{path} is an input, so it was left as it is.")
    _check_name(path, replace)
    with _explained(path):  # only a trial tells: `os.access` is blind to Windows' permissions
        trial = _draft_beside(path)
        trial.touch(exist_ok=False)
        trial.unlink()


def _same_file(path: Path, other: Path) -> bool:
    try:
        return path.samefile(other)
    except OSError:
        return False


def _draft_beside(path: Path) -> Path:
    """In plain sight: a hidden leftover would keep a patient's report where nobody looks."""
    return path.with_name(f"{path.stem[:40]} (unfinished {secrets.token_hex(4)}).part")


def _nameless_in(folder: Path) -> BinaryIO | None:
    """A file that vanishes if the program is killed. Only Linux's own file systems have them."""
    if sys.platform == "linux" and _OPEN_FILES.is_dir():
        with suppress(OSError):
            return os.fdopen(os.open(folder, os.O_TMPFILE | os.O_WRONLY, 0o666), "wb")
    return None


def _check_name(path: Path, replace: bool) -> None:
    with _explained(path):
        if path.is_dir():
            raise CircWaveError(f"{path} is a folder, not a file.")
        if not path.parent.is_dir():
            raise CircWaveError(f"{path} cannot be written: there is no folder {path.parent}.")
        if path.exists() and not replace:
            raise FileExistsError


@contextmanager
def write_whole(path: Path, *, replace: bool = False) -> Iterator[BinaryIO]:
    """Yield a file that takes the name `path` only once the block has ended without a fault."""
    _check_name(path, replace)
    draft = _draft_beside(path)
    try:
        with _explained(path):
            nameless = _nameless_in(path.parent)
            with nameless or draft.open("xb") as file:
                yield file
                file.flush()
                os.fsync(number := file.fileno())
                if nameless:  # `src_dir_fd` only makes Python follow the link
                    os.link(_OPEN_FILES / str(number), draft, src_dir_fd=number)
            if not replace:
                # Claims the name, which another program may have taken since the check. A hard
                # link would do it in one step, but memory sticks and network shares have none.
                path.touch(exist_ok=False)
            draft.replace(path)
    finally:
        with suppress(OSError):
            draft.unlink()


def save_bytes(path: Path, content: bytes, *, replace: bool = False) -> None:
    with write_whole(path, replace=replace) as file:
        file.write(content)


def unused_path(path: Path) -> Path:
    """`path`, or the first of `name (2).ext`, `name (3).ext`, ... that does not exist."""
    candidate, number = path, 1
    while candidate.exists():
        number += 1
        candidate = path.with_stem(f"{path.stem} ({number})")
    return candidate


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except FileExistsError as error:
        raise CircWaveError(f"{path} already exists and was left as it is.") from error
    except OSError as error:
        raise CircWaveError(f"{path} cannot be written: {error.strerror or error}.") from error
