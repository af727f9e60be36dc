"""Where the window keeps its preferences: a file beside the user's records."""

import os
from contextlib import suppress
from pathlib import Path

import platformdirs
from PySide6.QtCore import QSettings

from circwave.errors import CircWaveError

FORMAT_VERSION = 1


def data_folder() -> Path:
    """The user's private folder, made if it can be. CIRCWAVE_DATA_DIR moves it."""
    default = platformdirs.user_data_path("CircWave", appauthor=False)
    folder = Path(os.environ.get("CIRCWAVE_DATA_DIR") or default)
    with suppress(CircWaveError):  # scans open without it; whatever writes there says why it cannot
        made_folder(folder)
    return folder


def made_folder(folder: Path) -> Path:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise CircWaveError(
            f"The folder {folder} cannot be made ({error.strerror}), so nothing can be saved "
            "there. CIRCWAVE_DATA_DIR names another place for CircWave's data."
        ) from error
    return folder


def settings() -> QSettings:
    """Each format version has its own file, so no version misreads or overwrites another's."""
    path = data_folder() / f"settings-v{FORMAT_VERSION}.ini"
    return QSettings(str(path), QSettings.Format.IniFormat)
