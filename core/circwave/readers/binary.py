"""Reads from a binary file that check the place and length against the file before allocating."""

import struct
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedReader
from pathlib import Path
from threading import Lock
from typing import Any, BinaryIO

import numpy as np

from circwave.readers.faults import Unreadable


class BoundedFile(BufferedReader):
    """For a library that passes a header's length to `read`, which would allocate it first."""

    def __init__(self, path: Path) -> None:
        self._size = path.stat().st_size
        super().__init__(path.open("rb").detach())

    def read(self, size: int | None = -1) -> bytes:
        return super().read(size and min(size, self._size))


class Binary:
    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._lock = Lock()
        self.size = file.seek(0, 2)

    def require(self, offset: int, size: int, what: str) -> None:
        if offset < 0 or size < 0 or offset + size > self.size:
            raise Unreadable(f"the file is cut short or damaged: {what} lies beyond its end")

    def read(self, offset: int, size: int, what: str) -> bytes:
        self.require(offset, size, what)
        with self._lock:
            self._file.seek(offset)
            return self._file.read(size)

    def unpack(self, offset: int, layout: str, what: str) -> tuple[Any, ...]:
        return struct.unpack(layout, self.read(offset, struct.calcsize(layout), what))

    def array(self, offset: int, dtype: str, shape: tuple[int, ...], what: str) -> np.ndarray:
        size = int(np.prod(shape)) * np.dtype(dtype).itemsize
        return np.frombuffer(self.read(offset, size, what), dtype).reshape(shape)

    def fields(self, offset: int, size: int, layout: str) -> tuple[Any, ...]:
        """From a record that one can do without: fields past its end, or the file's, are zero."""
        wanted = struct.calcsize(layout)
        present = min(size, wanted, self.size - offset)
        data = self.read(offset, present, "a record") if present > 0 else b""
        return struct.unpack(layout, data.ljust(wanted, b"\0"))


@contextmanager
def open_binary(path: Path) -> Iterator[Binary]:
    with path.open("rb") as file:
        yield Binary(file)
