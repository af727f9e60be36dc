"""NumPy's `.npy`. It states no spacing, and Python objects in it are never loaded."""

from pathlib import Path

from numpy.lib import format as npy

from circwave.readers.series import Series
from circwave.readers.sniff import NPY
from circwave.readers.voxels import Voxels, series_of

_FEWEST_COLUMNS = 5  # a last axis shorter than this holds colours


def find(path: Path) -> list[Series]:
    with path.open("rb") as file:
        version = npy.read_magic(file)
        read = npy.read_array_header_1_0 if version == (1, 0) else npy.read_array_header_2_0
        shape, fortran_order, number_type = read(file)
        start = file.tell()
    shape = shape if fortran_order else shape[::-1]
    channels = 1
    if len(shape) > 2 and not fortran_order and 2 < shape[0] < _FEWEST_COLUMNS:
        channels, shape = shape[0], shape[1:]
    voxels = Voxels(shape, number_type, path, start, channels=channels, c_order=not fortran_order)
    return series_of(path, NPY.name, voxels)
