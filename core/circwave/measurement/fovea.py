"""Find the fovea: a pit, and a spot with no bright inner layers, which outlasts oedema."""

import cv2
import numpy as np
from numpy.typing import NDArray

from circwave.foreground import give_way
from circwave.measurement.layout import Point
from circwave.measurement.thickness_map import ThicknessMap

RIM = 750.0  # µm from the fovea, where the inner layers are back
FURTHEST = 2000.0  # from the middle of the scan
USUAL_DEPTH, USUAL_DARKNESS = 80.0, 0.2  # against the rim: µm, and share of the RPE's brightness
LEAST_LIKENESS = 0.3  # a healthy fovea scores about 2
CLOSEST_RIVAL = 0.7  # of the best score; if a spot beyond the rim has more, neither stands out
BOWL_FROM = 0.8  # of its deepest score; the middle of that part is steadier than one point
BLUR = 110  # µm; evens out the steps from one B-scan to the next
LEAST_KNOWN = 0.3  # of the blur's weight, for a value to stand in where none was measured


def find_fovea(thickness: ThicknessMap, inner: ThicknessMap, middle: Point) -> Point | None:
    """(x, y) in µm, if one spot stands out. `inner` maps the brightness just under the ILM."""
    step = thickness.step
    height, width = thickness.values.shape
    x = thickness.origin[0] + step * np.arange(width)
    y = thickness.origin[1] + step * np.arange(height)[:, None]
    depth = _below_rim(thickness.values, step) / USUAL_DEPTH
    darkness = _below_rim(inner.values, step) / USUAL_DARKNESS
    # The rim's lowest point tells a basin from a trough or the foot of a swelling.
    likeness = np.nan_to_num(darkness.min(axis=0) + depth.min(axis=0).clip(0))
    likeness *= np.hypot(x - middle[0], y - middle[1]) < FURTHEST
    row, column = np.unravel_index(np.argmax(likeness), likeness.shape)
    best, distance = likeness[row, column], np.hypot(x - x[column], y - y[row])
    if best < LEAST_LIKENESS or likeness[distance > RIM].max(initial=0) > CLOSEST_RIVAL * best:
        return None
    bowl = np.nan_to_num(darkness.mean(axis=0) + depth.mean(axis=0).clip(0)) * (distance < RIM / 2)
    weights = (bowl - BOWL_FROM * bowl.max()).clip(0)
    return float((weights * x).sum() / weights.sum()), float((weights * y).sum() / weights.sum())


def _below_rim(values: NDArray, step: float) -> NDArray:
    """(direction, y, x): how far each point lies below its rim, in eight directions."""
    give_way()
    known = (~np.isnan(values)).astype(np.float32)
    weight = cv2.GaussianBlur(known, (0, 0), BLUR / step)
    blurred = cv2.GaussianBlur(np.nan_to_num(values), (0, 0), BLUR / step)
    smooth = blurred / np.where(weight > LEAST_KNOWN, weight, np.nan)
    reach = round(RIM / step)
    padded = np.pad(smooth, reach, constant_values=np.nan)
    angles = np.arange(8) * np.pi / 4
    corners = np.rint(reach * (1 + np.column_stack([np.sin(angles), np.cos(angles)]))).astype(int)
    height, width = values.shape
    return np.stack([padded[y : y + height, x : x + width] for y, x in corners]) - smooth
