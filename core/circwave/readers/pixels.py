"""Bring frames of any depth to 8-bit grey, one at a time, so a volume is held only once."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.typing import NDArray

from circwave.readers.faults import Unreadable
from circwave.readers.series import Shape

Grey = NDArray[np.uint8]

DECODING_THREADS = min(4, os.cpu_count() or 1)


def top_byte(frame: np.ndarray, bits: int) -> Grey:
    """Undoes both ways of widening a byte: shifting it, and stretching it to the full range."""
    if bits < 8:
        return (frame * (255 / (2**bits - 1))).round().astype(np.uint8)
    return (frame >> (bits - 8) if bits > 8 else frame).astype(np.uint8, copy=False)


def narrowed(frame: np.ndarray) -> tuple[Grey, int | None]:
    """8-bit pixels, and the bits in use where they sat in a wider type that does not say."""
    if frame.dtype == np.uint8:
        return frame, None
    if frame.dtype.kind != "u":
        frame = frame.astype(np.float32) if frame.dtype == np.float16 else frame
        frame = np.nan_to_num(frame, posinf=0).clip(0, 2**32 - 256)
        scale = 255 if frame.dtype.kind == "f" and frame.max() <= 1 else 1
        frame = (frame * scale).round().astype(np.uint32)
    brightest = int(frame.max())
    bits = next(bits for bits in (8, 12, 16, 32) if brightest < 2**bits)
    return top_byte(frame, bits), bits


def stack(shape: Shape, frame_at: Callable[[int], np.ndarray], *, threads: bool = False) -> Grey:
    """The volume whose B-scan `i` is `frame_at(i)`, all on one grey scale."""
    volume = np.empty(shape, np.uint8)

    def store(index: int) -> int | None:
        frame = frame_at(index)
        if frame.shape != shape[1:]:
            found, expected = (" × ".join(map(str, size)) for size in (frame.shape, shape[1:]))
            raise Unreadable(f"B-scan {index + 1} has {found} pixels instead of {expected}")
        volume[index], bits = narrowed(frame)
        return bits

    if threads and len(volume) > 1:
        with ThreadPoolExecutor(DECODING_THREADS) as pool:
            depths = list(pool.map(store, range(len(volume))))
    else:
        depths = [store(index) for index in range(len(volume))]
    deepest = max(bits or 0 for bits in depths)
    for bscan, bits in zip(volume, depths, strict=True):
        if bits and bits < deepest:  # a dark B-scan only looked shallower than the rest
            bscan >>= min(8, deepest - bits)
    return volume
