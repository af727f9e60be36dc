"""`circwave report`: one scan's report, with no window and no display."""

import argparse
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from circwave.errors import CircWaveError
from circwave_gui.cli import batch, options

if TYPE_CHECKING:
    from circwave.readers import Series
    from circwave.records.saved import SavedScan
    from circwave.scan import Scan

_MOST_LISTED = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("path", metavar="PATH", type=Path, help="a scan's file or folder")
    add("-o", "--output", required=True, metavar="FILE", type=Path, help=".pdf, .png or .dcm")
    add("--series", type=int, metavar="N", help="which scan, from 0, when PATH holds several")
    add("--anonymise", action="store_true", help="leave out all that could identify the patient")
    add("--paper", type=str.lower, choices=("a4", "letter"), default="a4", help="default: a4")
    add("--heatmaps", action="store_true", help="with .dcm, save the heat maps beside it too")
    options.add_model(parser)
    add("--force", action="store_true", help="replace FILE if it exists")
    batch.add_reading_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    from circwave_gui.base.process import before_qt

    before_qt()

    from tqdm import tqdm

    from circwave.pipeline.pipeline import Pipeline, saved_adjustments
    from circwave_gui.report.content import compose
    from circwave_gui.report.saving import check_report_target, save_report

    output, series = arguments.output, _chosen(arguments)
    check_report_target(output, series.source, replace=arguments.force)
    if arguments.heatmaps and output.suffix.lower() != ".dcm":
        raise CircWaveError(f"{output}: --heatmaps goes with .dcm; the page has them anyway.")
    scan, saved = _with_record(series.load())
    scan = batch.with_entered(scan, arguments)

    pipeline = Pipeline.load(arguments.model, arguments.device)  # slow, so after the checks
    with tqdm(total=len(scan), unit="B-scan", leave=False, disable=None) as bar:
        result = pipeline.run(
            scan,
            saved_adjustments(saved),
            always_trace=True,
            on_results=lambda results: bar.update(len(results)),
        )
    report = compose(result, saved, anonymise=arguments.anonymise)
    _start_qt()
    written = save_report(
        report, output, arguments.paper, heat_maps=arguments.heatmaps, replace=arguments.force
    )
    for path in written:
        print(f"Wrote {path}", file=sys.stderr)
    return 0


def _chosen(arguments: argparse.Namespace) -> "Series":
    """Never a guess among several scans: it could be the wrong eye."""
    from circwave.readers.search import find_series, numbered
    from circwave_gui.base.wording import identity

    found = list(find_series(arguments.path, grouping=arguments.grouping))
    counted = numbered(arguments.path, found)
    number = 0 if arguments.series is None and len(found) == 1 else arguments.series
    if number is not None and 0 <= number < len(counted):
        return counted[number]
    listing = "".join(
        f"\n  {one.source} --series {one.index}: "
        + (one.error or identity(one.patient.name, one.patient.id, one.eye, one.acquired))
        for one in found[:_MOST_LISTED]
    )
    listing += "\n  … `circwave info` lists them all." * (len(found) > _MOST_LISTED)
    count = "1 scan" if len(found) == 1 else f"{len(found)} scans"
    raise CircWaveError(f"{arguments.path} holds {count}. Choose with --series N:{listing}")


def _with_record(scan: "Scan") -> tuple["Scan", "SavedScan | None"]:
    from circwave.records.folder import data_folder, made_folder
    from circwave.records.store import Records

    try:
        made_folder(data_folder())
    except CircWaveError:  # an account with no folder of its own, as on a server, has no records
        return scan, None
    records = Records()
    return records.restore(scan), records.find(scan)


def _start_qt() -> None:
    from PySide6.QtGui import QGuiApplication

    if QGuiApplication.instance() is None:
        # On Windows the usual platform needs no screen, and the offscreen one finds no fonts.
        platform = [] if sys.platform == "win32" else ["-platform", "offscreen"]
        QGuiApplication(["circwave", *platform])
