"""MetaImage: lines of `Name = value`, and the voxels after them (.mha) or beside them (.mhd).

The only well-kept library for it is ITK, which is too large to ship for a dozen fields.
"""

from functools import partial
from math import prod
from pathlib import Path

import numpy as np

from circwave.readers.faults import Unreadable
from circwave.readers.series import Series
from circwave.readers.sniff import METAIMAGE
from circwave.readers.streams import ZLIB, Inflating
from circwave.readers.voxels import Voxels, affine_of, beside, series_of

_LONGEST_HEADER = 2**20
_LAST_FIELD = "ElementDataFile"
_NUMBER_TYPES = {
    **{"MET_UCHAR": "u1", "MET_USHORT": "u2", "MET_UINT": "u4", "MET_ULONG": "u4"},
    **{"MET_CHAR": "i1", "MET_SHORT": "i2", "MET_INT": "i4", "MET_LONG": "i4"},
    **{"MET_ULONG_LONG": "u8", "MET_LONG_LONG": "i8", "MET_FLOAT": "f4", "MET_DOUBLE": "f8"},
}


def find(path: Path) -> list[Series]:
    fields, start = _fields(path)

    def numbers(*names: str, default: np.ndarray) -> np.ndarray:
        stated = next((fields[name] for name in names if name in fields), None)
        return default if stated is None else np.array(stated.split(), float)

    def is_true(*names: str) -> bool:
        return any(fields.get(name, "").lower() in ("true", "1") for name in names)

    shape = tuple(map(int, fields["DimSize"].split()))
    code = _NUMBER_TYPES.get(fields["ElementType"].removesuffix("_ARRAY"))
    if code is None or fields.get("BinaryData", "").lower() == "false":
        raise Unreadable("its voxels are stored as text, or in an unknown type of number")
    order = ">" if is_true("BinaryDataByteOrderMSB", "ElementByteOrderMSB") else "<"
    number_type, channels = np.dtype(order + code), int(fields.get("ElementNumberOfChannels", 1))
    file = path if fields[_LAST_FIELD].upper() == "LOCAL" else beside(path, fields[_LAST_FIELD])
    if (skipped := int(fields.get("HeaderSize", 0))) == -1:  # the voxels end the file
        start = file.stat().st_size - prod(shape) * channels * number_type.itemsize
    elif skipped or file != path:
        start = skipped
    sizes = numbers("ElementSpacing", "ElementSize", default=np.ones(len(shape)))
    turn = numbers("TransformMatrix", "Orientation", "Rotation", default=np.eye(len(shape)))
    origin = numbers("Offset", "Origin", "Position", default=np.zeros(3))
    voxels = Voxels(
        shape,
        number_type,
        file,
        start,
        partial(Inflating, wrapping=ZLIB) if is_true("CompressedData") else None,
        channels=channels,
        millimetres=tuple(np.abs(sizes)),
        affine=affine_of(turn.reshape(len(shape), -1) * sizes[:, None], origin, (-1, -1, 1)),
    )
    return series_of(path, METAIMAGE.name, voxels)


def _fields(path: Path) -> tuple[dict[str, str], int]:
    """The header, and where it ends."""
    fields = {}
    with path.open("rb") as file:
        while file.tell() < _LONGEST_HEADER and (line := file.readline(_LONGEST_HEADER)):
            name, _, value = line.decode("utf-8-sig", "replace").partition("=")
            fields[name.strip()] = value.strip()
            if name.strip() == _LAST_FIELD:
                return fields, file.tell()
    raise Unreadable("the file is cut short in its header")
