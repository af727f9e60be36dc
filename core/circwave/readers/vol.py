"""Heidelberg's raw export, `.vol`: a header, the fundus image, then B-scans as 32-bit floats."""

from dataclasses import replace
from pathlib import Path

from circwave.readers import facts, geometry, heidelberg
from circwave.readers.binary import open_binary
from circwave.readers.faults import Unreadable, check_size
from circwave.readers.pixels import stack
from circwave.readers.series import Series, header
from circwave.readers.sniff import VOL
from circwave.scan import Fundus, Pattern, Scan

_HEADER_BYTES = 2048
_BSCAN_START = "<12si4d"  # version, header size, start x and y, end x and y


def find(path: Path) -> list[Series]:
    with open_binary(path) as file:
        columns, count, rows, lateral, between, axial = file.unpack(12, "<3I3d", "its header")
        fundus_columns, fundus_rows, *fundus_scale = file.unpack(48, "<2I2d", "its header")
        eye, examined, code, padding = file.unpack(84, "<4sqiI", "its header")
        patient_id, born, visited = file.unpack(140, "<21s3xd28xd", "its header")
        check_size(count, rows, columns)
        check_size(1, fundus_rows or 1, fundus_columns or 1)
        first = _HEADER_BYTES + fundus_rows * fundus_columns
        stride = padding + rows * columns * 4
        starts = range(first, first + count * stride, stride)
        for number, start in enumerate(starts, 1):
            file.require(start, stride, f"B-scan {number} of {count}")
        records = [file.unpack(start, _BSCAN_START, "a B-scan") for start in starts]
        following = file.fields(starts.stop, 6, "6s")[0]
    version = records[0][0]
    if following == b"HSF-BS" or any(record[0] != version for record in records):
        raise Unreadable("its header does not match the B-scans that follow it")

    stated = heidelberg.PATTERNS.get(code)
    ends = [record[2:] for record in records]
    lines, notes = (None, ()) if stated is Pattern.CIRCLE else geometry.regular(ends)
    pattern, lines = geometry.reconciled(stated, lines)
    if lines is not None or pattern is not Pattern.RASTER or count == 1:
        between = geometry.raster_step(lines)
    described = header(
        (count, rows, columns),
        eye=facts.eye(eye),
        spacing=facts.spacing(axial, lateral, between),
        patient=facts.patient(None, None, patient_id, heidelberg.day_of_serial(born)),
        acquired=heidelberg.day_of_serial(visited) or heidelberg.day_of_ticks(examined),
        scanner="Spectralis",
        pattern=pattern,
        other_site=facts.DISC if heidelberg.has_circles(ends) else None,
        notes=notes,
        positions=None if lines is None else lines * 1000,
    )

    def fill(scan: Scan) -> Scan:
        with open_binary(path) as file:
            raw = (file.array(s + padding, "<f4", (rows, columns), "a B-scan") for s in starts)
            pixels = stack((count, rows, columns), lambda _: heidelberg.displayed(next(raw)))
            picture = file.array(_HEADER_BYTES, "B", (fundus_rows, fundus_columns), "the fundus")
        fundus = Fundus(picture, geometry.scaled(lines, fundus_scale)) if picture.size else None
        return replace(scan, pixels=pixels, fundus=fundus)

    return [Series(path, VOL.name, described, fill)]
