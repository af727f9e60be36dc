"""Decode DICOM frames one at a time."""

import os
import struct
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
from pydicom import uid
from pydicom.encaps import encapsulate, generate_frames
from pydicom.pixels import apply_color_lut, as_pixel_options, get_decoder

from circwave.readers.binary import BoundedFile
from circwave.readers.dicom_header import Instance
from circwave.readers.dicom_start import PIXEL_DATA_TAGS
from circwave.readers.faults import WORKING_EXPORT, Unreadable, reading
from circwave.readers.folders import in_archive
from circwave.readers.levels import Window
from circwave.readers.pixels import Grey, top_byte
from circwave.readers.streams import DEFLATE, Inflating, read_exactly

_WINDOW = (
    ("FrameVOILUTSequence", "WindowCenter", 0),
    ("FrameVOILUTSequence", "WindowWidth", 0),
    ("PixelValueTransformationSequence", "RescaleSlope", 1),
    ("PixelValueTransformationSequence", "RescaleIntercept", 0),
)
_REAL_PIXEL_TAGS = (b"\xe0\x7f\x08\0", b"\xe0\x7f\x09\0")
_CODECS = {
    **dict.fromkeys(uid.JPEGTransferSyntaxes, "jpeg8_decode"),
    **dict.fromkeys(uid.JPEGLSTransferSyntaxes, "jpegls_decode"),
    **dict.fromkeys(uid.JPEG2000TransferSyntaxes, "jpeg2k_decode"),
}


def frame_reader(instance: Instance) -> Callable[[int], np.ndarray]:
    """A function from a frame's place in the file to its values or RGB bytes, for any thread.

    Values are unsigned, and higher where they are brighter.
    """
    with reading(instance.path):
        stored = _stored_frames(instance)

    def frame_at(index: int) -> np.ndarray:
        with reading(instance.path):
            return _decoded(instance, stored(index))

    return frame_at


def usual_grey(instance: Instance, values: np.ndarray) -> Grey:
    """By the depth that the file states."""
    return top_byte(values, _bits(instance, values)) if _is_grey(instance) else values


def window(instance: Instance) -> Window | None:
    """The values that the file wants shown as black and as white."""
    frame = instance.frames()[0]
    centre, width, slope, intercept = (
        np.atleast_1d(frame.get(group, keyword) or default).astype(float)[0]
        for group, keyword, default in _WINDOW
    )
    if not (width > 1 and slope > 0) or instance.data.PhotometricInterpretation != "MONOCHROME2":
        return None
    signed = 2 ** (instance.data.BitsStored - 1) if instance.data.get("PixelRepresentation") else 0
    black = (centre - width / 2 - intercept) / slope + signed
    return black, black + (width - 1) / slope


def _is_grey(instance: Instance) -> bool:
    return instance.samples == 1 and instance.data.PhotometricInterpretation != "PALETTE COLOR"


def _bits(instance: Instance, values: np.ndarray) -> int:
    return min(instance.data.BitsStored, 8 * values.itemsize)


def _stored_frames(instance: Instance) -> Callable[[int], bytes | bytearray]:
    data, syntax = instance.data, instance.syntax
    count, rows, columns = instance.shape
    samples = 2 if data.get("PhotometricInterpretation") == "YBR_FULL_422" else instance.samples
    size = rows * columns * samples * data.BitsAllocated // 8
    with BoundedFile(instance.path) as file:
        if instance.deflated_from is not None:
            file.seek(instance.deflated_from)
            stream = Inflating(file, DEFLATE)
            element = bytes(read_exactly(stream, instance.end + 12, "its header")[-12:])
            _check_length(struct.unpack("<I", element[-4:])[0], count, size)
            return [read_exactly(stream, size, "its B-scans") for _ in range(count)].__getitem__
        file.seek(instance.end)
        element = file.read(8 if data.original_encoding[0] else 12)
        if element[:4] in _REAL_PIXEL_TAGS:
            raise Unreadable(
                f"its pixels are real numbers, as no OCT object's are. {WORKING_EXPORT}"
            )
        if len(element) < 8 or element[:4] not in PIXEL_DATA_TAGS:
            raise Unreadable("the file is cut short before its pixels")
        if not syntax.is_transfer_syntax or not syntax.is_encapsulated:
            (length,) = struct.unpack("<I" if data.original_encoding[1] else ">I", element[-4:])
            start = file.tell()
            _check_length(min(length, file.seek(0, os.SEEK_END) - start), count, size)
            if in_archive(instance.path):  # where each opening unpacks it from its start
                file.seek(start)
                return [file.read(size) for _ in range(count)].__getitem__
            return lambda i: np.fromfile(
                instance.path, "B", size, offset=start + i * size
            ).tobytes()
        try:
            frames = list(generate_frames(file, number_of_frames=count))
        except (ValueError, struct.error) as error:
            raise _undecodable(instance) from error
        if len(frames) != count and _is_zeiss(instance):
            raise _undecodable(instance)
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


def _is_zeiss(instance: Instance) -> bool:
    return "zeiss" in str(instance.data.get("Manufacturer")).lower()


def _undecodable(instance: Instance) -> Unreadable:
    syntax = instance.syntax
    if _is_zeiss(instance):
        cause = "Zeiss scrambles some of its exports"
    elif syntax in _CODECS or syntax == uid.RLELossless or not _is_packed(syntax):
        cause = "they are damaged"
    else:
        cause = "CircWave lacks this compression"
    return Unreadable(f"its pixels ({syntax.name}) cannot be decoded: {cause}. {WORKING_EXPORT}")


def _is_packed(syntax: uid.UID) -> bool:
    return not syntax.is_transfer_syntax or syntax.is_encapsulated


def _decoded(instance: Instance, stored: bytes | bytearray) -> np.ndarray:
    data, syntax, stored = instance.data, instance.syntax, bytes(stored)
    try:
        frame = _from_jpeg(instance, stored) if syntax in _CODECS else _unpacked(instance, stored)
    except (RuntimeError, ValueError) as error:
        raise _undecodable(instance) from error
    if data.PhotometricInterpretation == "PALETTE COLOR":
        frame = apply_color_lut(frame, data)
        return top_byte(frame, 16 if frame.max() > 255 else 8)
    bits = _bits(instance, frame)
    if frame.ndim == 3:
        return top_byte(frame, bits)
    frame = frame.view(f"u{frame.itemsize}") & (2**bits - 1)
    if data.get("PixelRepresentation"):  # signed: the lowest value is black
        frame ^= 1 << (bits - 1)
    return frame ^ (2**bits - 1) if data.PhotometricInterpretation == "MONOCHROME1" else frame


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
