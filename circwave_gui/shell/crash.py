"""An unexpected error is logged and shown, and the window stays open."""

import sys
import threading
from collections import Counter
from pathlib import Path

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QApplication, QMessageBox

from circwave_gui.base import log

MOST_REPEATS = 3  # an error in painting comes back with every frame


class CrashReporter(QObject):
    """Takes over Python's hooks for uncaught errors, from any thread, until `uninstall`."""

    _caught = Signal(str, object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.dialog: QMessageBox | None = None
        self._seen: Counter[str] = Counter()
        self._caught.connect(self._report, Qt.ConnectionType.QueuedConnection)
        self._former = sys.excepthook, threading.excepthook
        sys.excepthook = lambda _, error, __: self._catch(error)
        threading.excepthook = lambda hooked: self._catch(hooked.exc_value)

    def uninstall(self) -> None:
        sys.excepthook, threading.excepthook = self._former

    def _catch(self, error: BaseException | None) -> None:
        if isinstance(error, KeyboardInterrupt):
            QApplication.closeAllWindows()
        elif error is not None and not isinstance(error, SystemExit):
            details = log.describe(error)
            self._seen[details] += 1
            if self._seen[details] <= MOST_REPEATS:
                sys.__excepthook__(type(error), error, error.__traceback__)
                # Logged now, as the event loop may never run again.
                self._caught.emit(details, log.write(details))

    def _report(self, details: str, logged: Path | None) -> None:
        if self.dialog is None:
            self.dialog = error_dialog(details, logged)
            self.dialog.finished.connect(self._forget_dialog)
            self.dialog.open()

    def _forget_dialog(self) -> None:
        self.dialog = None


def error_dialog(details: str, logged: Path | None) -> QMessageBox:
    dialog = QMessageBox(QApplication.activeWindow())
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setIcon(QMessageBox.Icon.Critical)
    dialog.setWindowTitle("CircWave")
    dialog.setTextFormat(Qt.TextFormat.PlainText)
    dialog.setText("An unexpected error stopped the last step.")
    dialog.setInformativeText(
        "What is on screen may be out of date: restart CircWave before you rely on it. "
        "Your scans are unchanged.\n\n"
        "To report the error, send the details below. They hold nothing about any patient."
        + (f" They are also in the log:\n{logged}" if logged else "")
    )
    dialog.setDetailedText(f"{log.system()}\n{details}")
    dialog.setStandardButtons(QMessageBox.StandardButton.Close)
    return dialog


def watch_for_crashes(application: QApplication) -> None:
    log.start_logging()
    CrashReporter(application)
