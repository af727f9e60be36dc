"""`circwave classify`"""

import argparse
from collections.abc import Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from circwave_gui.cli import batch, options
from circwave_gui.export.targets import check_export, scan_files

if TYPE_CHECKING:
    from circwave.results import Analysis


def add_arguments(parser: argparse.ArgumentParser) -> None:
    batch.add_arguments(parser)
    parser.add_argument("--csv", type=Path, metavar="FILE", help="also write one row per scan")
    parser.add_argument("--force", action="store_true", help="replace the CSV file if it exists")
    parser.add_argument(
        "--heatmaps", type=Path, metavar="DIR", help="save each B-scan's heat map as a grey PNG"
    )
    options.add_model(parser)


def run(arguments: argparse.Namespace) -> int:
    if arguments.csv:
        inputs = chain([Path(arguments.model or "")], scan_files(map(Path, arguments.paths)))
        check_export(arguments.csv, inputs, replace=arguments.force)
    from circwave.analysis import Analyser
    from circwave_gui.export.fields import analysis_fields
    from circwave_gui.export.heat_files import HeatMapFolder
    from circwave_gui.export.table import write_csv

    analyser = Analyser(arguments.model, arguments.device)
    folder = HeatMapFolder(arguments.heatmaps) if arguments.heatmaps else None
    heatmaps = folder is not None
    analyses: dict[int, Analysis] = {}
    rows: list[batch.Record] = []

    def prepare(items: Sequence[batch.Item]) -> None:
        with suppress(Exception):  # each is then tried alone, and only the culprit fails
            done = analyser.analyse_all([item.scan for item in items], heatmaps=heatmaps)
            analyses.update(zip(map(id, items), done, strict=True))

    def process(item: batch.Item) -> batch.Record:
        analysis = analyses.pop(id(item), None) or analyser.analyse(item.scan, heatmaps=heatmaps)
        return analysis_fields(analysis, folder.save(item.scan, analysis) if folder else None)

    def keep(record: batch.Record) -> None:
        rows.append({key: value for key, value in record.items() if key != "bscans"})

    status = batch.run(
        arguments, process, _as_text, prepare=prepare, on_record=keep if arguments.csv else None
    )
    if arguments.csv:
        write_csv(arguments.csv, rows, replace=arguments.force)
    return status


def _as_text(record: batch.Record) -> str:
    from circwave_gui import wording

    chances = record["probabilities"] or {}
    verdict = wording.phrase(record["verdict"], tuple(chances))
    facts = [f"{wording.label(name)} {wording.percent(p)}" for name, p in chances.items()]
    facts.append(f"{record['graded']} of {record['shape'][0]} B-scans graded")
    lines = [f"{batch.title(record)}: {verdict}", batch.identity(record), ", ".join(facts)]
    lines += [record["reason"], record["neovascular"] and wording.NEOVASCULAR]
    return "\n  ".join(filter(None, lines))
