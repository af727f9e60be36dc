"""Tells Numba where kernels are kept: in the user's own copy of those that were shipped."""

import atexit
import os
import shutil
import sys
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path

import platformdirs
from numba.core.caching import UserWideCacheLocator


@cache
def folder() -> Path:
    if not getattr(sys, "frozen", False):  # the build is compiling them
        return Path(os.environ["NUMBA_CACHE_DIR"])
    (shipped,) = (Path(__file__).parent / "kernels").iterdir()  # named anew by each build
    own = platformdirs.user_cache_path("CircWave", appauthor=False) / f"kernels-{shipped.name}"
    with suppress(OSError):
        if not own.is_dir():
            own.parent.mkdir(parents=True, exist_ok=True)
            _copy(shipped, own.parent).rename(own)  # whole or not at all
        tempfile.TemporaryFile(dir=own).close()
        return own
    return _copy(shipped, None)  # the user has no home to write to


def _copy(shipped: Path, parent: Path | None) -> Path:
    copy = Path(tempfile.mkdtemp(prefix="circwave-", dir=parent))
    atexit.register(shutil.rmtree, copy, ignore_errors=True)
    for kernel in shipped.iterdir():
        shutil.copyfile(kernel, copy / kernel.name)
    return copy


class Locator(UserWideCacheLocator):
    def get_cache_path(self) -> str:
        return str(folder())

    def get_source_stamp(self) -> None:
        """The source cannot change: each build has a folder of its own."""
