"""Decode DICOM frames one at a time."""

import os
import struct
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
import pydicom
from PIL import Image
from pydicom import uid
from pydicom.encaps import encapsulate, generate_frames
from pydicom.pixels import apply_color_lut, as_pixel_options, get_decoder

from circwave.readers.binary import BoundedFile
from circwave.readers.dicom_header import Instance
from circwave.readers.faults import WORKING_EXPORT, Unreadable, reading
from circwave.readers.pixels import Grey, top_byte

_PIXEL_DATA_TAGS = (b"\xe0\x7f\x10\0", b"\x7f\xe0\0\x10")
_CODECS = {
    **dict.fromkeys(uid.JPEGTransferSyntaxes, "jpeg8_decode"),
    **dict.fromkeys(uid.JPEGLSTransferSyntaxes, "jpegls_decode"),
    **dict.fromkeys(uid.JPEG2000TransferSyntaxes, "jpeg2k_decode"),
}


def frame_reader(instance: Instance, *, colour: bool = False) -> Callable[[int], Grey]:
    """A function from a frame's place in the file to its 8-bit pixels, for any thread."""
    with reading(instance.path):
        stored = _stored_frames(instance)

    def frame_at(index: int) -> Grey:
        with reading(instance.path):
            frame = _decoded(instance, stored(index))
            grey = frame.ndim == 2 or colour
            return frame if grey else np.asarray(Image.fromarray(frame).convert("L"))

    return frame_at


def _stored_frames(instance: Instance) -> Callable[[int], bytes]:
    data, syntax = instance.data, instance.syntax
    count, rows, columns = instance.shape
    samples = 2 if data.get("PhotometricInterpretation") == "YBR_FULL_422" else instance.samples
    size = rows * columns * samples * data.BitsAllocated // 8
    if syntax == uid.DeflatedExplicitVRLittleEndian:
        whole = pydicom.dcmread(instance.path).PixelData
        _check_length(len(whole), count, size)
        return lambda index: whole[index * size : (index + 1) * size]
    with BoundedFile(instance.path) as file:
        file.seek(instance.end)
        element = file.read(8 if data.original_encoding[0] else 12)
        if len(element) < 8 or element[:4] not in _PIXEL_DATA_TAGS:
            raise Unreadable("the file is cut short before its pixels")
        if not syntax.is_transfer_syntax or not syntax.is_encapsulated:
            (length,) = struct.unpack("<I" if data.original_encoding[1] else ">I", element[-4:])
            start = file.tell()
            _check_length(min(length, file.seek(0, os.SEEK_END) - start), count, size)
            return lambda i: np.fromfile(
                instance.path, "B", size, offset=start + i * size
            ).tobytes()
        frames = list(generate_frames(file, number_of_frames=count))
        if len(frames) != count:
            raise Unreadable(
                f"it holds {len(frames)} of the {count} B-scans that its header claims"
            )
        file.seek(-8, os.SEEK_CUR)
        if b"\xfe\xff\xdd\xe0" not in file.read(16):  # the mark that follows the last frame
            raise Unreadable("the file is cut short in its last B-scan")
        return frames.__getitem__


def _check_length(length: int, count: int, size: int) -> None:
    if length < count * size:
        raise Unreadable(f"the file is cut short, with {length // size} of its {count} B-scans")
    if length > count * size + 1:
        raise Unreadable("it holds more pixels than its header claims")


def _decoded(instance: Instance, stored: bytes) -> Grey:
    data, syntax = instance.data, instance.syntax
    try:
        frame = _from_jpeg(instance, stored) if syntax in _CODECS else _unpacked(instance, stored)
    except (RuntimeError, ValueError) as error:
        zeiss = "zeiss" in str(data.get("Manufacturer")).lower()
        cause = "Zeiss scrambles some of its exports" if zeiss else "damaged or not supported"
        raise Unreadable(
            f"its pixels ({syntax.name}) cannot be decoded: {cause}. {WORKING_EXPORT}"
        ) from error
    if data.PhotometricInterpretation == "PALETTE COLOR":
        frame = apply_color_lut(frame, data)
        return top_byte(frame, 16 if frame.max() > 255 else 8)
    bits = min(data.BitsStored, 8 * frame.itemsize)
    if data.get("PixelRepresentation"):  # signed: the lowest value is black
        frame = frame.view(f"u{frame.itemsize}") ^ (1 << (bits - 1))
    frame = top_byte(frame, bits)
    return ~frame if data.PhotometricInterpretation == "MONOCHROME1" else frame


def _unpacked(instance: Instance, stored: bytes) -> np.ndarray:
    data, syntax = instance.data, instance.syntax
    options: dict[str, Any] = as_pixel_options(data, number_of_frames=1)
    options |= {"pixel_keyword": "PixelData", "pixel_vr": "OW" if data.BitsAllocated > 8 else "OB"}
    options.pop("extended_offsets", None)
    source = encapsulate([stored]) if syntax.is_encapsulated else stored
    frame = get_decoder(syntax).as_array(source, **options)[0]
    return frame.astype(frame.dtype.newbyteorder("="), copy=False)


def _from_jpeg(instance: Instance, stored: bytes) -> np.ndarray:
    """Not through pydicom's plug-ins: GDCM aborts the process on some damaged frames."""
    import imagecodecs

    if b"\xff\xd9" not in stored.rstrip(b"\0")[-16:]:
        raise ValueError("the frame has no end mark")
    data = instance.data
    decode = getattr(imagecodecs, _CODECS[instance.syntax])
    shape = instance.shape[1:] + ((instance.samples,) if instance.samples > 1 else ())
    signed = data.get("PixelRepresentation") and instance.syntax in uid.JPEG2000TransferSyntaxes
    kind = "i" if signed else "u"
    # Given its output, a codec refuses a frame that claims another size before allocating.
    if data.BitsAllocated > 8:
        with suppress(ValueError):  # an 8-bit stream may stand in a 16-bit object
            return decode(stored, out=np.empty(shape, f"{kind}2"))
    return decode(stored, out=np.empty(shape, f"{kind}1"))
