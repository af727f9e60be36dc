"""A visit's maps, small enough to keep for every scan: each is a PNG on a lattice in µm."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from circwave.foreground import give_way
from circwave.measurement.layout import Point
from circwave.measurement.thickness_map import ThicknessMap


@dataclass(frozen=True)
class PackedMap:
    """Whole numbers from 0 up. The PNG holds each plus one, and 0 where nothing is known."""

    png: bytes
    origin: Point
    step: float

    @classmethod
    def of(cls, full: ThicknessMap) -> "PackedMap":
        give_way()
        levels = np.nan_to_num(np.rint(full.values).clip(0, 2**16 - 2) + 1)
        levels = levels.astype(np.uint16 if levels.max() > 255 else np.uint8)
        png = cv2.imencode(".png", levels, [cv2.IMWRITE_PNG_COMPRESSION, 6])[1].tobytes()
        return cls(png, (float(full.origin[0]), float(full.origin[1])), float(full.step))

    def unpacked(self) -> ThicknessMap:
        give_way()
        levels = np.asarray(cv2.imdecode(np.frombuffer(self.png, np.uint8), cv2.IMREAD_UNCHANGED))
        values = np.where(levels == 0, np.nan, levels - 1.0).astype(np.float32)
        return ThicknessMap(values, self.origin, self.step)


def halved(full: ThicknessMap) -> ThicknessMap:
    """On a lattice twice as coarse. A map made from B-scans has an even number of points."""
    give_way()
    corners = np.stack([full.values[y::2, x::2] for y in (0, 1) for x in (0, 1)])
    known = (~np.isnan(corners)).sum(axis=0)
    means = np.nansum(corners, axis=0) / np.where(known >= 2, known, np.nan)
    x, y = (place + full.step / 2 for place in full.origin)
    return ThicknessMap(means.astype(np.float32), (x, y), 2 * full.step)


def lattice(of: ThicknessMap) -> NDArray[np.complexfloating]:
    """Each point's place as x + iy, in µm."""
    height, width = of.values.shape
    return complex(*of.origin) + of.step * (np.arange(width) + 1j * np.arange(height)[:, None])


def sampled(source: ThicknessMap, places: NDArray[np.complexfloating]) -> NDArray[np.float32]:
    """Interpolated at places x + iy. NaN off the map, and where most of what is near is unknown."""
    give_way()
    at = (places - complex(*source.origin)) / source.step
    x, y = at.real.astype(np.float32), at.imag.astype(np.float32)
    known = (~np.isnan(source.values)).astype(np.float32)
    total, weight = (
        cv2.remap(each, x, y, cv2.INTER_LINEAR) for each in (np.nan_to_num(source.values), known)
    )
    return (total / np.where(weight > 0.5, weight, np.nan)).astype(np.float32)
