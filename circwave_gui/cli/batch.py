"""The loop over PATH arguments that `info`, `classify`, `measure` and `history` share."""

import argparse
import json
import os
import sys
import warnings
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import chain
from math import prod
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING, Any, Protocol

from circwave.errors import CircWaveError
from circwave.workers import Workers

if TYPE_CHECKING:
    from circwave.readers import Series
    from circwave.scan import Scan

Record = dict[str, Any]
Group = list[tuple[str, "Series"]]
Outcome = tuple["Item | Record", object]  # a scan that did not load has its error's record alone

# Single pictures are handed over this many at a time, so that a network sees full batches.
GROUP_BSCANS = 16
GROUP_PIXELS = 2**25
PIXELS_AT_ONCE = 2**27  # in all the groups under way, of which there may always be two


@dataclass(frozen=True)
class Item:
    source: str  # as the user wrote it
    series: "Series"
    scan: "Scan"


class Results(Protocol):
    def __call__(
        self, scans: Sequence["Scan"], *, cancelled: Callable[[], bool]
    ) -> Iterator[object]:
        """For each scan a result or an error. Several threads call it at once."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="PATH", help="a scan, or a folder to search")
    parser.add_argument("--json", action="store_true", help="print one line of JSON per scan")
    add_reading_arguments(parser)


def add_reading_arguments(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(grouping="auto")
    grouping = parser.add_mutually_exclusive_group()
    for choice, meaning in (("volume", "one volume"), ("separate", "separate scans")):
        grouping.add_argument(
            f"--{choice}",
            dest="grouping",
            action="store_const",
            const=choice,
            help=f"take a folder's pictures as {meaning}, whatever their names",
        )
    by_hand = parser.add_argument_group("for files that do not say (marked as entered by hand)")
    by_hand.add_argument("--eye", type=str.upper, choices=("OD", "OS"), help="right or left eye")
    for axis, what in (("axial", "rows"), ("lateral", "columns"), ("between", "B-scans")):
        by_hand.add_argument(
            f"--{axis}-um", type=float, metavar="UM", help=f"micrometres between {what}"
        )


def with_entered(scan: "Scan", arguments: argparse.Namespace) -> "Scan":
    return scan.with_entered(
        eye=arguments.eye,
        axial=arguments.axial_um,
        lateral=arguments.lateral_um,
        between=arguments.between_um,
    )


def describe(item: Item) -> Record:
    """The fields that every command prints."""
    scan = item.scan
    return {
        "source": item.source,
        "series": scan.series,
        **({"member": scan.member} if scan.member else {}),
        "shape": list(scan.pixels.shape),
        "eye": scan.eye,
        "spacing_um": {
            axis: getattr(scan.spacing, axis) for axis in ("axial", "lateral", "between")
        },
        "spacing_estimated": scan.spacing.estimated,
        "patient": {"name": scan.patient.name, "id": scan.patient.id},
        "acquired": scan.acquired and scan.acquired.isoformat(),
        "scanner": scan.scanner,
        "pattern": scan.pattern,
        "missing": list(scan.missing),
        "entered_by_hand": sorted(scan.entered_by_hand),
        "notes": list(scan.notes),
    }


def title(record: Record) -> str:
    inside = f", {record['member']}" if "member" in record else ""
    return record["source"] + inside + (f" (series {record['series']})" if record["series"] else "")


def identity(record: Record) -> str:
    """One folder or file may hold many patients, so the source alone does not say."""
    from circwave_gui.base import wording

    patient, entered = record["patient"], " and ".join(record["entered_by_hand"])
    line = wording.identity(patient["name"], patient["id"], record["eye"], record["acquired"])
    return f"{line}; {entered} entered by hand" if entered else line


def run(
    arguments: argparse.Namespace,
    process: Callable[[Item, Any], Record],
    as_text: Callable[[Record], str] | None,
    *,
    results: Results | None = None,
    on_record: Callable[[Record], None] | None = None,
) -> int:
    """Print a record for each scan and return the exit status.

    `results` is given each group of scans, and from each outcome `process` makes a command's own
    fields. An error fails that scan alone. `on_record` sees every record, errors too, even once
    nobody reads the output. Without `as_text`, only errors are printed.
    """
    from tqdm import tqdm

    warnings.filterwarnings("ignore", module="PIL|pydicom")  # what matters becomes an error line
    listing = [entry for path in arguments.paths for entry in _listed(path, arguments.grouping)]
    failures = 0
    hidden = None if len(listing) > 1 else True  # None: unless standard error is a terminal
    with (
        tqdm(total=len(listing), unit="scan", leave=False, disable=hidden) as progress,
        closing(_outcomes(listing, arguments, results)) as outcomes,
    ):
        for item, outcome in outcomes:
            record = _processed(item, outcome, process) if isinstance(item, Item) else item
            del item, outcome  # or a large scan stays while the next two are read
            failures += "error" in record
            if on_record:
                on_record(record)
            try:
                with progress.external_write_mode():
                    _show(record, as_text, arguments.json)
            except BrokenPipeError:  # as after `| head`
                discard_output()
                if not on_record:
                    return 1
            progress.update()
    return 1 if failures else 0


def discard_output() -> None:
    """Once nobody reads it: Python flushes again at exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _listed(path: str, grouping: Any) -> Group:
    from circwave.readers import find_series

    found = list(find_series(path, grouping=grouping))
    if len(found) == 1 and found[0].format != "picture":
        return [(path, found[0])]
    return [(_as_given(path, series.source), series) for series in found]


def _as_given(path: str, source: Path) -> str:
    """`source`, beginning with the user's own spelling of `path`."""
    given = Path(path).parts
    if source.parts[: len(given)] != given:
        return str(source)
    return os.path.join(path, *source.parts[len(given) :])  # noqa: PTH118


def _groups(listing: Group) -> Iterator[Group]:
    group: Group = []
    bscans = pixels = 0
    for source, series in listing:
        shape = series.shape or (1, 0, 0)
        group.append((source, series))
        bscans, pixels = bscans + shape[0], pixels + prod(shape)
        if bscans >= GROUP_BSCANS or pixels >= GROUP_PIXELS:
            yield group
            group, bscans, pixels = [], 0, 0
    if group:
        yield group


def _outcomes(
    listing: Group, arguments: argparse.Namespace, results: Results | None
) -> Generator[Outcome, None, None]:
    """In the listing's order. Closing it cancels the work that has gone ahead.

    One thread takes a group from its files to its results: more threads than cores would spend
    their time waiting for Python's lock.
    """
    closed = Event()

    def load(source: str, series: "Series") -> Item | Record:
        try:
            return Item(source, series, with_entered(series.load(), arguments))
        except Exception as error:
            return _failure(source, series, error)

    def work(group: Group) -> list[Outcome]:
        items = [load(*entry) for entry in group]
        scans = [item.scan for item in items if isinstance(item, Item)]
        outcomes = results(scans, cancelled=closed.is_set) if results else iter(scans)
        return [(item, next(outcomes) if isinstance(item, Item) else None) for item in items]

    def share(group: Group) -> float:
        return min(sum(prod(series.shape or ()) for _, series in group) / PIXELS_AT_ONCE, 1 / 2)

    workers = _workers(analysing=results is not None)
    try:
        yield from chain.from_iterable(workers.map(work, _groups(listing), share))
    finally:
        closed.set()


def _workers(analysing: bool) -> Workers:
    if analysing:
        from circwave.analysis.parallel import analysis_workers

        return analysis_workers()
    from circwave.readers.pixels import DECODING_THREADS

    return Workers(DECODING_THREADS)


def _processed(item: Item, outcome: object, process: Callable[[Item, Any], Record]) -> Record:
    if isinstance(outcome, Exception):
        return _failure(item.source, item.series, outcome)
    try:
        return describe(item) | process(item, outcome)
    except Exception as error:
        return _failure(item.source, item.series, error)


def _failure(source: str, series: "Series", error: Exception) -> Record:
    unexpected = f"{source}: an unexpected error stopped this scan ({error!r})."
    sentence = str(error) if isinstance(error, CircWaveError) else unexpected
    return {"source": source, "series": series.index, "error": sentence}


def _show(record: Record, as_text: Callable[[Record], str] | None, as_json: bool) -> None:
    if as_json and (as_text or "error" in record):
        print(json.dumps(record), flush=True)
    elif "error" in record:
        print(f"circwave: {record['error']}", file=sys.stderr)
    elif as_text:
        notes = (f"  Note: {note}" for note in record["notes"])
        print("\n".join([as_text(record), *notes]), flush=True)
