"""Decide from their names whether a folder's pictures count through one volume."""

import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path

from circwave.readers.faults import MAX_BSCANS


def name_parts(path: Path) -> tuple[str | int, ...]:
    """Words and numbers in turn. As a sort key it puts `Scan (9)` before `Scan (10)`."""
    parts = re.split(r"(\d+)", unicodedata.normalize("NFC", path.name).casefold())
    return tuple(int(part) if place % 2 else part for place, part in enumerate(parts))


def counted(files: Sequence[Path]) -> list[int] | None:
    """Each file's number, if the names differ in that alone and few numbers are skipped."""
    if len(files) > MAX_BSCANS:  # a data set, as no scanner takes so many
        return None
    names = [name_parts(file) for file in files]
    if len({len(name) for name in names}) != 1:
        return None
    varying = [column for column in zip(*names, strict=True) if len(set(column)) > 1]
    if len(varying) != 1 or not isinstance(varying[0][0], int):
        return None
    numbers = [int(number) for number in varying[0]]
    skipped = max(numbers) - min(numbers) + 1 - len(numbers)
    distinct = len(set(numbers)) == len(numbers)
    return numbers if distinct and skipped <= 1 + len(numbers) // 6 else None
