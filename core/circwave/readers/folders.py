"""Walk folders in the order that people number things, past what operating systems leave."""

import os
from collections.abc import Iterator
from pathlib import Path

from circwave.errors import CircWaveError
from circwave.readers.faults import reading
from circwave.readers.numbering import name_parts

_LITTER = {"thumbs.db", "__macosx", "@eadir", "$recycle.bin", "system volume information"}


def entries(folder: Path) -> tuple[list[Path], list[Path]]:
    """The files and the folders directly in `folder`."""
    files: list[Path] = []
    folders: list[Path] = []
    with reading(folder):
        for name, is_folder in _listing(folder):
            if not name.startswith(".") and name.lower() not in _LITTER:
                (folders if is_folder else files).append(folder / name)
    return sorted(files, key=name_parts), sorted(folders, key=name_parts)


def _listing(folder: Path) -> list[tuple[str, bool]]:
    if in_archive(folder):
        return [(path.name, path.is_dir()) for path in folder.iterdir()]
    with os.scandir(folder) as listing:
        return [
            (entry.name, os.path.isdir(entry) if entry.is_symlink() else entry.is_dir())  # noqa: PTH112
            for entry in listing
        ]


def in_archive(path: Path) -> bool:
    return hasattr(path, "archive")  # asked so that `zipped` loads only when there is one


def walk(root: Path) -> Iterator[tuple[Path, list[Path] | CircWaveError]]:
    """Each folder once, even if linked to twice, with its files or why they cannot be listed."""
    pending, visited = [root], set()
    while pending:
        folder = pending.pop()
        if (real := folder.resolve()) in visited:
            continue
        visited.add(real)
        try:
            files, folders = entries(folder)
        except CircWaveError as error:
            yield folder, error
        else:
            yield folder, files
            pending += reversed(folders)
