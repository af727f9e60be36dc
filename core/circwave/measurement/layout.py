"""Where the B-scans lie on the fundus, and how to fill the space between them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from circwave.foreground import give_way
from circwave.scan import Pattern, Scan

Point = tuple[float, float]

# A star of six B-scans is the sparsest from which makers' viewers draw a map.
WIDEST_WEDGE = np.radians(31)
# Positions in files are not exact. B-scans share a middle within this share of their length, are
# parallel within this angle, and reach this share of their length past their ends.
SAME_MIDDLE, SAME_ANGLE, END_SLACK = 0.02, np.radians(2), 0.002


@dataclass(frozen=True, eq=False)
class Layout:
    """Straight B-scans in any unit: x to the right and y downwards, as on a fundus photograph."""

    ends: NDArray[np.float64]  # (B-scan, first or last column, x or y)

    @property
    def bounds(self) -> tuple[NDArray, NDArray]:
        return self.ends.min(axis=(0, 1)), self.ends.max(axis=(0, 1))

    @property
    def centre(self) -> Point:
        x, y = np.mean(self.bounds, axis=0)
        return float(x), float(y)

    @cached_property
    def directions(self) -> NDArray:
        return (self.ends[:, 1] - self.ends[:, 0]) / self._lengths[:, None]

    @cached_property
    def _lengths(self) -> NDArray:
        return np.maximum(np.linalg.norm(self.ends[:, 1] - self.ends[:, 0], axis=1), 1e-9)

    @cached_property
    def pattern(self) -> Pattern | None:
        """Raster or radial; None for lines that span no area, or in some other way."""
        middles = self.ends.mean(axis=1)
        coincide = np.ptp(middles, axis=0).max() < SAME_MIDDLE * self._lengths.max()
        parallel = abs(self.directions @ self.directions[0]).min() > np.cos(SAME_ANGLE)
        if parallel == coincide:
            return None
        return Pattern.RASTER if parallel else Pattern.RADIAL

    @cached_property
    def gap(self) -> float:
        """The usual distance from one B-scan to the next; in a star, between their ends."""
        if self.pattern == Pattern.RADIAL:
            return float(np.pi / 2 * self._lengths[0] / len(self.ends))
        steps = np.linalg.norm(np.diff(self.ends.mean(axis=1), axis=0), axis=1)
        return float(np.median(steps)) if len(steps) else 0.0

    def distances(self, point: Point) -> NDArray:
        """From a point to each B-scan, in the layout's unit."""
        along = ((point - self.ends[:, 0]) * self.directions).sum(axis=1).clip(0, self._lengths)
        return np.linalg.norm(self.ends[:, 0] + along[:, None] * self.directions - point, axis=1)

    def spread(self, values: NDArray, x: NDArray, y: NDArray, reach: float = np.inf) -> NDArray:
        """Interpolate (B-scan, column) values at points, from the B-scans on either side.

        NaN outside the scanned area, where the nearer B-scan has NaN, and further than `reach`
        from both (except within a narrow wedge of a radial scan).
        """
        x, y = np.broadcast_arrays(x, y)
        if self.pattern is None:
            return np.full(x.shape, np.nan, np.float32)
        give_way()
        between = self._between_rows if self.pattern == Pattern.RASTER else self._between_spokes
        bscans, along, share, inside = between(x, y, reach)
        give_way()
        columns = along * (values.shape[1] - 1)
        found = values[bscans, np.rint(columns).astype(int).clip(0, values.shape[1] - 1)]
        found = np.where((along >= -END_SLACK) & (along <= 1 + END_SLACK), found, np.nan)
        blended = found[0] + share * (found[1] - found[0])
        nearer = np.where(share < 0.5, found[0], found[1])
        result = np.where(np.isnan(blended), nearer, blended)
        return np.where(inside, result, np.nan).astype(np.float32)

    def _between_rows(self, x: NDArray, y: NDArray, reach: float) -> tuple[NDArray, ...]:
        normal = self.directions[0, ::-1] * (-1, 1)
        across = x * normal[0] + y * normal[1]
        bscans, share, gap = _bracket(self.ends.mean(axis=1) @ normal, across)
        give_way()
        lines = np.vstack([self.ends[:, 0].T, self.directions.T])
        start_x, start_y, way_x, way_y = lines.take(bscans, axis=1)
        along = (x - start_x) * way_x + (y - start_y) * way_y
        inside = (share >= 0) & (share <= 1) & (np.minimum(share, 1 - share) * gap <= reach)
        return bscans, along / self._lengths[bscans], share, inside

    def _between_spokes(self, x: NDArray, y: NDArray, reach: float) -> tuple[NDArray, ...]:
        hub_x, hub_y = self.ends.mean(axis=(0, 1))
        radius = np.hypot(x - hub_x, y - hub_y)
        # Each B-scan is two spokes, listed over several turns so that every angle has neighbours.
        turns = np.arange(-3, 4)[:, None]
        angles = np.arctan2(self.directions[:, 1], self.directions[:, 0]) + np.pi * turns
        spokes, share, gap = _bracket(angles.ravel(), np.arctan2(y - hub_y, x - hub_x))
        turn, bscans = np.divmod(spokes, len(self.ends))
        along = 0.5 + np.where(turn % 2 == 1, radius, -radius) / self._lengths[bscans]
        angle = np.minimum(share, 1 - share) * gap
        return bscans, along, share, (angle <= WIDEST_WEDGE / 2) | (angle * radius <= reach)


def _bracket(places: NDArray, wanted: NDArray) -> tuple[NDArray, NDArray, NDArray]:
    """The indices of the two places round each wanted one, its share of the way, and the gap."""
    order = np.argsort(places)
    after = np.searchsorted(places[order], wanted).clip(1, len(places) - 1)
    pair = order[np.stack([after - 1, after])]
    gap = np.maximum(places[pair[1]] - places[pair[0]], 1e-9)
    return pair, (wanted - places[pair[0]]) / gap, gap


def layout_in_micrometres(scan: Scan, superior_first: bool | None = None) -> Layout | None:
    """From the file's positions, or else as a horizontal raster at the known spacing."""
    if scan.pattern == Pattern.CIRCLE:
        return None
    if scan.positions is not None:
        return Layout(scan.positions)
    lateral, between = scan.spacing.lateral, scan.spacing.between
    if lateral is None or between is None:
        return None
    return _plain_raster(scan, lateral * (scan.pixels.shape[2] - 1), between, superior_first)


def layout_to_draw(scan: Scan, superior_first: bool | None = None) -> Layout | None:
    """As `layout_in_micrometres`; a stack with no scale is drawn square, in no unit."""
    gaps = max(len(scan) + len(scan.missing) - 1, 1)
    return layout_in_micrometres(scan, superior_first) or _plain_raster(
        scan, gaps, 1, superior_first
    )


def _plain_raster(
    scan: Scan, width: float, between: float, superior_first: bool | None
) -> Layout | None:
    if len(scan) < 2 or scan.pattern not in (None, Pattern.RASTER):
        return None
    places = np.setdiff1d(np.arange(len(scan) + len(scan.missing)), scan.missing)
    rows = (places - places[-1] / 2) * (between if superior_first else -between)
    return Layout(np.array([[(-width / 2, y), (width / 2, y)] for y in rows]))
