"""Where the window keeps its preferences: a file beside the user's records."""

from PySide6.QtCore import QSettings

from circwave.records.folder import data_folder

FORMAT_VERSION = 1


def settings() -> QSettings:
    """Each format version has its own file, so no version misreads or overwrites another's."""
    path = data_folder() / f"settings-v{FORMAT_VERSION}.ini"
    return QSettings(str(path), QSettings.Format.IniFormat)
