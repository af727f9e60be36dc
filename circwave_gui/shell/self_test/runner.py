"""`circwave --self-test`: does this installation do the whole job? It uses no patient's data."""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from circwave_gui.base.process import before_qt
from circwave_gui.base.screen import has_screen

Check = Callable[[], str]  # returns what it found, or raises


def self_test(paths: Sequence[Path], device: str, model: str | None) -> int:
    """Prints a line for each check. `paths` are the user's own files, to try in the window."""
    before_qt()
    from circwave_gui.base import log
    from circwave_gui.shell.self_test import checks

    print(log.system())
    passed = [run_check("Data folder", checks.data_folder_is_writable)]
    with _scratch() as folder:
        job = checks.SampleJob(folder, device, model)
        window = partial(_window, device=device, model=model)
        steps: list[tuple[str, Check]] = [
            ("Pictures", job.read_pictures),
            ("DICOM", job.read_dicom),
            ("Model", job.classify),
            ("Outlines", job.outline),
            ("Thickness", job.measure),
            ("Display", _display),
            ("Report", job.report),
            ("Window", partial(window, None)),
            *((path.name, partial(window, path)) for path in paths),
        ]
        passed += [run_check(title, check) for title, check in steps]
    print(f"{sum(passed)} of {len(passed)} checks passed.")
    return 0 if all(passed) else 1


def run_check(title: str, check: Check) -> bool:
    # The title goes first: Qt ends the process when it cannot use the screen.
    print(f"{title:<12} ", end="", flush=True)
    started = time.perf_counter()
    try:
        found = check()
    except Exception as error:
        print(f"FAILED  {type(error).__name__}: {error}", flush=True)
        return False
    print(f"ok      {found} ({time.perf_counter() - started:.1f} s)", flush=True)
    return True


@contextmanager
def _scratch() -> Iterator[Path]:
    """Keeps the test out of the user's records, worklist and settings."""
    former = os.environ.get("CIRCWAVE_DATA_DIR", "")
    with TemporaryDirectory(prefix="circwave-", ignore_cleanup_errors=True) as folder:
        os.environ["CIRCWAVE_DATA_DIR"] = str(Path(folder, "data"))
        try:
            yield Path(folder)
        finally:
            os.environ["CIRCWAVE_DATA_DIR"] = former


def _display() -> str:
    from PySide6.QtCore import qInstallMessageHandler

    from circwave_gui.shell.application import make_application

    if not has_screen():
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
        qInstallMessageHandler(lambda *_: None)  # it lists what a screen could do
    platform = make_application().platformName()
    return "no screen: the window is drawn in memory" if platform == "offscreen" else platform


def _window(path: Path | None, device: str, model: str | None) -> str:
    from circwave_gui.shell.self_test.window_check import try_window

    return try_window(path, device, model)
