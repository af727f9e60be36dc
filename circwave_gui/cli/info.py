"""`circwave info`: what each scan's file says. The pixels are read too, so damage shows."""

import argparse

from circwave_gui.cli import batch

add_arguments = batch.add_arguments


def run(arguments: argparse.Namespace) -> int:
    return batch.run(arguments, _fields, _as_text)


def _fields(item: batch.Item, _: object) -> batch.Record:
    scan = item.scan
    return {
        "format": item.series.format,
        "scanner": scan.scanner,
        "fundus": scan.fundus and list(scan.fundus.pixels.shape[:2]),
        "fingerprint": scan.fingerprint,
    }


def _as_text(record: batch.Record) -> str:
    def by_hand(what: str) -> str:
        return " (entered by hand)" if what in record["entered_by_hand"] else ""

    bscans, rows, columns = record["shape"]
    spacing = ", ".join(
        f"{axis} {value:.4g} µm" if value else f"{axis} unknown"
        for axis, value in record["spacing_um"].items()
    )
    estimated = " (lateral and between are estimates)" if record["spacing_estimated"] else ""
    facts = {
        "Patient": record["patient"]["name"],
        "ID": record["patient"]["id"],
        "Eye": record["eye"] and record["eye"] + by_hand("eye"),
        "Date": record["acquired"],
        "Scanner": record["scanner"],
        "Pattern": record["pattern"],
        "B-scans": f"{bscans}, of {rows} rows × {columns} columns",
        "Spacing": spacing + estimated + by_hand("spacing"),
        "Fundus": "{} × {}".format(*record["fundus"]) if record["fundus"] else "none",
    }
    title = f"{record['source']} ({record['format']}, series {record['series']})"
    return "\n".join(
        [title, *(f"  {name:<9}{value or 'unknown'}" for name, value in facts.items())]
    )
