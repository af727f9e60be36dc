"""The inside of a ZIP archive as paths that every reader can open. Nothing is written to disk."""

import errno
import os
import stat
from collections import defaultdict
from collections.abc import Iterator
from io import BufferedReader, RawIOBase
from pathlib import Path
from typing import IO, Any, ClassVar
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

from circwave.readers.faults import Unreadable

MAX_FILES = 100_000
MAX_FILE_BYTES = 2**32
# Scans pack to a third or a tenth. An archive that swells more than this is built to fill memory.
MAX_SWELLING, _HARMLESS_BYTES = 100, 2**28
_CHUNK = 2**20

Parts = tuple[str, ...]


class _Positioned(RawIOBase):
    """A file of known size that is read at a place."""

    def __init__(self, size: int) -> None:
        self._size, self._place = size, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = 0) -> int:
        if (place := offset + (0, self._place, self._size)[whence]) < 0:
            raise OSError(errno.EINVAL, os.strerror(errno.EINVAL))
        self._place = place
        return place

    def readinto(self, buffer: Any) -> int:
        data = self._read(self._place, max(0, min(len(buffer), self._size - self._place)))
        buffer[: len(data)] = data
        self._place += len(data)
        return len(data)

    def _read(self, start: int, size: int) -> bytes | bytearray:
        raise NotImplementedError


class _Unheld(_Positioned):
    """The archive, opened for each read, so that one on a worklist can be moved or deleted."""

    def __init__(self, path: Path) -> None:
        super().__init__(path.stat().st_size)
        self._path = path

    def _read(self, start: int, size: int) -> bytes:
        with self._path.open("rb") as file:
            file.seek(start)
            return file.read(size)


class _Unpacking(_Positioned):
    """One file of the archive, unpacked as far as it has been read."""

    def __init__(self, stream: IO[bytes], size: int) -> None:
        super().__init__(size)
        self.name = ""  # pydicom asks for one, and must not open it again
        self._stream, self._data = stream, bytearray()

    def _read(self, start: int, size: int) -> bytearray:
        while size and (lacking := start + size - len(self._data)) > 0:
            if not (more := self._stream.read(min(lacking, _CHUNK))):
                break
            self._data += more
        return self._data[start : start + size]

    def close(self) -> None:
        self._stream.close()
        self._data = bytearray()
        super().close()


class Zipped(type(Path())):  # type: ignore[misc]
    """Each archive has a subclass, which `parent` and `/` hand on. It sees nothing outside."""

    archive: ClassVar[ZipFile]
    top: ClassVar[Parts]
    files: ClassVar[dict[Parts, ZipInfo]]
    folders: ClassVar[dict[Parts, set[str]]]

    @property
    def _inside(self) -> Parts | None:
        return self.parts[len(self.top) :] if self.parts[: len(self.top)] == self.top else None

    def _entry(self) -> ZipInfo:
        if self._inside not in self.files:
            raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT))
        return self.files[self._inside]

    def open(self, *_: object, **__: object) -> BufferedReader:
        entry = self._entry()
        return BufferedReader(_Unpacking(self.archive.open(entry), entry.file_size))

    def stat(self, **_: object) -> os.stat_result:
        mode, size = (stat.S_IFDIR, 0) if self.is_dir() else (stat.S_IFREG, self._entry().file_size)
        return os.stat_result((mode, 0, 0, 1, 0, 0, size, 0, 0, 0))

    def is_file(self) -> bool:
        return self._inside in self.files

    def is_dir(self) -> bool:
        return self._inside in self.folders

    def exists(self) -> bool:
        return self.is_file() or self.is_dir()

    def iterdir(self) -> Iterator["Zipped"]:
        return (self / name for name in self.folders.get(self._inside or (), ()))

    def absolute(self) -> "Zipped":
        return self

    def resolve(self) -> "Zipped":
        return self


def inside(path: Path) -> Path:
    """The top folder of an archive, under the archive's own name."""
    archive = ZipFile(_Unheld(path))
    entries = [entry for entry in archive.infolist() if not entry.is_dir()]
    _check(entries, path.stat().st_size)
    files: dict[Parts, ZipInfo] = {}
    folders: dict[Parts, set[str]] = defaultdict(set, {(): set()})
    for entry in entries:
        names = entry.filename.replace("\\", "/").replace(":", "_").split("/")
        parts = tuple(name for name in names if name not in ("", ".", ".."))
        if parts in files:
            raise Unreadable("it holds two files of one name. Unpack it and keep both")
        files[parts] = entry
        for depth, name in enumerate(parts):
            folders[parts[:depth]].add(name)
    state = {"archive": archive, "top": path.parts, "files": files, "folders": dict(folders)}
    return type(Zipped.__name__, (Zipped,), state)(path)


def _check(entries: list[ZipInfo], packed: int) -> None:
    sizes = [entry.file_size for entry in entries]
    if len(sizes) > MAX_FILES or max(sizes, default=0) > MAX_FILE_BYTES:
        raise Unreadable(
            f"it is beyond the limit of {MAX_FILES:,} files of {MAX_FILE_BYTES // 2**30} GB each"
        )
    swellings = [(sum(sizes), packed), *((one.file_size, one.compress_size) for one in entries)]
    if any(size > max(_HARMLESS_BYTES, MAX_SWELLING * small) for size, small in swellings):
        raise Unreadable(f"it unpacks to beyond the limit of {MAX_SWELLING} times its size")
    if any(entry.flag_bits & 1 for entry in entries):
        raise Unreadable("it is locked with a password. Unpack it, and open the folder")
    # Python unpacks the other methods without a bound, or not at all.
    if any(entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for entry in entries):
        raise Unreadable("it is packed in an unusual way. Unpack it, and open the folder")
