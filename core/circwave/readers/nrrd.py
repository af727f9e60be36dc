"""NRRD, with its voxels after the header or in a file beside it."""

import bz2
import gzip
from collections.abc import Callable
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
from nrrd import read_header
from nrrd.reader import _determine_datatype

from circwave.readers.faults import Unreadable
from circwave.readers.series import Series
from circwave.readers.sniff import NRRD
from circwave.readers.voxels import Voxels, affine_of, beside, series_of

_LONGEST_HEADER = 2**20
_UNPACKERS: dict[str, Callable[..., Any] | None] = {
    "raw": None,
    **dict.fromkeys(("gzip", "gz"), gzip.open),
    **dict.fromkeys(("bzip2", "bz2"), bz2.open),
}
# pynrrd drops the µ of µm. No scan is measured in metres.
_MILLIMETRES = {"um": 0.001, "m": 0.001, "micron": 0.001, "microns": 0.001, "cm": 10}
_SIGNS = {"right-anterior-superior": (1, 1, 1), "left-anterior-superior": (-1, 1, 1)}
_SIGNS |= {"ras": (1, 1, 1), "las": (-1, 1, 1)}
_COLOURS = ("rgb-color", "rgba-color", "3-color", "4-color", "vector")


def find(path: Path) -> list[Series]:
    with path.open("rb") as opened:
        text = BytesIO(opened.read(_LONGEST_HEADER))
    # pynrrd's own reading of the voxels would unpack any amount, and follow any path.
    fields = {name.replace(" ", ""): value for name, value in read_header(text).items()}
    if fields["encoding"] not in _UNPACKERS or fields.get("lineskip"):
        raise Unreadable("its voxels are stored as text, or after text. Save it as raw or gzip")
    file = beside(path, fields["datafile"]) if "datafile" in fields else path
    shape, number_type = [int(size) for size in fields["sizes"]], _determine_datatype(fields)
    coloured = str(fields.get("kinds", [""])[0]).lower() in _COLOURS
    steps = _steps(fields, len(shape))[coloured:]
    units = [*fields.get("spaceunits", ()), *fields.get("units", ()), ""]
    unit = _MILLIMETRES.get(next(filter(None, units), "").lower(), 1)
    start, skipped = text.tell() if file == path else 0, int(fields.get("byteskip", 0))
    unpack = _UNPACKERS[fields["encoding"]]
    if skipped == -1 and unpack is None:  # the voxels end the file
        start, skipped = file.stat().st_size - int(np.prod(shape)) * number_type.itemsize, 0
    signs = _SIGNS.get(str(fields.get("space")).lower(), (-1, -1, 1))
    voxels = Voxels(
        tuple(shape[coloured:]),
        number_type,
        file,
        start,
        unpack,
        skipped,
        channels=shape[0] if coloured else 1,
        millimetres=tuple(np.linalg.norm(steps, axis=1) * unit),
        affine=affine_of(steps, np.array(fields.get("spaceorigin", ())), signs),
    )
    return series_of(path, NRRD.name, voxels)


def _steps(fields: dict[str, Any], axes: int) -> np.ndarray:
    """A row for each axis: the move from one voxel to the next."""
    if "spacedirections" in fields:
        return np.nan_to_num(np.array(fields["spacedirections"], float))
    return np.diag(np.nan_to_num(fields.get("spacings", np.ones(axes)), nan=1))
