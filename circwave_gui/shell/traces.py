"""Folders are often named after patients. This forgets the ones that dialogs remember."""

from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QSettings

from circwave_gui.base.file_dialogs import LAST_FOLDER
from circwave_gui.base.settings import settings
from circwave_gui.session.opener import forget_paths


def forget_places() -> None:
    forget_paths()
    stored = settings()
    if folder := stored.value(LAST_FOLDER):
        with suppress(OSError):  # an earlier release hid the reports that it did not finish
            for draft in Path(str(folder)).glob(".circwave-*.part"):
                draft.unlink()
    stored.remove(LAST_FOLDER)
    qt = QSettings(QSettings.Scope.UserScope, "QtProject")  # every file dialog writes here
    for key in ("history", "lastVisited"):
        qt.remove(f"FileDialog/{key}")
