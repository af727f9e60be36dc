"""Zeiss Cirrus `.img`: bare bytes. Only the name that the scanner gave it says anything more."""

import re
from dataclasses import replace
from math import prod
from pathlib import Path

from circwave.readers import facts
from circwave.readers.binary import open_binary
from circwave.readers.faults import WORKING_EXPORT, Unreadable
from circwave.readers.pixels import Grey, stack
from circwave.readers.series import Series, header
from circwave.readers.sniff import ZEISS
from circwave.scan import Pattern, Scan

_ROWS = 1024
_CUBES = ((128, _ROWS, 512), (200, _ROWS, 200))
_EXPORT_NAME = re.compile(
    r"(?P<id>[^_]+)_(?P<protocol>.*?)(?P<columns>\d{3,4})x(?P<count>\d{2,4})_"
    r"(?P<month>\d\d?)-(?P<day>\d\d?)-(?P<year>\d{4})_[\d-]+_(?P<eye>O[DS])_sn\d+"
)


def find(path: Path) -> list[Series]:
    size = path.stat().st_size
    name = _EXPORT_NAME.match(path.name)
    shapes = [(int(name["count"]), _ROWS, int(name["columns"]))] if name else _CUBES
    shape = next((shape for shape in shapes if prod(shape) == size), None)
    if shape is None:
        sizes = " or ".join(f"{prod(shape):,}" for shape in shapes)
        raise Unreadable(
            f"it has {size:,} bytes, not the {sizes} of a Zeiss Cirrus cube, so it is cut short "
            f"or another kind of file. {WORKING_EXPORT}"
        )
    described = header(shape, scanner="Cirrus", pattern=Pattern.RASTER)
    if name:
        described = replace(
            described,
            eye=facts.eye(name["eye"]),
            patient=facts.patient(None, None, name["id"]),
            acquired=facts.day(name.group("year", "month", "day")),
            other_site=facts.other_site(name["protocol"]),
            notes=("The patient ID, eye and date come from the name of the file.",),
        )

    def fill(scan: Scan) -> Scan:
        with open_binary(path) as file:

            def frame_at(index: int) -> Grey:
                stored = file.array(index * prod(shape[1:]), "B", shape[1:], "a B-scan")
                return stored[::-1, ::-1]  # turned half round

            return replace(scan, pixels=stack(shape, frame_at))

    return [Series(path, ZEISS.name, described, fill)]
