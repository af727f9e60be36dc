"""The macula seen from the front: the fundus image or a projection, and the heat over it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from circwave.measurement import Fluid, Measurement, measure
from circwave.measurement.layout import Layout, layout_to_draw
from circwave.results import BScanResult
from circwave.scan import Scan

PROJECTION_SIZE = 512
HEAT_SIZE = 256
FAINTEST_BSCAN = 0.2  # of the RPE's usual brightness; lifting a fainter one would show only noise
BLACK, SPAN = 0.45, 0.8  # the projection's grey scale, in shares of each B-scan's median


@dataclass(frozen=True, eq=False)
class FrontView:
    pixels: NDArray[np.uint8]
    lines: NDArray[np.float64] | None  # (B-scan, first or last column, x or y) in those pixels
    is_fundus: bool


@dataclass(frozen=True, eq=False)
class FrontHeat:
    pixels: NDArray[np.uint8]  # on the scale of the B-scans' heat maps
    box: tuple[float, float, float, float]  # left, top, width and height in the front view


def front_view(scan: Scan, measurement: Measurement | None = None) -> FrontView | None:
    """The fundus image if there is one, else the projection."""
    if scan.fundus is not None:
        return FrontView(scan.fundus.pixels, scan.fundus.lines, is_fundus=True)
    return projection(measurement or measure(scan)) if len(scan) > 1 else None


def projection(measurement: Measurement) -> FrontView | None:
    """The brightness of the outer retina, where vessels and drusen show as shadows."""
    layout = layout_to_draw(measurement.scan, measurement.adjustments.superior_first)
    if layout is None or layout.pattern is None:
        return None
    outer = measurement.layers.outer
    # B-scans differ in signal strength, which would show as stripes.
    outer = outer / np.maximum(np.median(outer, axis=1, keepdims=True), FAINTEST_BSCAN)
    picture, step = _from_front(layout, outer, PROJECTION_SIZE)
    pixels = (np.nan_to_num((picture - BLACK) / SPAN).clip(0, 1) * 255).astype(np.uint8)
    return FrontView(pixels, (layout.ends - layout.bounds[0]) / step, is_fundus=False)


def front_heat(
    view: FrontView, results: Sequence[BScanResult | None], disease: str | None = None
) -> FrontHeat | None:
    """The hottest point of each column, for `disease` or else each B-scan's likelier one."""
    if view.lines is None or not any(result and result.evidence for result in results):
        return None
    hottest = np.stack([_hottest(result, disease) for result in results])
    return _over_front(Layout(view.lines), hottest, HEAT_SIZE)


def front_footprint(view: FrontView, fluid: Fluid, finding: str) -> FrontHeat | None:
    """255 where the finding lies under the fundus, and 0 elsewhere; None if it lies nowhere."""
    if view.lines is None or not fluid.bscans_with(finding):
        return None
    width = next(mask.shape[1] for mask in fluid.masks if mask)
    present = [mask.depths(finding) > 0 if mask else np.zeros(width) for mask in fluid.masks]
    spread = _over_front(Layout(view.lines), 255 * np.array(present, float), PROJECTION_SIZE)
    return spread and FrontHeat((spread.pixels >= 128) * np.uint8(255), spread.box)


def _over_front(layout: Layout, values: NDArray, size: int) -> FrontHeat | None:
    if layout.pattern is None:
        return None
    picture, step = _from_front(layout, values, size)
    left, top = layout.bounds[0] - step / 2
    box = (left, top, picture.shape[1] * step, picture.shape[0] * step)
    return FrontHeat(np.nan_to_num(picture).round().astype(np.uint8), box)


def _hottest(result: BScanResult | None, disease: str | None) -> NDArray:
    blank = np.full(HEAT_SIZE, np.nan)
    if result is None or result.evidence is None:
        return blank
    heat = result.evidence.flattened.get(disease or result.likeliest_disease or "")
    if heat is None:
        return blank
    geometry, peaks = result.evidence.geometry, heat.max(axis=0)
    columns = np.linspace(0, geometry.shape[1] - 1, HEAT_SIZE)
    across = (columns + 0.5 - geometry.left) / (geometry.right - geometry.left)
    inside = (across >= 0) & (across <= 1)
    return inside * np.interp(across * len(peaks) - 0.5, np.arange(len(peaks)), peaks)


def _from_front(layout: Layout, values: NDArray, size: int) -> tuple[NDArray, float]:
    """A picture whose longer side is `size`, and the layout's units in one of its pixels."""
    low, high = layout.bounds
    step = float((high - low).max()) / (size - 1)
    x, y = (np.linspace(a, b, round((b - a) / step) + 1) for a, b in zip(low, high, strict=True))
    return layout.spread(values, x, y[:, None]), step
