"""Trace the vessels of a fundus picture, in the frame and at the scale of the scan.

A vessel is a dark line: across it the grey level curves upwards, and along it hardly at all
(after Frangi et al., MICCAI 1998).
"""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from circwave.foreground import give_way
from circwave.measurement.layout import Layout
from circwave.measurement.thickness_map import ThicknessMap
from circwave.scan import Fundus

STEP = 25.0  # µm between the points of a tracing
REACH = 4600.0  # µm from the middle of the scan; a wider picture is cut
LEVELS = 7  # of plainness; more would only cost room
WIDTH = 45.0  # µm; the blur at which the macula's vessels stand out most
SURROUND = 400.0  # µm; brightness is taken against the mean of this much
MARGIN = 150.0  # µm; the picture's own edge would pass for a vessel
OVER_NOISE = 2.5  # times the usual curvature, from which a line counts
FAINTEST = 0.015  # curvature; that of a sharp vessel a thirtieth darker than its ground
# A picture is clear if vessels this long, in µm, cover this share of it.
SHORTEST_VESSEL, LEAST_VESSELS = 1000.0, 0.02


@dataclass(frozen=True, eq=False)
class Vessels:
    map: ThicknessMap  # from 0 to LEVELS; NaN off the picture
    clear: bool  # long vessels stand out sharply from the noise


def trace_vessels(fundus: Fundus, layout: Layout) -> Vessels | None:
    """None if the picture cannot be placed on the scan, or shows nothing."""
    placed = _placed(fundus, layout)
    if placed is None:
        return None
    grey, seen, origin = placed
    give_way()
    weight = seen.astype(np.float32)
    surround = _mean(grey * weight) / np.maximum(_mean(weight), 1e-3)
    smooth = cv2.GaussianBlur(weight * (grey / np.maximum(surround, 8) - 1), (0, 0), WIDTH / STEP)
    give_way()
    xx, yy, xy = (cv2.Sobel(smooth, -1, *order) for order in ((2, 0), (0, 2), (1, 1)))
    mean, spread = (xx + yy) / 2, np.hypot((xx - yy) / 2, xy)
    ridges = mean + spread - abs(mean - spread)
    side = 2 * round(MARGIN / STEP) + 1
    inside = cv2.erode(weight, np.ones((side, side)), borderValue=(0,)) > 0
    usual = float(np.median(spread[inside])) if inside.any() else 0
    if usual <= 0:
        return None
    give_way()
    plain = np.where(inside, ridges / usual, 0)
    levels = np.rint(LEVELS * np.tanh((plain - OVER_NOISE / 2).clip(0) / (2 * OVER_NOISE)))
    values = np.where(inside, levels, np.nan).astype(np.float32)
    sharp = (plain > OVER_NOISE) & (ridges > FAINTEST)
    return Vessels(ThicknessMap(values, origin, STEP), _is_clear(sharp))


def _mean(picture: NDArray) -> NDArray:
    side = 2 * round(SURROUND / STEP) + 1
    return cv2.blur(picture, (side, side))


def _placed(fundus: Fundus, layout: Layout) -> tuple[NDArray, NDArray, tuple[float, float]] | None:
    """The picture on the lattice, where it shows anything, and the place of the first point."""
    if fundus.lines is None or fundus.lines.shape != layout.ends.shape:
        return None
    if not np.isfinite(fundus.lines).all():
        return None
    origin = (layout.centre[0] - REACH, layout.centre[1] - REACH)
    points, pixels = (layout.ends.reshape(-1, 2) - origin) / STEP, fundus.lines.reshape(-1, 2)
    if layout.pattern is None:  # lines that span no area: take the picture's pixels as square
        points, pixels = (
            np.array([a, b, a + (b - a)[::-1] * (-1, 1)]) for a, b, *_ in (points, pixels)
        )
    to_pixels = np.linalg.lstsq(np.column_stack([points, np.ones(len(points))]), pixels)[0].T
    pixels_a_step = float(np.sqrt(abs(np.linalg.det(to_pixels[:, :2]))))
    if not 0.2 < pixels_a_step < 50:
        return None
    # Of a colour photograph the green shows vessels best.
    picture = fundus.pixels[..., 1] if fundus.pixels.ndim == 3 else fundus.pixels
    side = max(round(pixels_a_step) | 1, 1) if pixels_a_step > 1.5 else 1
    size = (round(2 * REACH / STEP),) * 2
    grey, share = (
        cv2.warpAffine(
            cv2.blur(each.astype(np.float32), (side, side)),
            to_pixels,
            size,
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        )
        for each in (picture, picture > 0)
    )
    return grey, share > 0.4, origin


def _is_clear(lines: NDArray[np.bool_]) -> bool:
    give_way()
    _, labels, boxes, _ = cv2.connectedComponentsWithStats(lines.astype(np.uint8))
    long = np.hypot(boxes[:, 2], boxes[:, 3]) * STEP >= SHORTEST_VESSEL
    return bool((long[labels.astype(np.intp)] & lines).sum() >= LEAST_VESSELS * lines.size)
