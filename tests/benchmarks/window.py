"""The window's speed: `xvfb-run -a -s "-screen 0 1920x1080x24" python -m tests.benchmarks.window`.

Each figure comes from a fresh process that starts as `circwave PATH` does, with every pane open.
The scan is a real volume of 49 B-scans from the test data, or else the synthetic sample.
The rows for a returning patient need the test data.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from functools import cache
from pathlib import Path
from statistics import median, quantiles

from tests.benchmarks.returning import make_clinic

STARTS = 7
CLICKS = 9
PATIENTS = 5
READING_S = 1  # that a doctor stays with a patient, at least
KEY_REPEAT_S = 1 / 30
TICK_MS = 2
PROCESS_LIMIT_S = 600


def until(condition, limit_s=120, every_ms=1):
    """Run the event loop, asleep between events as it is in the application."""
    from PySide6.QtCore import QEventLoop, QTimer

    loop, deadline = QEventLoop(), time.monotonic() + limit_s
    poll = QTimer(interval=every_ms)
    poll.timeout.connect(
        lambda: loop.exit(0) if condition() else time.monotonic() > deadline and loop.exit(1)
    )
    poll.start()
    if loop.exec():
        raise TimeoutError("the window did not get there")


def pause(seconds):
    end = time.monotonic() + seconds
    until(lambda: time.monotonic() > end)


@cache
def paint_watch():
    """Made once, since defining a Qt class would count towards the frame."""
    from PySide6.QtCore import QEvent, QObject

    class Watch(QObject):
        def eventFilter(self, watched, event):
            self.seen = self.seen or (event.type() == QEvent.Type.Paint and bool(self.wanted()))
            return False

    return Watch()


def painted(widget, wanted):
    """Wait for the end of the first frame that `widget` begins while `wanted()` holds."""
    watch = paint_watch()
    watch.seen, watch.wanted = False, wanted
    widget.installEventFilter(watch)
    until(lambda: watch.seen)
    widget.removeEventFilter(watch)


def open_viewer(path):
    from circwave_gui.cli import view

    parser = argparse.ArgumentParser()
    view.add_arguments(parser)
    _, window = view.start(parser.parse_args([path]))
    sys.excepthook = lambda *fault: (sys.__excepthook__(*fault), os._exit(1))
    painted(window.workspace.bscan.viewport(), lambda: window.state.scan)
    return window


def start_viewer(path):
    open_viewer(path)
    return time.time()


def start_bare(_path):
    import numpy as np
    import pyqtgraph as pg

    pg.mkQApp()
    view = pg.GraphicsLayoutWidget()
    view.addViewBox().addItem(pg.ImageItem(np.zeros((512, 496), np.uint8)))
    view.resize(view.screen().availableSize())
    view.show()
    painted(view.viewport(), lambda: True)
    return time.time()


class Stalls:
    """The longest wait of a fast timer, for each phase of the session."""

    def __init__(self):
        from PySide6.QtCore import Qt, QTimer

        self.longest, self.phase, self._last = {}, None, time.perf_counter()
        self._timer = QTimer(interval=TICK_MS, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)
        self._timer.start()

    def _tick(self):
        now = time.perf_counter()
        self.longest[self.phase] = max(self.longest.get(self.phase, 0), now - self._last)
        self._last = now


def click_to_heat_map(window):
    """Seconds from the click to the frame with the verdict and heat map of the B-scan on screen."""
    state, heat = window.state, window.workspace.heat.view
    began = time.perf_counter()
    window.workspace.verdict.button.click()
    painted(heat.viewport(), lambda: state.bscan_result)
    return time.perf_counter() - began


def browse_while_classifying(window):
    """From each repeat of a held arrow key to its frame: seconds, and those of the GUI thread.

    Sub-bands follow when ready.
    """
    state, space = window.state, window.workspace
    frames, step = [], 1
    window.classifier.start()
    while window.classifier.busy:
        step = step if 0 <= state.index + step < len(state.bscan_results) else -step
        began, busy = time.perf_counter(), time.thread_time()
        window.menus.action("Next B-scan" if step > 0 else "Previous B-scan").trigger()
        painted(space.bscan.viewport(), lambda: True)
        frames.append((time.perf_counter() - began, time.thread_time() - busy))
        pause(KEY_REPEAT_S - frames[-1][0])
    return frames


def browse(window, count=200):
    frames = []
    while len(frames) < count:
        analyse_anew(window)
        frames += browse_while_classifying(window)
    return frames


def analyse_anew(window):
    """Or the pipeline would hand back the analysis that it has kept."""
    window.engine._shared = type(window.engine._shared)()
    window.state.set_analysis(window.state.scan, None)


def idle(window):
    from circwave_gui.base.jobs import Worker

    workers = window.findChildren(Worker)
    for _ in range(3):  # a timer may be about to start the next job
        until(lambda: not any(worker.busy for worker in workers), 300, every_ms=50)
        pause(0.15)


def next_patient(window):
    """Seconds from the key to the frame with both eyes' change, and to last time's B-scan."""
    patient, space = window.patient, window.workspace
    before, began = patient.overview.shown.patient, time.perf_counter()

    def arrived():
        return patient.overview.shown.patient != before

    window.worklist.select_next()
    painted(space.bscan.viewport(), arrived)
    both = time.perf_counter() - began
    assert [bool(one.change) for one in patient.overview.headlines.values()] == [True, True]
    if space.comparison.state.scan is None:
        painted(space.other.view.viewport(), lambda: space.comparison.state.scan)
    return both, time.perf_counter() - began


def clinic(path):
    """In the Read layout, once the whole list is analysed."""
    from circwave_gui.session.overview import forget_comparisons

    window = open_viewer(path)
    window.workspace.set_reading(True)
    until(lambda: window.engine.info)
    idle(window)
    found = {"ahead": [], "cold": []}
    for turn in range(PATIENTS - 1):
        pause(READING_S)
        idle(window)
        if turn % 2:
            window.patient.cache.clear()
            forget_comparisons()
        found["cold" if turn % 2 else "ahead"].append(next_patient(window))
    idle(window)
    return found | {"frames": browse(window, 100)}


def session(path):
    window = open_viewer(path)
    state, space, stalls = window.state, window.workspace, Stalls()
    stalls.phase = "loading the model"
    until(lambda: space.explainer.shown is not None and space.measuring.measurer.measurement)
    pause(0.5)

    stalls.phase = "classifying"
    clicks, volumes = [], []
    for turn in range(CLICKS):
        analyse_anew(window)
        state.go_to((turn + 1) * len(state.scan) // (CLICKS + 1))
        pause(0.3)
        began = time.perf_counter()
        clicks.append(click_to_heat_map(window))
        until(lambda: state.analysis)
        volumes.append(time.perf_counter() - began)

    stalls.phase = "browsing while classifying"
    frames = browse(window)

    stalls.phase = "previewing and exporting"
    dialog = window.reports.export()
    until(lambda: dialog.preview.image is not None)
    options = dialog.options
    dialog.reject()
    with tempfile.TemporaryDirectory() as folder:
        export(window, Path(folder), options)

    stalls.phase = "opening the next scan"
    for _ in range(3):
        window.opener.close_scan()
        window.open_paths([Path(path)])
        until(lambda: state.scan and space.measuring.measurer.measurement)
    return {
        "device": window.engine.device_name,
        "size": window.size().toTuple(),
        "bscans": len(state.scan),
        "clicks": clicks,
        "volumes": volumes,
        "frames": frames,
        "stalls": stalls.longest,
    }


def export(window, folder, options):
    from circwave_gui.report.saving import FORMATS
    from circwave_gui.report.subject import Subject

    subject = Subject(window.state.scan, result=window.state.result)
    for suffix in FORMATS:
        window.reports.save(subject, folder / f"report{suffix}", options, replace=False)
        until(lambda: not window.reports.busy)
        assert (folder / f"report{suffix}").exists(), window.error.label.text()


def in_fresh_process(function, path):
    """What the function returns there. It has a data folder of its own, and compiled bytecode."""
    script = (
        f"import os, json, tests.benchmarks.window as w; "
        f"print(json.dumps(w.{function.__name__}({str(path)!r})), flush=True); os._exit(0)"
    )
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | {"CIRCWAVE_DATA_DIR": folder, "PYTHONDONTWRITEBYTECODE": ""}
        if sys.platform == "linux" and "DISPLAY" not in environment:
            environment.setdefault("QT_QPA_PLATFORM", "offscreen")
        root = Path(__file__).parents[2]
        output = subprocess.check_output(
            [sys.executable, "-c", script], env=environment, cwd=root, timeout=PROCESS_LIMIT_S
        )
    return json.loads(output)


def real_exports():
    return (Path(os.environ.get("CIRCWAVE_TEST_DATA", "../shared/data")) / "heyex").resolve()


def sample_scan(folder):
    if (real := real_exports() / "amd").is_dir():
        return real
    from circwave.phantom import sample_volume
    from tests.gui.user import save_pictures

    return save_pictures(sample_volume(), folder / "sample")


def row(title, seconds, remark=""):
    print(f"  {title:<58}{1000 * seconds:8.1f} ms  {remark}".rstrip())


def starts(path):
    taken = {start_bare: [], start_viewer: []}
    for _ in range(STARTS + 1):
        for function, times in taken.items():
            began = time.time()
            times.append(in_fresh_process(function, path) - began)
    bare, viewer = (median(times[1:]) for times in taken.values())  # the first fills the caches
    print(f"Start, median of {STARTS}")
    row("a bare PySide6 and pyqtgraph window", bare)
    row("to the first B-scan", viewer, f"{viewer / bare:.2f} times as long")


def browsing_rows(layout, frames):
    waited, busy = zip(*frames, strict=True)
    row(f"next B-scan while classifying in {layout}, median", median(waited))
    row("the same, 95th percentile", quantiles(waited, n=20)[-1])
    row("the GUI thread's own share of it, median", median(busy))


def returning(folder):
    heyex = real_exports()
    if not heyex.is_dir():
        return
    found = in_fresh_process(clinic, make_clinic(heyex, folder / "clinic", PATIENTS))
    print("A returning patient from the list: both eyes at two visits, 49 B-scans each")
    for name, title in (("ahead", "read ahead"), ("cold", "not read ahead")):
        both, last = zip(*found[name], strict=True)
        row(f"both eyes' change and today's B-scan, {title}", median(both))
        row("and last time's B-scan", median(last))
    browsing_rows("Read", found["frames"])


def work(path):
    found = in_fresh_process(session, path)
    print(
        "{} B-scans in a {}×{} window, on {}".format(
            found["bscans"], *found["size"], found["device"]
        )
    )
    row("click to verdict and heat map on screen, the first time", found["clicks"][0])
    row(f"the same, median of {CLICKS}", median(found["clicks"]))
    row("click to the verdict for the eye, median", median(found["volumes"]))
    browsing_rows("Explain", found["frames"])
    for phase, seconds in found["stalls"].items():
        row(f"longest stall while {phase}", seconds)


def main(argv=()):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("path", nargs="?", type=Path, help="another scan")
    parser.add_argument("--returning", action="store_true", help="only a returning patient's rows")
    arguments = parser.parse_args(argv)
    path = arguments.path
    with tempfile.TemporaryDirectory() as folder:
        if not arguments.returning:
            path = path.resolve() if path else sample_scan(Path(folder))
            starts(path)
            work(path)
        returning(Path(folder))


if __name__ == "__main__":
    main(None)
