"""Two scans of the macula against each other, both centred on the fovea."""

from dataclasses import dataclass

import numpy as np

from circwave.measurement import Measurement
from circwave.measurement.etdrs import Zone, zones_of
from circwave.measurement.layout import Layout, Point, layout_to_draw
from circwave.scan import Scan

LEAST_ERROR_UM = 10.0
ERROR_SHARE = 0.03  # on the slopes of a swelling, a small miss of the fovea costs more


@dataclass(frozen=True)
class ZoneChange:
    """One zone, as it lies in `after`. Both means are over the part that both scans cover."""

    before: Zone
    after: Zone

    @property
    def change(self) -> float | None:
        """In µm; 0 within the measuring error, None when it cannot be known."""
        if self.before.mean is None or self.after.mean is None or self.after.name is None:
            return None
        return beyond_error(self.before.mean, self.after.mean)


def measuring_error(thickness: float) -> float:
    """In µm, as is the thickness."""
    return max(LEAST_ERROR_UM, ERROR_SHARE * thickness)


def beyond_error(before: float, after: float) -> float:
    """The change in µm, or 0 if the measuring error could explain it."""
    change = after - before
    return change if abs(change) > measuring_error(max(before, after)) else 0.0


def zone_changes(before: Measurement, after: Measurement) -> tuple[ZoneChange, ...] | None:
    """None unless both have a map and a fovea. A fellow eye is mirrored, nasal onto nasal."""
    old, new = before.grid_at(before.fovea), after.grid_at(after.fovea)
    if old is None or new is None:
        return None
    samples = old.samples[:, ::-1] if are_fellows(before.scan, after.scan) else old.samples
    letters = {side: letter for side, letter in new.letters.items() if side in old.letters}
    shared = np.where(np.isnan(samples + new.samples), np.nan, 1)
    pairs = zip(
        zones_of(samples * shared, letters), zones_of(new.samples * shared, letters), strict=True
    )
    return tuple(ZoneChange(*pair) for pair in pairs)


def are_fellows(first: Scan, second: Scan) -> bool:
    return None not in (first.eye, second.eye) and first.eye != second.eye


def mismatches(first: Scan, second: Scan) -> tuple[str, ...]:
    """Each reason why a difference between the two may not be a change in one eye."""
    one, other = first.patient, second.patient
    identities = [(one.id, other.id), (one.name, other.name), (one.birth_date, other.birth_date)]
    found = []
    if any(a and b and str(a).casefold() != str(b).casefold() for a, b in identities):
        found.append("Different patients")
    elif not any(a and b for a, b in identities[:2]):
        found.append("Patient unknown")
    for subject, a, b in (
        ("eye", first.eye, second.eye),
        ("scanner", first.scanner, second.scanner),
    ):
        if a is None or b is None:
            found.append(f"{subject.capitalize()} unknown")
        elif a != b:
            found.append(f"Different {subject}s")
    return tuple(found)


def matching_bscan(
    source: Measurement, index: int, target: Measurement
) -> tuple[int, float | None]:
    """The B-scan of `target` at the place of one of `source`, and how many µm it lies from it.

    Without positions in µm, it is the one as far through the series, at an unknown distance.
    """
    here, there = source.layout, target.layout
    if here is None or there is None:
        return _as_far_through(source, index, target), None
    ends = here.ends[index] - _anchor(source, here)
    if are_fellows(source.scan, target.scan):
        ends = ends * (-1, 1)
    ends = ends + _anchor(target, there)
    # Two points a quarter in from its ends fix a line's place and its angle.
    points = (tuple(ends[0] + share * (ends[1] - ends[0])) for share in (0.25, 0.75))
    distances = np.mean([there.distances(point) for point in points], axis=0)
    best = int(np.argmin(distances))
    known = all(each.fovea and "up" in each.letters for each in (source, target))
    return best, float(distances[best]) if known else None


def _anchor(measurement: Measurement, layout: Layout) -> Point:
    return measurement.fovea or layout.centre


def _as_far_through(source: Measurement, index: int, target: Measurement) -> int:
    here, there = (
        layout_to_draw(each.scan, each.adjustments.superior_first) for each in (source, target)
    )
    if here is None or there is None:
        return round(index / max(len(source.scan) - 1, 1) * (len(target.scan) - 1))
    return int(np.argmin(abs(_shares_down(there) - _shares_down(here)[index])))


def _shares_down(layout: Layout) -> np.ndarray:
    rows = layout.ends[:, :, 1].mean(axis=1)
    return (rows - rows.min()) / max(np.ptp(rows), 1e-9)
