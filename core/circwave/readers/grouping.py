"""Sort a folder's pictures into volumes and separate scans."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Literal

from circwave.errors import CircWaveError
from circwave.readers import pictures
from circwave.readers.faults import MAX_BSCANS, Unreadable
from circwave.readers.likeness import eyes_among
from circwave.readers.numbering import counted, longest_count
from circwave.readers.series import Series, attempt, gaps
from circwave.readers.sniff import PICTURE
from circwave.scan import Former

Grouping = Literal["auto", "volume", "separate"]
Listing = dict[Path, list[Series]]  # each picture file, as it is by itself

NOT_ONE_EYE = (
    "The pictures of this folder are numbered like one volume, but do not all look like one eye. "
    "This is a scan by itself."
)
_FEWEST_BESIDE_STRAYS = 3  # pictures; two that count up among others are chance
_FEW_STRAYS = 3


def grouped(
    folder: Path, files: Sequence[Path], grouping: Grouping, find: Callable[[Path], list[Series]]
) -> Iterator[Series]:
    """Volumes first, then the pictures that are in none."""
    places = longest_count(files) if grouping != "separate" else {}
    beside = len(files) - len(places)
    may_count = places and beside <= max(_FEW_STRAYS, len(places))
    if not may_count and (grouping != "volume" or len(files) < 2):
        yield from (one for file in files for one in find(file))
        return
    listing = {file: find(file) for file in files}
    run = _run(listing, list(places)) if may_count else []
    if grouping == "volume":
        volumes = [run or list(files)]
    else:
        volumes = [eye for eye in eyes_among(run) if len(eye) > 1] if run else []
    in_doubt = grouping == "auto" and volumes != [run] and (volumes or counted(run))
    doubted = set(run) if in_doubt else set()
    as_one = cache(partial(_as_one, folder, listing))
    # Release 0.1 went by names alone: all of a folder was one volume, or none of it.
    was_one = len(files) <= MAX_BSCANS and counted(files) is not None
    for volume in volumes:
        numbers = [places[file] for file in volume] if run else None
        parts = [one for file in volume for one in listing[file]]
        series = attempt(folder, PICTURE.name, partial(_volume, folder, parts, numbers))
        if len(volume) < len(files):
            series = _noted(series, bool(doubted), partial(_before, as_one, parts))
        elif not was_one:
            series = _noted(series, False, partial(_formers, parts))
        yield series
    taken = {file for volume in volumes for file in volume}
    for file in files:
        for one in listing[file] if file not in taken else ():
            yield _noted(one, file in doubted, as_one if was_one else None)


def _run(listing: Listing, numbered: list[Path]) -> list[Path]:
    """The numbered pictures of one size, unless the rest of the folder is more than strays."""
    shapes = {file: [one.shape for one in found] for file, found in listing.items()}
    sizes = Counter(shapes[file][0] for file in numbered if shapes[file][0])
    usual = sizes.most_common(1)[0][0] if sizes else None
    if usual is None or usual[0] > 1:
        return []
    # A damaged picture does not count against the others: the volume will report it.
    run = [file for file in numbered if shapes[file] in ([usual], [None])]
    strays = set(listing).difference(run)
    if not strays:
        return run
    lookalikes = [file for file in strays if shapes[file] == [usual]]
    few = (
        len(strays) <= max(_FEW_STRAYS, len(run))
        and len(lookalikes) <= max(_FEW_STRAYS, len(run) // 6)
        and len(longest_count(lookalikes)) < _FEWEST_BESIDE_STRAYS  # else a second series
    )
    return run if few and len(run) >= _FEWEST_BESIDE_STRAYS and _counts_on(run, numbered) else []


def _counts_on(run: list[Path], numbered: list[Path]) -> bool:
    """Whether pictures of other sizes left few enough holes."""
    span = numbered.index(run[-1]) - numbered.index(run[0]) + 1
    return span - len(run) <= 1 + len(run) // 6


def _volume(folder: Path, parts: Sequence[Series], numbers: list[int] | None) -> Series:
    first = parts[0]
    for part in parts:
        if part.shape is None:
            raise CircWaveError(part.error)
        if part.shape[0] > 1 or part.index:
            raise Unreadable(f"{part.source.name} has several pages, so it is a volume by itself")
        if part.shape != first.shape:
            names = f"{first.source.name} and {part.source.name}"
            raise Unreadable(f"its pictures cannot be one volume, as {names} differ in size")
    _, rows, columns = first.header.pixels.shape
    absent = gaps(numbers, min(numbers), max(numbers)) if numbers else {}
    files = [part.source for part in parts]
    return pictures.volume_of(folder, files, (len(files), rows, columns), **absent)


def _noted(
    series: Series, doubted: bool, regrouped: Callable[[], tuple[Former, ...]] | None
) -> Series:
    notes = (*series.header.notes, *[NOT_ONE_EYE] * doubted)
    once = regrouped and cache(regrouped)
    return replace(series, header=replace(series.header, notes=notes, regrouped=once))


def _as_one(folder: Path, listing: Listing) -> tuple[Former, ...]:
    parts = [one for found in listing.values() for one in found]
    return _formers([attempt(folder, PICTURE.name, partial(_volume, folder, parts, None))])


def _before(as_one: Callable[[], tuple[Former, ...]], parts: list[Series]) -> tuple[Former, ...]:
    return (*as_one(), *_formers(parts))


def _formers(found: Sequence[Series]) -> tuple[Former, ...]:
    formers = []
    for series in found:
        with suppress(CircWaveError):
            scan = series.load()
            formers.append(scan.former or Former.of(scan))
    return tuple(formers)
