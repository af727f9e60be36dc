"""AVI and MP4 files whose frames are the B-scans of a volume."""

import os
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from functools import partial
from io import BufferedIOBase
from pathlib import Path
from typing import BinaryIO

import cv2
import numpy as np

from circwave.readers.colour import FAINT
from circwave.readers.faults import WORKING_EXPORT, Unreadable
from circwave.readers.series import Series, header
from circwave.readers.sniff import VIDEO
from circwave.readers.tissue import Picture, Source, with_tissue
from circwave.scan import Scan

os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")  # FFmpeg would print each fault itself

_SIZE = (cv2.CAP_PROP_FRAME_COUNT, cv2.CAP_PROP_FRAME_HEIGHT, cv2.CAP_PROP_FRAME_WIDTH)


def find(path: Path) -> list[Series]:
    with _opened(path) as video:
        count, rows, columns = (round(video.get(each)) for each in _SIZE)
    return [Series(path, VIDEO.name, header((count, rows, columns)), partial(_fill, path))]


class _Guarded(BufferedIOBase):
    """An exception that passes through FFmpeg ends the process, so it is kept for afterwards."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self.fault: Exception | None = None

    def read(self, size: int | None = -1) -> bytes:
        try:
            return self._file.read(size or 0)
        except Exception as error:
            self.fault = self.fault or error
            return b""

    def seek(self, offset: int, whence: int = 0) -> int:
        try:
            return self._file.seek(offset, whence)
        except (OSError, ValueError, OverflowError):  # a damaged index points anywhere
            return -1


@contextmanager
def _opened(path: Path) -> Iterator[cv2.VideoCapture]:
    """From an open file, as FFmpeg takes some names for patterns or addresses."""
    with path.open("rb") as file:
        stream = _Guarded(file)
        video = cv2.VideoCapture(stream, cv2.CAP_FFMPEG, [cv2.CAP_PROP_N_THREADS, 1])  # type: ignore[call-overload]
        try:
            if not video.isOpened():
                raise Unreadable(
                    f"the video is cut short, or in a codec that CircWave lacks. {WORKING_EXPORT}"
                )
            yield video
        finally:
            video.release()
            if stream.fault:
                raise stream.fault


def _frames(path: Path, count: int) -> Generator[np.ndarray, None, None]:
    with _opened(path) as video:
        for index in range(count):
            found, frame = video.read()
            if not found:
                raise Unreadable(f"the video is cut short, with {index} of its {count} frames")
            yield frame


def _fill(path: Path, scan: Scan) -> Scan:
    frames, place = _frames(path, len(scan)), 0

    def picture_at(index: int) -> Picture:
        """Seeking is inexact in most codecs, so going back starts again."""
        nonlocal frames, place
        if index < place:
            frames, place = _frames(path, len(scan)), 0
        while place <= index:
            frame, place = next(frames), place + 1
        grey = cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY)
        coloured = cv2.absdiff(frame, cv2.merge([grey] * 3)).max() >= FAINT
        return Picture(grey, np.ascontiguousarray(frame[..., ::-1]) if coloured else None)

    try:
        return with_tissue(scan, Source(picture_at, screens=True))
    finally:
        frames.close()
