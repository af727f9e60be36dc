"""The user's data folder, which holds the records, the settings and the log."""

import os
from contextlib import suppress
from pathlib import Path

import platformdirs

from circwave.errors import CircWaveError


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
