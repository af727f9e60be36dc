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
    with reading(folder), os.scandir(folder) as listing:
        for entry in listing:
            if not entry.name.startswith(".") and entry.name.lower() not in _LITTER:
                is_folder = os.path.isdir(entry) if entry.is_symlink() else entry.is_dir()  # noqa: PTH112
                (folders if is_folder else files).append(folder / entry.name)
    return sorted(files, key=name_parts), sorted(folders, key=name_parts)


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
