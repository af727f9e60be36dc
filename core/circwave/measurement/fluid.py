"""How much fluid and detachment there is, in nanolitres."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from circwave.findings import OUTLINED
from circwave.foreground import give_way
from circwave.masks import Mask
from circwave.measurement.adjustments import Strike
from circwave.measurement.etdrs import RADII
from circwave.measurement.layout import Layout, Point
from circwave.measurement.thickness_map import ThicknessMap
from circwave.results import BScanResult
from circwave.scan import Scan

CIRCLES = dict(zip(("1mm", "3mm", "6mm"), RADII, strict=True))  # named by their diameters
REGIONS = (*CIRCLES, "total")
WIDEST_GAP = 400.0  # µm between B-scans; whole pockets would fit into a wider one
LEAST_SCANNED = 0.8  # of a circle; a 6 mm one seldom fits wholly into a 20° scan
MOST_UNGRADED = 0.1  # of a region, for what was found in the rest to stand as "at least"
REACH = 0.7  # of the usual gap; further than this from every B-scan, one is missing
CUBIC_UM_IN_NL = 1e6


@dataclass(frozen=True)
class Volume:
    nl: float | None  # None where it is not known; 0 only where all was graded and none found
    at_least: bool = False  # a part of the region was not graded

    @property
    def text(self) -> str:
        """In nL, without the unit. No pocket is so small that it reads as 0."""
        if not self.nl:
            return "unknown" if self.nl is None else "none"
        if self.nl < 0.1:
            return ">0" if self.at_least else "<0.1"
        return "≥" * self.at_least + (f"{self.nl:.1f}" if self.nl < 9.95 else f"{self.nl:.0f}")


@dataclass(frozen=True, eq=False)
class Fluid:
    masks: tuple[Mask | None, ...]  # by B-scan, less what was struck out; None where not graded
    volumes: dict[str, dict[str, Volume]]  # by finding, then by one of `REGIONS`
    all_graded: bool
    reason: str | None  # why some volume is unknown

    def bscans_with(self, finding: str) -> tuple[int, ...]:
        return tuple(k for k, mask in enumerate(self.masks) if mask and finding in mask.findings)

    @property
    def nl(self) -> dict[str, dict[str, float | None]]:
        return nanolitres(self.volumes)


def nanolitres(volumes: Mapping[str, Mapping[str, Volume]]) -> dict[str, dict[str, float | None]]:
    return {name: {region: v.nl for region, v in each.items()} for name, each in volumes.items()}


def lower_bounds(volumes: Mapping[str, Mapping[str, Volume]]) -> dict[str, dict[str, bool]]:
    """By finding and region, whether the volume is only a lower bound."""
    return {
        name: {region: volume.at_least for region, volume in regions.items()}
        for name, regions in volumes.items()
    }


def measure_fluid(
    scan: Scan,
    results: Sequence[BScanResult | None],
    layout: Layout | None,
    fovea: Point | None,
    struck: Sequence[Strike],
) -> Fluid:
    """`layout` is in µm. Between B-scans a pocket's depth is taken to change evenly."""
    masks = tuple(_mask(result, struck) for result in results)
    doubtful = np.array(
        [result is None or result.mask is None or result.poor for result in results]
    )
    all_graded = not doubtful.any() and not scan.missing
    if reason := _why_no_volume(scan, layout, masks):
        unknown = {name: dict.fromkeys(REGIONS, Volume(None)) for name in OUTLINED}
        return Fluid(masks, unknown, all_graded, reason)
    assert layout and scan.spacing.axial
    width = scan.pixels.shape[2]
    # NaN outside the scan, 1 where it was scanned but cannot be vouched for, else 0.
    looked_at = 0 * _depths(masks, OUTLINED[0], width)
    ungraded = ThicknessMap.between(layout, np.where(doubtful[:, None], 1, looked_at), np.inf)
    reach = REACH * layout.gap
    nearby = ThicknessMap.between(layout, np.zeros((len(masks), 2)), reach).values
    scanned = ~np.isnan(ungraded.values)
    gaps = scanned & ((ungraded.values >= 0.5) | np.isnan(nearby))
    regions = _regions(ungraded, scanned, fovea)
    volumes = {}
    for name in OUTLINED:
        nl: NDArray = np.zeros(scanned.shape)
        if any(mask and name in mask.findings for mask in masks):
            spread = depth_map(masks, name, layout, scan.spacing.axial)
            nl = np.nan_to_num(spread.values) * (spread.step**2 / CUBIC_UM_IN_NL)
        volumes[name] = {key: _volume(nl, gaps, inside) for key, inside in regions.items()}
    if gaps.any():
        reason = "Some B-scans are missing or could not be graded, so fluid may have been missed."
    elif fovea is None:
        reason = "The fovea was not found, so only totals are given."
    elif any(inside is None for inside in regions.values()):
        reason = "The scan covers too little of the wider circles."
    return Fluid(masks, volumes, all_graded, reason)


def depth_map(
    masks: Sequence[Mask | None], finding: str, layout: Layout, axial: float
) -> ThicknessMap:
    """How deep the finding is, in µm, seen from the front. At least one B-scan has a mask."""
    width = next(mask.shape[1] for mask in masks if mask)
    depths = np.nan_to_num(_depths(masks, finding, width)) * axial
    return ThicknessMap.between(layout, depths, np.inf)


def _mask(result: BScanResult | None, struck: Sequence[Strike]) -> Mask | None:
    if result is None or result.mask is None:
        return None
    points = [(s.finding, s.row, s.column) for s in struck if s.bscan == result.index]
    return result.mask.without_pockets(points) if points else result.mask


def _why_no_volume(scan: Scan, layout: Layout | None, masks: Sequence[Mask | None]) -> str | None:
    if not any(masks):
        return "No B-scan was graded, so nothing is known of fluid."
    if len(scan) == 1:
        return "Nanolitres need a volume; this is a single B-scan."
    if scan.spacing.axial is None or layout is None:
        return "The pixel spacing or the B-scans' positions are unknown, so nothing is in nL."
    if layout.pattern is None:
        return "These B-scans form neither a raster nor a star, so they give no volume."
    if (gap := layout.gap) > WIDEST_GAP:
        return f"The B-scans are up to {gap:.0f} µm apart: too far to add them up to nL."
    return None


def _depths(masks: Sequence[Mask | None], finding: str, width: int) -> NDArray[np.float32]:
    """(B-scan, column), in rows; NaN beyond the ends of a B-scan's signal."""
    give_way()
    blank = np.zeros(width, np.float32)
    return np.stack([mask.depths(finding) if mask else blank for mask in masks])


def _regions(
    lattice: ThicknessMap, scanned: NDArray[np.bool_], fovea: Point | None
) -> dict[str, NDArray[np.bool_] | None]:
    """The scanned part of each region; None if that is too little, or its place is unknown."""
    regions: dict[str, NDArray[np.bool_] | None] = dict.fromkeys(CIRCLES)
    if fovea:
        distance = lattice.distances_from(fovea)
        for name, radius in CIRCLES.items():
            inside = scanned & (distance < radius)
            if inside.sum() * lattice.step**2 >= LEAST_SCANNED * np.pi * radius**2:
                regions[name] = inside
    return regions | {"total": scanned}


def _volume(nl: NDArray, gaps: NDArray[np.bool_], inside: NDArray[np.bool_] | None) -> Volume:
    if inside is None or not inside.any():
        return Volume(None)
    give_way()
    found, ungraded = float(nl[inside].sum()), float(gaps[inside].mean())
    if ungraded and (ungraded > MOST_UNGRADED or not found):
        return Volume(None)
    return Volume(found, at_least=ungraded > 0)
