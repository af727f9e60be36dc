"""`circwave measure`: retinal thickness in the nine ETDRS zones."""

import argparse
from functools import partial
from typing import TYPE_CHECKING

from circwave_gui.cli import batch, options

if TYPE_CHECKING:
    from circwave.analysis import Analyser


def add_arguments(parser: argparse.ArgumentParser) -> None:
    batch.add_arguments(parser)
    parser.add_argument(
        "--centre",
        choices=("scan", "fovea"),
        default="scan",
        help="where the grid is centred (default: on the scan)",
    )
    parser.add_argument(
        "--first-bscan",
        choices=("superior", "inferior"),
        help="where the raster starts, for files that do not say",
    )
    options.add_model(parser)


def run(arguments: argparse.Namespace) -> int:
    from circwave.analysis import Analyser

    analyser = Analyser(arguments.model, arguments.device)
    return batch.run(arguments, partial(_fields, arguments, analyser), _as_text)


def _fields(arguments: argparse.Namespace, analyser: "Analyser", item: batch.Item) -> batch.Record:
    from circwave.measurement import NAMES, Adjustments, measure

    superior_first = arguments.first_bscan and arguments.first_bscan == "superior"
    analysis = analyser.analyse(item.scan, heatmaps=False)
    result = measure(item.scan, Adjustments(superior_first=superior_first), analysis=analysis)
    grid = result.grid_at(result.fovea) if arguments.centre == "fovea" else result.grid
    zones = {zone.name: zone for zone in grid.zones} if grid else {}
    offset = None
    if result.fovea and result.layout:
        offset = [round(a - b) for a, b in zip(result.fovea, result.layout.centre, strict=True)]
    return {
        "etdrs_um": {name: _tenths(zones[name].mean) if name in zones else None for name in NAMES},
        "coverage": {n: round(zones[n].coverage, 3) if n in zones else None for n in NAMES},
        "centred_on": arguments.centre,
        "fovea_offset_um": offset,
        "central_um": _tenths(result.central_um),
        "reliable": round(float(result.layers.reliable.mean()), 3),
        "reason": result.reason or (None if grid else "The fovea was not found."),
        "notes": [*item.scan.notes, *result.notes],
    }


def _tenths(value: float | None) -> float | None:
    return None if value is None else round(value, 1)


def _as_text(record: batch.Record) -> str:
    from circwave_gui.base import wording

    title = f"{batch.title(record)}\n  {batch.identity(record)}"
    if record["reason"]:
        return f"{title}\n  {record['reason']}"
    lines = [title, f"  ILM to Bruch's membrane, grid centred on the {record['centred_on']}"]
    for name, mean in record["etdrs_um"].items():
        coverage = record["coverage"][name]
        value = "no value" if mean is None else f"{mean:5.0f} µm"
        part = f"  {int(coverage * 100)}% covered" if coverage is not None and coverage < 1 else ""
        lines.append(f"  {name}  {value}{part}")
    if record["central_um"] is not None:
        lines.append(f"  {wording.central_thickness(record['central_um'])}")
    return "\n".join(lines)
