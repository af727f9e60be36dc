"""Keeps Python's lock free for the GUI thread. Imports nothing heavy: it runs before Qt."""

import ctypes
import gc
import os
import sys
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

# Qt takes the lock anew for each call into Python, some hundreds in a frame. Beside a busy
# worker each of them waits this long; Python's default is 5 ms.
SWITCH_INTERVAL_S = 0.0002
_FULL_EVERY = 50


def _torch_libraries() -> Path:
    spec = find_spec("torch")
    assert spec and spec.origin
    return Path(spec.origin).parent / "lib"


def before_qt() -> None:
    """On Windows, torch's core library is reported to fail when it is loaded after Qt's."""
    if sys.platform == "win32":
        with suppress(OSError):  # importing torch says why
            ctypes.CDLL(str(_torch_libraries() / "c10.dll"))


def preload_torch() -> None:
    """Load torch's large libraries without the lock, which `import torch` holds for 0.2 s.

    A call through ctypes releases it. None of these libraries touches Python, and a failure
    is left for the import to report. On Windows torch loads them this way itself.
    """
    if sys.platform != "win32":
        dlopen = ctypes.CDLL(None).dlopen
        suffix = ".dylib" if sys.platform == "darwin" else ".so"
        for name, scope in (("libtorch_global_deps", os.RTLD_GLOBAL), ("libtorch", os.RTLD_LOCAL)):
            dlopen(os.fsencode(_torch_libraries() / f"{name}{suffix}"), os.RTLD_NOW | scope)


class Collector:
    """Collects garbage when called, from the GUI thread, in place of Python's own collections.

    Those would destroy widgets on whichever thread set them off, and a full one walks the half
    million objects that importing torch leaves behind. Those are frozen instead.
    """

    def __init__(self) -> None:
        gc.disable()
        self._modules = self._rounds = 0

    def __call__(self) -> None:
        if len(sys.modules) > self._modules + 20:
            self._modules = len(sys.modules)
            gc.freeze()
        self._rounds += 1
        gc.collect(2 if self._rounds % _FULL_EVERY == 0 else 0)
