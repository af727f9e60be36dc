"""Zeiss Cirrus `.img`: bare bytes. Only the name that the scanner gave it says anything more."""

import re
from dataclasses import replace
from math import prod
from pathlib import Path

from circwave.readers import facts
from circwave.readers.binary import open_binary
from circwave.readers.faults import WORKING_EXPORT, Unreadable
from circwave.readers.pixels import Grey, stack
from circwave.readers.series import Series, Shape, header
from circwave.readers.sniff import ZEISS
from circwave.scan import Former, Pattern, Scan

_ROWS = 1024
_CUBES = ((128, _ROWS, 512), (200, _ROWS, 200))
_ANGIOGRAPHY = ((245, _ROWS, 245), (350, _ROWS, 350))
_LINES = ((5, _ROWS, 1024), (21, _ROWS, 1024))
# An ID may have underscores; a protocol has none, unless they stand for its spaces.
_PROTOCOLS = "Macular|Optic|HD|Angio|ONH|Anterior|Cornea|Pachymetry|Wide|[15][ _]Line"
_EXPORT_NAME = re.compile(
    rf"(?:(?P<id>.+?)_(?P<protocol>(?:{_PROTOCOLS})[ _a-z(].*?)|(?P<any_id>.+)_(?P<other>[^_]+))_"
    r"(?P<month>\d\d?)-(?P<day>\d\d?)-(?P<year>\d{4})_[\d-]+_(?P<eye>O[DS])_sn\d+"
)
_SIZE = re.compile(r"(?P<columns>\d{3,4})x(?P<count>\d{2,4})$")


def find(path: Path) -> list[Series]:
    name = _EXPORT_NAME.match(path.name)
    protocol = (name["protocol"] or name["other"]) if name else ""
    shape = _shape(protocol, path.stat().st_size)
    pattern = Pattern.RASTER if shape[0] > 1 else Pattern.LINE
    described = header(
        shape,
        scanner="Cirrus",
        pattern=pattern,
        other_site=facts.other_site(protocol or _protocol_in(path.stem)),
    )
    if name:
        described = replace(
            described,
            eye=facts.eye(name["eye"]),
            patient=facts.patient(None, None, name["id"] or name["any_id"]),
            acquired=facts.day(name.group("year", "month", "day")),
            notes=("The patient ID, eye and date come from the name of the file.",),
        )

    def fill(scan: Scan) -> Scan:
        with open_binary(path) as file:

            def frame_at(index: int) -> Grey:
                stored = file.array(index * prod(shape[1:]), "B", shape[1:], "a B-scan")
                return stored[::-1, ::-1]  # turned half round

            scan = replace(scan, pixels=stack(shape, frame_at))
        once = facts.patient(None, None, path.name.partition("_")[0])
        if name and once != scan.patient:  # release 0.1 ended the ID at its first underscore
            return replace(scan, former=Former.of(replace(scan, patient=once)))
        return scan

    return [Series(path, ZEISS.name, described, fill)]


def _protocol_in(stem: str) -> str:
    """Of a file that was renamed in part."""
    found = re.search(r"(?i)(optic[ _]?disc|macular)[ _]?cube", stem)
    return found[0] if found else ""


def _shape(protocol: str, size: int) -> Shape:
    words = protocol.lower().replace("_", " ")
    shapes: tuple[Shape, ...] = ()
    if stated := _SIZE.search(words):
        shapes = ((int(stated["count"]), _ROWS, int(stated["columns"])),)
    elif lines := re.match(r"(?:hd )?(1|5|21) line", words):
        shapes = ((int(lines[1]), _ROWS, 1024),)
    elif "angiography" in words:
        shapes = _ANGIOGRAPHY
    elif not protocol:
        shapes = (*_CUBES, *_ANGIOGRAPHY, *_LINES)
    if shape := next((shape for shape in shapes if prod(shape) == size), None):
        return shape
    if stated:
        cause = f"not the {prod(shapes[0]):,} of a {protocol}, so it is cut short or another kind"
    elif protocol:
        cause = f"in a layout of Zeiss's protocol {protocol} that CircWave cannot read"
    else:
        cause = "the size of no Zeiss Cirrus scan, so it is cut short or another kind of file"
    raise Unreadable(f"it has {size:,} bytes, {cause}. {WORKING_EXPORT}")
