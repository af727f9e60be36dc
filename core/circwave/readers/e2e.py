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
from circwave.readers.series import Series, attempt, gaps, header
from circwave.readers.sniff import E2E
from circwave.scan import Fundus, Patient, Pattern, Scan

MILLIMETRES_PER_DEGREE = 0.29  # on the retina of an average eye

_PATIENT, _FUNDUS_FACTS, _BSCAN_FACTS, _IMAGE = 9, 5, 10004, 0x40000000  # kinds of record
_EYE_LAYOUTS = {11: "14xc", 3: "4xc"}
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
        patients = {
            owner[0]: _patient(file, record)
            for owner, records in directory.items()
            for record in records
            if record.kind == _PATIENT
        }
        for owner, records in sorted(directory.items()):
            if _has_bscans(file, records):
                patient = patients.get(owner[0], Patient())
                describe = partial(_describe, path, file, records, patient)
                found.append(attempt(path, E2E.name, describe, patient=patient))
    if not found:
        raise Unreadable("it holds no OCT B-scans")
    return found


def _has_bscans(file: Binary, records: Sequence[Record]) -> bool:
    return any(
        record.kind == _BSCAN_FACTS
        or (record.kind == _IMAGE and _fields(file, record, "<4xI")[0] == _BSCAN_PIXELS)
        for record in records
    )


def _describe(path: Path, file: Binary, records: Sequence[Record], patient: Patient) -> Series:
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
    degrees = None if flagged is Pattern.CIRCLE else geometry.usable(ends)
    rows, columns = bscans[0].shape
    lateral = None
    if degrees is not None:
        lateral = geometry.lengths(degrees)[0] * MILLIMETRES_PER_DEGREE / columns
    pattern, degrees = geometry.reconciled(flagged, degrees)
    lines = None if degrees is None else degrees * MILLIMETRES_PER_DEGREE
    between = geometry.raster_step(lines, absent.get("missing", ()))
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
        **absent,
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
    if file.read(record.start - RECORD_HEADER_BYTES, 7, "an image") != b"MDbData":
        raise Unreadable("an image is not where its directory says")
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


def _patient(file: Binary, record: Record) -> Patient:
    given, family, born, sex, patient_id = _fields(file, record, "<31s51s15xIc25s")
    return facts.patient(family, given, patient_id, _birth_date(born), sex)


def _birth_date(value: int) -> date | None:
    """Written either as the digits YYYYMMDD or as the upper half of an OLE date."""
    if value < 10**8:
        return facts.day((value // 10000, value // 100 % 100, value % 100))
    return heidelberg.day_of_serial(struct.unpack("<d", struct.pack("<4xI", value))[0])
