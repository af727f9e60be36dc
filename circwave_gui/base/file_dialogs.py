"""Asking the user where an export goes. The last folder is offered again."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QStandardPaths, Qt
from PySide6.QtWidgets import QFileDialog, QWidget

from circwave.files import unused_path
from circwave_gui.base.settings import settings

LAST_FOLDER = "export/folder"


def ask_for_file(
    parent: QWidget, title: str, name: str, then: Callable[[Path, bool], object]
) -> None:
    """`then` gets the path, and whether the user agreed to replace a file there."""
    suffix = Path(name).suffix

    def chosen(typed: str) -> None:
        path = Path(typed)
        settings().setValue(LAST_FOLDER, str(path.parent))
        if path.suffix.lower() == suffix:
            then(path, path.exists())
        else:  # as in "visit 1.2": the dialog asked about another name than will be written
            then(path.with_name(path.name + suffix), False)

    dialog = _dialog(parent, title, chosen)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setNameFilter(f"{suffix[1:].upper()} (*{suffix})")
    dialog.setDefaultSuffix(suffix[1:])
    dialog.selectFile(unused_path(_last_folder() / name).name)
    dialog.open()


def ask_for_folder(parent: QWidget, title: str, then: Callable[[Path], object]) -> None:
    def chosen(folder: str) -> None:
        settings().setValue(LAST_FOLDER, folder)
        then(Path(folder))

    dialog = _dialog(parent, title, chosen)
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    dialog.open()


def _dialog(parent: QWidget, title: str, chosen: Callable[[str], None]) -> QFileDialog:
    dialog = QFileDialog(parent, title, str(_last_folder()))
    dialog.accepted.connect(lambda: chosen(dialog.selectedFiles()[0]))
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return dialog


def _last_folder() -> Path:
    documents = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
    folders = (Path(str(place)) for place in (settings().value(LAST_FOLDER), documents) if place)
    return next((folder for folder in folders if folder.is_dir()), Path.home())
