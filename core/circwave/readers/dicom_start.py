"""The start of a DICOM file, read without touching its pixels."""

import struct
from contextlib import suppress
from io import BytesIO
from typing import BinaryIO

from pydicom import Dataset
from pydicom.filereader import read_dataset, read_preamble

from circwave.readers.faults import Unreadable
from circwave.readers.streams import DEFLATE, Inflating, read_up_to

PIXEL_DATA_TAGS = (b"\xe0\x7f\x10\0", b"\x7f\xe0\0\x10")
_LONGEST_DEFLATED_HEADER = 2**26


def file_meta(file: BinaryIO) -> tuple[bytes | None, Dataset]:
    preamble = read_preamble(file, force=True)
    return preamble, read_dataset(
        file, False, True, stop_when=lambda tag, *_: tag.group != 2
    ) if preamble else Dataset()


def inflated_header(file: BinaryIO) -> tuple[Dataset, int]:
    """pydicom would unpack the pixels too, however many they are."""
    stream, data, wanted = Inflating(file, DEFLATE), bytearray(), 2**18
    while wanted <= _LONGEST_DEFLATED_HEADER:
        data += read_up_to(stream, wanted - len(data))
        if (ended := len(data) < wanted) or PIXEL_DATA_TAGS[0] in data:
            with suppress(*(() if ended else (EOFError, OSError, struct.error))):
                text = BytesIO(data)
                header = read_dataset(
                    text, False, True, stop_when=lambda tag, *_: tag.group == 0x7FE0
                )
                if ended or text.tell() < len(data) - 12:
                    return header, text.tell()
        wanted *= 4
    raise Unreadable(f"its header is beyond the limit of {_LONGEST_DEFLATED_HEADER // 2**20} MB")
