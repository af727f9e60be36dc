"""NIfTI 1 and 2 in one file, plain or gzipped."""

import gzip
from pathlib import Path

import numpy as np
from nibabel.nifti1 import Nifti1Header
from nibabel.nifti2 import Nifti2Header

from circwave.readers.series import Series
from circwave.readers.sniff import NIFTI
from circwave.readers.voxels import Voxels, series_of

_MILLIMETRES = {1: 1000, 3: 0.001}  # by the code of the unit; any other is taken as mm


def find(path: Path) -> list[Series]:
    with path.open("rb") as file:
        packed = file.read(2) == b"\x1f\x8b"
        file.seek(0)
        start = (gzip.open(file) if packed else file).read(Nifti2Header.sizeof_hdr)  # noqa: SIM115
    kind = Nifti2Header if start[4:7] == b"n+2" else Nifti1Header
    block = start[: kind.sizeof_hdr]
    header = kind(block, check=False)
    unit = _MILLIMETRES.get(int(header["xyzt_units"]) & 7, 1)
    number_type = header.get_data_dtype()
    voxels = Voxels(
        tuple(map(int, header.get_data_shape())),
        np.dtype(np.uint8) if number_type.names else number_type,
        path,
        unpack=gzip.open if packed else None,
        skipped=max(header.get_data_offset(), kind.single_vox_offset),
        channels=len(number_type.names or "1"),
        millimetres=tuple(abs(float(size)) * unit for size in header.get_zooms()),
        nifti_header=block,
        negated=bool(header["scl_slope"] < 0),
    )
    return series_of(path, NIFTI.name, voxels)
