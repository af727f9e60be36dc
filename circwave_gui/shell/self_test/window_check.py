"""The self-test's turn at the real window: open, classify, draw, close."""

import gc
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from PySide6.QtCore import QEvent, QEventLoop, QTimer
from PySide6.QtWidgets import QApplication

from circwave.errors import CircWaveError
from circwave_gui.base.jobs import Worker
from circwave_gui.shell.main_window import MainWindow
from circwave_gui.shell.self_test.checks import require

PATIENCE_S = 180
POLL_MS = 20


def try_window(path: Path | None, device: str, model: str | None) -> str:
    """With the first scan in `path`, or with the sample."""
    require(QApplication.instance(), "It needs the display.")
    with _window(device, model) as (window, errors):
        state = window.state
        if path is None:
            window.opener.open_sample()
        else:
            window.open_paths([path])
        _wait_for(lambda: state.scan, errors)
        window.classifier.start()
        _wait_for(lambda: state.analysis and state.analysis.complete, errors)
        window.worklist.clear()  # a folder's other scans
        _wait_for(lambda: not any(worker.busy for worker in window.findChildren(Worker)), errors)
        window.grab()
        require(not errors, " ".join(errors))
        assert state.scan and state.analysis
        size = " x ".join(map(str, state.scan.pixels.shape))
        return f"{size} shown: {state.analysis.verdict}"


@contextmanager
def _window(device: str, model: str | None) -> Iterator[tuple[MainWindow, list[str]]]:
    """A shown window, and the errors that it would have told the user of."""
    errors: list[str] = []
    former = sys.excepthook
    sys.excepthook = lambda kind, error, _: errors.append(f"{kind.__name__}: {error}")
    gc.disable()  # a collection on a worker would destroy widgets there
    window = MainWindow(device, model)
    window.state.error.connect(errors.append)
    window.show()
    try:
        yield window, errors
    finally:
        window.close()
        window.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        gc.collect()
        sys.excepthook = former


def _wait_for(done: Callable[[], object], errors: list[str]) -> None:
    deadline = time.monotonic() + PATIENCE_S
    loop = QEventLoop()
    while time.monotonic() < deadline:
        QTimer.singleShot(POLL_MS, loop.quit)
        loop.exec()
        require(not errors, " ".join(errors))
        if done():
            return
    raise CircWaveError(f"The window did not finish in {PATIENCE_S} s.")
