"""Heidelberg's `.e2e`: any number of patients, studies and series in one file of records."""

import struct
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from circwave.readers import facts, geometry, heidelberg
from circwave.readers.binary import Binary, open_binary
from circwave.readers.e2e_directory import RECORD_HEADER_BYTES, Record, read_directory
from circwave.readers.faults import Unreadable, check_size
from circwave.readers.pixels import Grey, stack
from circwave.readers.series import Series, attempt, gaps, header, read_once_as
from circwave.readers.sniff import E2E
from circwave.scan import Fundus, Patient, Pattern, Scan

MILLIMETRES_PER_DEGREE = 0.29  # on the retina of an average eye
STALE = "The file lists a record that it no longer holds, which was passed over."

_PATIENT, _FUNDUS_FACTS, _BSCAN_FACTS, _IMAGE = 9, 5, 10004, 0x40000000  # kinds of record
_STRUCTURE, _PROTOCOL = 9005, 9006
_EYE_LAYOUTS = {11: "14xc", 3: "4xc"}
_READ = {_PATIENT, _FUNDUS_FACTS, _BSCAN_FACTS, _IMAGE, _STRUCTURE, _PROTOCOL, *_EYE_LAYOUTS}
_PATIENT_LAYOUT = "<31s51s15xIc25s"
_BSCAN_LAYOUT = "<12x4f8xf24xI4xI12xq"  # ends in degrees, axial mm, B-scans, pattern, time
_IMAGE_HEADER = struct.Struct("<4xI4x2I")  # pixel type, rows, columns
_FUNDUS_PIXELS, _BSCAN_PIXELS = 0x02010201, 0x02200201


@dataclass(frozen=True)
class _Image:
    slice: int
    pixel_type: int
    shape: tuple[int, int]
    start: int


def find(path: Path) -> list[Series]:
    found = []
    with open_binary(path) as file:
        directory = read_directory(file)
        people = {
            owner[0]: record
            for owner, records in directory.items()
            for record in records
            if record.kind == _PATIENT
        }
        for owner, records in sorted(directory.items()):
            if _has_bscans(file, records):
                records = [*records, *filter(None, [people.get(owner[0])])]
                found += _series_in(path, file, records)
    if not found:
        raise Unreadable("it holds no OCT B-scans")
    return found


def _has_bscans(file: Binary, records: Sequence[Record]) -> bool:
    return any(
        record.kind == _BSCAN_FACTS
        or (record.kind == _IMAGE and _fields(file, record, "<4xI")[0] == _BSCAN_PIXELS)
        for record in records
    )


def _series_in(path: Path, file: Binary, listed: Sequence[Record]) -> list[Series]:
    """A directory can outlive its records, and one series can hold scans of several kinds."""
    records = [record for record in listed if record.kind not in _READ or _is_there(file, record)]
    patient = _patient(file, records)
    notes = (STALE,) if len(records) < len(listed) else ()
    parts = _separate_scans(file, records)
    found = [
        attempt(
            path, E2E.name, partial(_describe, path, file, part, patient, notes), patient=patient
        )
        for part in parts
    ]
    once = _patient(file, listed)
    if len(parts) == 1 and once == patient:
        return found
    whole = attempt(path, E2E.name, partial(_describe, path, file, records, once, ()))
    # What a doctor said of a circle and a line together was said of the line.
    return [
        one if one.pattern is Pattern.CIRCLE and parts[1:] else read_once_as(one, whole)
        for one in found
    ]


def _is_there(file: Binary, record: Record) -> bool:
    mark = file.fields(record.start - RECORD_HEADER_BYTES, 7, "7s")[0]
    if record.kind == _PATIENT:
        given, family, _, _, patient_id = _fields(file, record, _PATIENT_LAYOUT)
        return mark == b"MDbData" and all(map(facts.is_text, (given, family, patient_id)))
    # A B-scan beyond the end means that the file was cut short, which `_image` will say.
    lost = record.kind == _IMAGE and record.slice >= 0 and record.start > file.size
    return mark == b"MDbData" or lost or not record.size


def _separate_scans(file: Binary, records: Sequence[Record]) -> list[Sequence[Record]]:
    """Each B-scan by itself, where each says that it is a whole scan and they are of two kinds."""
    stated = {r.slice: _fields(file, r, _BSCAN_LAYOUT) for r in records if r.kind == _BSCAN_FACTS}
    kinds = {heidelberg.PATTERNS.get(fields[6]) for fields in stated.values()}
    if len(kinds) < 2 or any(fields[5] != 1 for fields in stated.values()):
        return [records]
    shared = [record for record in records if record.slice not in stated]
    return [[r for r in records if r.slice == place] + shared for place in sorted(stated)]


def _other_site(file: Binary, records: Sequence[Record]) -> str | None:
    names = (
        _fields(file, record, "<8x512s")[0].decode("utf-16-le", "replace")
        for record in records
        if record.kind in (_STRUCTURE, _PROTOCOL)
    )
    return facts.other_site(*names)


def _describe(
    path: Path, file: Binary, records: Sequence[Record], patient: Patient, notes: tuple[str, ...]
) -> Series:
    images = [_image(file, r) for r in records if r.kind == _IMAGE and r.size]
    images = [image for image in images if all(image.shape)]  # else the slot is empty
    by_slice = {image.slice: image for image in images[::-1] if image.pixel_type == _BSCAN_PIXELS}
    bscans = [by_slice[number] for number in sorted(by_slice)]
    if len({image.shape for image in bscans}) != 1:
        raise Unreadable(f"a series has {'B-scans of several sizes' if bscans else 'no B-scans'}")
    stated = {r.slice: _fields(file, r, _BSCAN_LAYOUT) for r in records if r.kind == _BSCAN_FACTS}
    axial, count, code, ticks = next(iter(stated.values()), [0] * 8)[4:]
    numbers = [image.slice // 2 + 1 for image in bscans]
    several = max(count, len(bscans)) > 1  # a lone B-scan may have any slice number
    absent = gaps(numbers, min(1, numbers[0]), max(count, numbers[-1])) if several else {}

    flagged = heidelberg.PATTERNS.get(code)
    ends = [stated.get(image.slice, [0] * 4)[:4] for image in bscans]
    missing = absent.get("missing", ())
    degrees, moved = (None, ()) if flagged is Pattern.CIRCLE else geometry.regular(ends, missing)
    kinds = {heidelberg.PATTERNS.get(fields[6]) for fields in stated.values()}
    with_circles = (Pattern.CIRCLE in kinds and len(kinds) > 1) or heidelberg.has_circles(ends)
    rows, columns = bscans[0].shape
    lateral = None
    if degrees is not None:
        lateral = geometry.lengths(degrees)[0] * MILLIMETRES_PER_DEGREE / columns
    pattern, degrees = geometry.reconciled(flagged, degrees)
    lines = None if degrees is None else degrees * MILLIMETRES_PER_DEGREE
    between = geometry.raster_step(lines, missing)
    eyes = [_fields(file, r, _EYE_LAYOUTS[r.kind])[0] for r in records if r.kind in _EYE_LAYOUTS]
    described = header(
        (len(bscans), rows, columns),
        eye=facts.eye(*eyes),
        spacing=facts.spacing(axial, lateral, between, estimated=lateral is not None),
        patient=patient,
        acquired=heidelberg.day_of_ticks(ticks),
        scanner="Spectralis",
        pattern=pattern,
        positions=None if lines is None else lines * 1000,
        other_site=facts.DISC if with_circles else _other_site(file, records),
        missing=missing,
        notes=(*absent.get("notes", ()), *notes, *moved),
    )
    fundus = next((image for image in images if image.pixel_type == _FUNDUS_PIXELS), None)
    field = next((_fields(file, r, "<24xH")[0] for r in records if r.kind == _FUNDUS_FACTS), 0)
    on_fundus = None
    if fundus and degrees is not None and 5 <= field <= 180:
        on_fundus = degrees * fundus.shape[1] / field + np.divide(fundus.shape[::-1], 2)
    return Series(path, E2E.name, described, partial(_fill, path, bscans, fundus, on_fundus))


def _fill(
    path: Path,
    bscans: Sequence[_Image],
    fundus: _Image | None,
    lines: geometry.Lines | None,
    scan: Scan,
) -> Scan:
    with open_binary(path) as file:

        def frame_at(index: int) -> Grey:
            image = bscans[index]
            return _grey_levels().take(file.array(image.start, "<u2", image.shape, "a B-scan"))

        scan = replace(scan, pixels=stack(scan.pixels.shape, frame_at))
        if fundus is None:
            return scan
        picture = file.array(fundus.start, "B", fundus.shape, "a fundus image")
        return replace(scan, fundus=Fundus(picture, lines))


@cache
def _grey_levels() -> Grey:
    """For each unsigned 16-bit float: six bits of exponent, then ten of mantissa."""
    exponent, mantissa = np.divmod(np.arange(2**16), 1024)
    return heidelberg.displayed(np.ldexp(1 + mantissa / 1024, exponent - 63))


def _image(file: Binary, record: Record) -> _Image:
    pixel_type, rows, columns = file.unpack(record.start, _IMAGE_HEADER.format, "an image")
    if rows and columns and pixel_type in (_BSCAN_PIXELS, _FUNDUS_PIXELS):
        check_size(1, rows, columns)
        size = _IMAGE_HEADER.size + rows * columns * (2 if pixel_type == _BSCAN_PIXELS else 1)
        file.require(record.start, size, "an image")
        if size > record.size:
            raise Unreadable("the record of an image is shorter than its header claims")
    return _Image(record.slice, pixel_type, (rows, columns), record.start + _IMAGE_HEADER.size)


def _fields(file: Binary, record: Record, layout: str) -> tuple[Any, ...]:
    return file.fields(record.start, record.size, layout)


def _patient(file: Binary, records: Sequence[Record]) -> Patient:
    record = next((record for record in records[::-1] if record.kind == _PATIENT), None)
    if record is None:
        return Patient()
    given, family, born, sex, patient_id = _fields(file, record, _PATIENT_LAYOUT)
    return facts.patient(family, given, patient_id, _birth_date(born), sex)


def _birth_date(value: int) -> date | None:
    """Written either as the digits YYYYMMDD or as the upper half of an OLE date."""
    if value < 10**8:
        return facts.day((value // 10000, value // 100 % 100, value % 100))
    return heidelberg.day_of_serial(struct.unpack("<d", struct.pack("<4xI", value))[0])
