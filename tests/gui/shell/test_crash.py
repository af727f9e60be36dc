import logging
import threading

import pytest
from PySide6.QtCore import QObject, QTimer

from circwave_gui.base import log
from circwave_gui.shell.crash import MOST_REPEATS, CrashReporter

pytestmark = pytest.mark.qt_no_exception_capture


@pytest.fixture
def reporter(qapp):
    parent = QObject()
    reporter = CrashReporter(parent)
    yield reporter
    reporter.uninstall()
    if reporter.dialog:
        reporter.dialog.close()


def fail_on_a_patient():
    try:
        raise FileNotFoundError(2, "No such file", "/scans/Müller, Zoë/P-4711.e2e")
    except OSError as error:
        wrapped = KeyError("Müller")
        wrapped.add_note("P-4711")
        raise wrapped from error


@pytest.mark.parametrize(
    "start",
    [lambda work: QTimer.singleShot(0, work), lambda work: threading.Thread(target=work).start()],
    ids=["slot", "thread"],
)
def test_an_error_is_shown_and_logged_without_the_patient(qtbot, reporter, start):
    start(fail_on_a_patient)
    qtbot.waitUntil(lambda: reporter.dialog is not None and reporter.dialog.isVisible())
    assert str(log.log_path()) in reporter.dialog.informativeText()
    for text in (log.log_path().read_text("utf-8"), reporter.dialog.detailedText()):
        assert "KeyError" in text
        assert "caused by FileNotFoundError (errno 2)" in text
        assert "fail_on_a_patient" in text
        assert not any(secret in text for secret in ("Müller", "4711", "scans"))


def test_a_repeating_error_gives_one_dialog_and_a_short_log(qtbot, qapp, reporter):
    for _ in range(20):
        QTimer.singleShot(0, fail_on_a_patient)
    qtbot.waitUntil(lambda: reporter.dialog is not None)
    assert [w for w in qapp.topLevelWidgets() if w.isVisible()] == [reporter.dialog]
    assert log.log_path().read_text("utf-8").count("KeyError") == MOST_REPEATS


def test_the_dialog_comes_even_when_no_log_can_be_written(qtbot, reporter, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("CIRCWAVE_DATA_DIR", str(tmp_path / "file" / "folder"))
    QTimer.singleShot(0, fail_on_a_patient)
    qtbot.waitUntil(lambda: reporter.dialog is not None)
    assert "KeyError" in reporter.dialog.detailedText()


def test_warnings_lose_their_values_and_a_long_log_is_begun_anew(monkeypatch):
    monkeypatch.setattr(log.faulthandler, "enable", lambda file: file.close())
    monkeypatch.setattr(logging.getLogger("circwave"), "handlers", [])
    log.log_path().write_text("x" * (log.MOST_BYTES + 1))
    log.start_logging()
    logging.getLogger("circwave.devices").warning("The GPU failed on %s", "Müller")
    logging.getLogger("pydicom").warning("Müller")
    text = log.log_path().read_text("utf-8")
    assert "The GPU failed on …" in text
    assert "Müller" not in text
    assert len(text) < 500
