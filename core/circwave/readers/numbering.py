"""Decide from their names whether a folder's pictures count through one volume."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from circwave.readers.faults import MAX_BSCANS

_FEWEST_STRIDES = 4  # equal steps between numbers that are no accident
_WIDEST_GAP = 8  # a number further from the rest, such as a year, is a stray's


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


def longest_count(files: Sequence[Path]) -> dict[Path, int]:
    """The most files whose names count through one volume, in order, with each one's place."""
    alike: dict[object, list[tuple[int, Path]]] = defaultdict(list)
    for file in files:
        name = name_parts(file)
        for place in range(1, len(name), 2):
            alike[name[:place], name[place + 1 :]].append((int(name[place]), file))
    if not alike:
        return {}
    most = max(alike.values(), key=len)
    numbered = sorted(most, key=lambda each: each[0])
    numbers = [number for number, _ in numbered]
    if not 2 <= len(numbers) <= MAX_BSCANS or len(set(numbers)) < len(numbers):
        return {}
    if counted([file for _, file in numbered]):
        return {file: number for number, file in numbered}
    steps = np.diff(numbers)
    if len(steps) >= _FEWEST_STRIDES and (steps == steps[0]).all():  # such as every fourth B-scan
        return {file: place for place, (_, file) in enumerate(numbered)}
    stretches = np.split(np.arange(len(numbers)), np.flatnonzero(steps > _WIDEST_GAP) + 1)
    kept = [numbered[index] for index in max(stretches, key=len)]
    return {file: number for number, file in kept} if counted([f for _, f in kept]) else {}
