"""`circwave classify`"""

import argparse
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from circwave.export.targets import check_export, scan_files
from circwave_gui.cli import batch, options

if TYPE_CHECKING:
    from circwave.pipeline.result import Result


def add_arguments(parser: argparse.ArgumentParser) -> None:
    batch.add_arguments(parser)
    parser.add_argument("--csv", type=Path, metavar="FILE", help="also write one row per scan")
    parser.add_argument("--force", action="store_true", help="replace the CSV file if it exists")
    parser.add_argument(
        "--heatmaps", type=Path, metavar="DIR", help="save each B-scan's heat map as a grey PNG"
    )
    parser.add_argument(
        "--masks",
        type=Path,
        metavar="DIR",
        help="save each B-scan's outlines as a PNG, and a volume's as NIfTI: "
        "1 intraretinal fluid, 2 subretinal fluid, 3 drusen or detachment",
    )
    options.add_model(parser)


def run(arguments: argparse.Namespace) -> int:
    if arguments.csv:
        inputs = chain([Path(arguments.model or "")], scan_files(map(Path, arguments.paths)))
        check_export(arguments.csv, inputs, replace=arguments.force)
    from circwave.export.bscan_files import BScanFolder, heat_map, mask
    from circwave.export.fields import bscan_fields, eye_fields
    from circwave.export.table import write_csv
    from circwave.pipeline import Pipeline

    pipeline = Pipeline.load(arguments.model, arguments.device)
    folders: dict[str, BScanFolder] = {}  # by the field that names their files
    if arguments.heatmaps:
        folders["heatmap"] = BScanFolder(arguments.heatmaps, heat_map)
    if arguments.masks:
        folders["mask"] = BScanFolder(arguments.masks, mask, "-mask")
    rows: list[batch.Record] = []

    def process(item: batch.Item, result: "Result") -> batch.Record:
        analysis = result.analysis
        files = {field: folder.save(item.scan, analysis) for field, folder in folders.items()}
        fields = eye_fields(result) | {"bscans": bscan_fields(analysis, **{"mask": {}} | files)}
        if "mask" in folders:
            volume = folders["mask"].save_mask_volume(item.scan, analysis)
            fields["mask_volume"] = volume and str(volume)
        return fields if arguments.json else fields | {"words": _words(result)}

    def keep(record: batch.Record) -> None:
        rows.append({key: value for key, value in record.items() if key != "bscans"})

    status = batch.run(
        arguments,
        process,
        _as_text,
        results=pipeline.run_all,
        on_record=keep if arguments.csv else None,
    )
    if arguments.csv:
        write_csv(arguments.csv, rows, replace=arguments.force)
    return status


def _as_text(record: batch.Record) -> str:
    headline, *rest = record["words"]
    return "\n  ".join([f"{batch.title(record)}: {headline}", batch.identity(record), *rest])


def _words(result: "Result") -> list[str]:
    """The headline, then the lines under it."""
    from circwave.pipeline.result import is_wet
    from circwave_gui.base import finding_words, wording

    analysis, count = result.analysis, len(result.analysis.bscans)
    chances = wording.leading(analysis.chances)
    facts = [f"{wording.label(name)} {wording.percent(p)}" for name, p in chances.items()]
    facts.append(f"{analysis.graded} of {count} B-scans graded")
    words = [wording.headline(analysis), ", ".join(facts), analysis.reason]
    words.append(wording.NEOVASCULAR if is_wet(result.findings) else None)
    for line in finding_words.lines(result):
        where = f"B-scans {finding_words.ranges(line.bscans)}" if count > 1 else "seen"
        volumes = [
            f"{region} {text}{'' if text.isalpha() else ' nL'}"
            for region, text in zip(
                finding_words.REGION_TITLES.values(), line.volumes, strict=False
            )
        ]
        words.append(f"{line.title}: {line.absence or where}; {', '.join(volumes)}".rstrip("; "))
    words += finding_words.notes(result)
    if result.central_um is not None:
        words.append(wording.central_thickness(result.central_um))
    return [each for each in words if each]
