"""Topcon's `.fda` and `.fds`: named chunks, with B-scans as JPEG 2000 or as raw 16-bit values."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from circwave.errors import CircWaveError
from circwave.readers import facts, geometry
from circwave.readers.binary import Binary, open_binary
from circwave.readers.faults import WORKING_EXPORT, Unreadable, check_size, reading
from circwave.readers.pixels import Grey, stack
from circwave.readers.series import Series, Shape, attempt, header
from circwave.readers.sniff import TOPCON
from circwave.scan import Fundus, Patient, Pattern, Scan

_FIRST_CHUNK, _MOST_CHUNKS = 15, 4096
_JPEG, _JPEG_HEADER_BYTES = "@IMG_JPEG", 25
_RAW, _RAW_HEADER_BYTES = "@IMG_SCAN_03", 22
_LINE, _CIRCLE, _RASTER, _VERTICAL_RASTER = 0, 1, 2, 6  # scan modes
_ON_DISC = 1  # the fixation; 2 is the macula
_PATTERNS = {
    _LINE: Pattern.LINE,
    _CIRCLE: Pattern.CIRCLE,
    _RASTER: Pattern.RASTER,
    3: Pattern.RADIAL,
    _VERTICAL_RASTER: Pattern.RASTER,
}
# The header of each fundus image (columns, rows, bits, bytes), and the scanned box on it.
_COLOUR_BOX = {"@REGIST_INFO": "<9x4I", "@REGIST_SCAN_02": "<4I"}
_INFRARED_BOX = {"@REGIST_INFO": "<57x4I", "@REGIST_SCAN_02": "<16x4I"}
_FUNDUS_IMAGES = (
    ("@IMG_FUNDUS", "<3I8xI", 24, _COLOUR_BOX),
    ("@IMG_OBS", "<3I5xI", 21, _COLOUR_BOX),
    ("@IMG_TRC_02", "<3I5xI", 21, _INFRARED_BOX),
)


@dataclass(frozen=True)
class _Chunk:
    name: str
    start: int
    size: int


class _Chunks:
    def __init__(self, file: Binary) -> None:
        self.file = file
        self.all = list(self._walk())

    def _walk(self) -> Iterator[_Chunk]:
        offset = _FIRST_CHUNK
        for _ in range(_MOST_CHUNKS):
            (length,) = self.file.unpack(offset, "B", "its last chunk")
            if not length:
                return
            name, size = self.file.unpack(offset + 1, f"<{length}sI", "its last chunk")
            if not name.startswith(b"@"):
                raise Unreadable("its list of chunks is damaged")
            chunk = _Chunk(facts.text(name) or "", offset + length + 5, size)
            self.file.require(chunk.start, size, chunk.name[:30])
            yield chunk
            offset = chunk.start + size
        raise Unreadable(f"it is beyond the limit of {_MOST_CHUNKS} chunks")

    def named(self, name: str) -> list[_Chunk]:
        return [chunk for chunk in self.all if chunk.name == name]

    def fields(self, layouts: dict[str, str]) -> tuple[Any, ...] | None:
        """From the first of these versions of a chunk that the file has."""
        for name, layout in layouts.items():
            for chunk in self.named(name):
                if chunk.size:
                    return self.file.fields(chunk.start, chunk.size, layout)
        return None


def find(path: Path) -> list[Series]:
    with open_binary(path) as file:
        chunks = _Chunks(file)
        volumes = chunks.named(_JPEG) or chunks.named(_RAW)
        if not volumes:
            raise Unreadable(f"it holds no B-scans in a form that CircWave reads. {WORKING_EXPORT}")
        return [attempt(path, TOPCON.name, partial(_describe, path, chunks, v)) for v in volumes]


def _describe(path: Path, chunks: _Chunks, volume: _Chunk) -> Series:
    layout = "<B8x3I" if volume.name == _JPEG else "<B2I4xI"
    mode, columns, rows, count = chunks.file.fields(volume.start, volume.size, layout)
    shape = (count, rows, columns)
    check_size(*shape)
    places = _frame_places(chunks.file, volume, shape)
    size = chunks.fields({"@PARAM_SCAN_04": "<12x3d", "@PARAM_SCAN_02": "<21x3d"})
    width, height, axial = size or (0, 0, 0)
    capture = chunks.fields({"@CAPTURE_INFO_02": "<B105x3H", "@CAPTURE_INFO": "<B3H"})
    side, *taken = capture or (None, 0, 0, 0)
    model = chunks.fields({f"@HW_INFO_0{version}": "16s" for version in (3, 2, 1)})
    scanner = facts.text(model[0]) if model else None
    straight = mode != _CIRCLE and (mode != _VERTICAL_RASTER or width == height)
    # With a distance between them, vertical B-scans would be mapped as horizontal ones.
    stepped = count > 1 and mode != _VERTICAL_RASTER and _PATTERNS.get(mode) is Pattern.RASTER
    scrambled = chunks.named("@PATIENT_INFO_03") and not chunks.named("@PATIENT_INFO_02")
    fixation = chunks.fields({"@PARAM_SCAN_04": "<3xB"})
    described = header(
        shape,
        eye=facts.eye({0: "R", 1: "L"}.get(side)),
        spacing=facts.spacing(
            axial / 1000, width / columns if straight else None, height / count if stepped else None
        ),
        patient=_patient(chunks),
        acquired=facts.day(taken),
        scanner=scanner,
        pattern=_PATTERNS.get(mode),
        other_site=facts.DISC if fixation == (_ON_DISC,) else None,
        notes=("This file's patient details are scrambled by the scanner.",) if scrambled else (),
    )

    def fill(scan: Scan) -> Scan:
        with open_binary(path) as file:
            reader = _jpeg_reader if volume.name == _JPEG else _raw_reader
            scan = replace(scan, pixels=stack(shape, reader(file, places, shape), threads=True))
            with suppress(CircWaveError), reading(path):
                # The file does not say at which end a raster starts, so only a line has a place.
                return replace(scan, fundus=_fundus(_Chunks(file), mode == _LINE and count == 1))
            return replace(scan, notes=(*scan.notes, "Its fundus image is damaged."))

    return Series(path, TOPCON.name, described, fill)


def _patient(chunks: _Chunks) -> Patient:
    fields = chunks.fields({"@PATIENT_INFO_02": "<32s32s32s8xB3H"})
    if fields is None:
        return Patient()
    patient_id, given, family, sex, *born = fields
    return facts.patient(family, given, patient_id, facts.day(born), {1: "M", 2: "F"}.get(sex))


def _frame_places(file: Binary, volume: _Chunk, shape: Shape) -> list[tuple[int, int]]:
    """Where each B-scan starts, and its length."""
    count, rows, columns = shape
    compressed = volume.name == _JPEG
    offset = volume.start + (_JPEG_HEADER_BYTES if compressed else _RAW_HEADER_BYTES)
    end = volume.start + volume.size
    places: list[tuple[int, int]] = []
    while offset + 4 * compressed < end and len(places) <= count:
        size = file.unpack(offset, "<I", "a B-scan")[0] if compressed else rows * columns * 2
        offset += 4 * compressed + size
        if offset <= end:
            places.append((offset - size, size))
    if len(places) != count:
        held = "more" if len(places) > count else len(places)
        raise Unreadable(f"its header claims {count} B-scans, but it holds {held}")
    return places


def _jpeg_reader(file: Binary, places: list[tuple[int, int]], _: Shape) -> Callable[[int], Grey]:
    return lambda index: _decoded(file.read(*places[index], "a B-scan"))


def _decoded(data: bytes) -> np.ndarray:
    with Image.open(BytesIO(data), formats=("JPEG2000", "JPEG")) as image:
        check_size(1, image.height, image.width)
        return np.asarray(image)


def _raw_reader(file: Binary, places: list[tuple[int, int]], shape: Shape) -> Callable[[int], Grey]:
    """Raw values are logarithmic already, but sit on a noise floor that exports cut away."""

    def raw(index: int) -> np.ndarray:
        return file.array(places[index][0], "<u2", shape[1:], "a B-scan")

    step = 1 + shape[1] * shape[2] // 2**16
    sample = [raw(index).ravel()[::step].copy() for index in range(0, shape[0], 1 + shape[0] // 8)]
    black, white = np.percentile(sample, (25, 99.99))
    levels = np.interp(np.arange(2**16), (black, max(white, black + 1)), (0, 255))
    table = levels.round().astype(np.uint8)
    return lambda index: table.take(raw(index))


def _fundus(chunks: _Chunks, is_line: bool) -> Fundus | None:
    for name, layout, header_bytes, boxes in _FUNDUS_IMAGES:
        for chunk in chunks.named(name):
            columns, rows, bits, size = chunks.file.fields(chunk.start, chunk.size, layout)
            if not rows * columns * size:
                continue
            check_size(1, rows, columns)
            start = chunk.start + header_bytes
            if chunks.named(_JPEG):
                pixels = _decoded(chunks.file.read(start, size, name))
            else:
                pixels = chunks.file.array(start, "B", (rows, columns, 3 if bits > 8 else 1), name)
            box = chunks.fields(boxes)
            colours = np.atleast_3d(pixels)[..., 2::-1]  # stored blue first
            picture = colours if colours.shape[2] == 3 else colours[..., 0]
            lines = geometry.usable(box) if is_line and box else None
            return Fundus(np.ascontiguousarray(picture, np.uint8), lines)
    return None
