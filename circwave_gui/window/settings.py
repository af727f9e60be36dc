"""Where the window keeps its preferences: a file beside the user's records."""

import os
from pathlib import Path

import platformdirs
from PySide6.QtCore import QSettings

FORMAT_VERSION = 1


def data_folder() -> Path:
    """The user's private folder. CIRCWAVE_DATA_DIR moves it."""
    default = platformdirs.user_data_path("CircWave", appauthor=False)
    folder = Path(os.environ.get("CIRCWAVE_DATA_DIR") or default)
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def settings() -> QSettings:
    """Each format version has its own file, so no version misreads or overwrites another's."""
    path = data_folder() / f"settings-v{FORMAT_VERSION}.ini"
    return QSettings(str(path), QSettings.Format.IniFormat)
