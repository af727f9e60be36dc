"""`circwave measure`: retinal thickness in the nine ETDRS zones."""

import argparse
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

from circwave_gui.cli import batch, options

if TYPE_CHECKING:
    from circwave.pipeline import Result
    from circwave.scan import Scan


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
    from circwave.measurement import Adjustments
    from circwave.pipeline import Pipeline

    pipeline = Pipeline.load(arguments.model, arguments.device)
    superior_first = arguments.first_bscan and arguments.first_bscan == "superior"

    def results(scans: Sequence["Scan"], *, cancelled: Callable[[], bool]) -> Iterator[object]:
        adjustments = dict.fromkeys(scans, Adjustments(superior_first=superior_first))
        return pipeline.run_all(scans, adjustments, always_trace=True, cancelled=cancelled)

    return batch.run(arguments, partial(_fields, arguments), _as_text, results=results)


def _fields(arguments: argparse.Namespace, item: batch.Item, result: "Result") -> batch.Record:
    from circwave.measurement import NAMES

    measurement = result.measurement
    assert measurement is not None
    grid = (
        measurement.grid_at(measurement.fovea) if arguments.centre == "fovea" else measurement.grid
    )
    zones = {zone.name: zone for zone in grid.zones} if grid else {}
    offset = None
    if measurement.fovea and measurement.layout:
        offset = [
            round(a - b) for a, b in zip(measurement.fovea, measurement.layout.centre, strict=True)
        ]
    return {
        "etdrs_um": {name: zones[name].mean if name in zones else None for name in NAMES},
        "coverage": {n: round(zones[n].coverage, 3) if n in zones else None for n in NAMES},
        "centred_on": arguments.centre,
        "fovea_offset_um": offset,
        "central_um": result.central_um,
        "method": result.method,
        "reliable": round(float(measurement.layers.reliable.mean()), 3),
        "reason": measurement.reason or (None if grid else "The fovea was not found."),
        "notes": [*item.scan.notes, *measurement.notes],
    }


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
