"""The directory of an E2E file: which records belong to which patient, study and series."""

import struct
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from circwave.readers.binary import Binary
from circwave.readers.faults import Unreadable

Owner = tuple[int, int, int]  # patient, study, series; -1 for a level that does not apply

_MULTIPLE_VOLUME_MARK, _MULTIPLE_VOLUME_BYTES = b"E2EMultipleVolumeFile", 64
_FIRST_DIRECTORY = 36
_DIRECTORY = struct.Struct("<12s24x3I4x")  # name, entries, own or last address, previous address
_ENTRY = struct.Struct("<3I4x4i4xI4x")  # own address, record's address and size, owner, slice, kind
RECORD_HEADER_BYTES = 60
_MOST_ENTRIES = 2**20


@dataclass(frozen=True, slots=True)
class Record:
    kind: int
    slice: int
    start: int  # of the content, which follows the record's own header
    size: int


def read_directory(file: Binary) -> dict[Owner, list[Record]]:
    mark = file.read(0, len(_MULTIPLE_VOLUME_MARK), "its header")
    base = _MULTIPLE_VOLUME_BYTES if mark == _MULTIPLE_VOLUME_MARK else 0
    records = defaultdict(list)
    for block in reversed(list(_blocks(file, base))):
        for address, start, size, patient, study, series, slice, kind in _ENTRY.iter_unpack(block):
            if start > address:  # else the slot is empty
                record = Record(kind, slice, base + start + RECORD_HEADER_BYTES, size)
                records[patient, study, series].append(record)
    return dict(records)


def _blocks(file: Binary, base: int) -> Iterator[bytes]:
    """The blocks of entries, which are linked from the last to the first."""
    address = file.unpack(base + _FIRST_DIRECTORY, _DIRECTORY.format, "its directory")[2]
    visited, entries = set(), 0
    while address:
        name, count, _, previous = file.unpack(base + address, _DIRECTORY.format, "its directory")
        if address in visited or not name.startswith(b"MDbDir"):
            raise Unreadable("its directory is damaged")
        entries += count or 1
        if entries > _MOST_ENTRIES:
            raise Unreadable(f"its directory is beyond the limit of {_MOST_ENTRIES} entries")
        visited.add(address)
        yield file.read(base + address + _DIRECTORY.size, count * _ENTRY.size, "its directory")
        address = previous
