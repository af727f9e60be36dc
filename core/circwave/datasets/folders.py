"""Class and patient from where a file lies."""

from collections.abc import Sequence
from pathlib import Path

from circwave.datasets.names import (
    KNOWN_CLASSES,
    PLAIN_FOLDER,
    class_in_name,
    class_of_numbered_folder,
    patient_in_name,
    tidy,
)


def is_class_folder(root: Path, all_roots: Sequence[Path]) -> bool:
    """In `train data/NORMAL data/OTHER`, OTHER is a class because its sibling plainly is."""
    return any(tidy(one.name) in KNOWN_CLASSES for one in all_roots if one.parent == root.parent)


def class_and_patient(root: Path, file: Path, root_is_class: bool) -> tuple[str | None, str | None]:
    """Read CLASS/PATIENT/…, CLASS/CLASS-PATIENT-N and AMD1/… below `root`."""
    inside = (file if file.is_dir() else file.parent).relative_to(root).parts
    folders = [name for name in inside if not PLAIN_FOLDER.fullmatch(tidy(name))]
    if root_is_class and not KNOWN_CLASSES.intersection(map(tidy, folders)):
        folders.insert(0, root.name)
    if not folders:
        patient = patient_in_name(file)
        return class_in_name(file) if patient else None, patient
    # DATA/SITE/NORMAL/…: what lies above a folder that is plainly a class is no class.
    first = next((k for k, name in enumerate(folders) if tidy(name) in KNOWN_CLASSES), 0)
    if label := class_of_numbered_folder(folders[first]):
        return label, folders[first]
    patient_folders = folders[first + 1 :]
    return tidy(folders[first]), patient_folders[0] if patient_folders else patient_in_name(file)
