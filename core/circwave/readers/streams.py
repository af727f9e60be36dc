"""Unpack compressed data no further than it is read, so that a small file cannot fill memory."""

import zlib
from io import RawIOBase
from typing import Any, BinaryIO

from circwave.readers.faults import Unreadable

ZLIB, DEFLATE = zlib.MAX_WBITS | 32, -zlib.MAX_WBITS  # the first takes gzip's wrapping too
_CHUNK = 2**18


class Inflating(RawIOBase):
    """The data from the present place of `file` on, forwards only."""

    def __init__(self, file: BinaryIO, wrapping: int) -> None:
        self._file, self._inflater = file, zlib.decompressobj(wrapping)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while not self._inflater.eof:
            packed = self._inflater.unconsumed_tail or self._file.read(_CHUNK)
            if data := self._inflater.decompress(packed, min(len(buffer), 16 * _CHUNK)):
                buffer[: len(data)] = data
                return len(data)
            if not packed:
                break
        return 0


def read_up_to(stream: Any, size: int) -> bytearray:
    """Memory is taken as the data arrives, not as a header promises it."""
    data = bytearray()
    while len(data) < size and (more := stream.read(min(size - len(data), 16 * _CHUNK))):
        data += more
    return data


def read_exactly(stream: Any, size: int, what: str) -> bytearray:
    if len(data := read_up_to(stream, size)) < size:
        raise Unreadable(f"the file is cut short in {what}")
    return data
