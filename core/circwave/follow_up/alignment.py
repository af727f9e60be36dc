"""Which place at one visit is which at another."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from circwave.follow_up.registration import register
from circwave.follow_up.visit import Visit
from circwave.measurement.layout import Layout, Point

LEAST_TRIED = 20  # patches of vessels in both pictures, before their disagreeing means anything
SAME_PLACE_UM = 100


class AlignedOn(StrEnum):
    VESSELS = "vessels"
    FOVEA = "fovea"
    CENTRE = "centre"  # of the scans
    NOTHING = "nothing"  # B-scans are paired by their order
    REFUSED = "refused"  # not the same eye


_WORDS = {
    AlignedOn.VESSELS: "Aligned on the fundus vessels",
    AlignedOn.FOVEA: "Aligned on the fovea",
    AlignedOn.CENTRE: "Aligned on the scans' centres only",
    AlignedOn.NOTHING: "Not aligned",
    AlignedOn.REFUSED: "Not the same eye",
}


class Place(NamedTuple):
    bscan: int
    column: float  # beyond the B-scan's ends if the place is
    apart_um: float | None  # how far that B-scan passes from the place; None if not known

    @property
    def far(self) -> bool:
        """Whether the distance is worth saying."""
        return (self.apart_um or 0) > SAME_PLACE_UM


@dataclass(frozen=True, eq=False)
class Alignment:
    """With places as x + iy in µm, one in `after` is `turn * place + offset` of it in `before`."""

    before: Visit
    after: Visit
    on: AlignedOn
    reason: str | None = None  # why nothing better was used, as a sentence
    turn: complex = 1
    offset: complex = 0
    _places: dict[int, Place] = field(default_factory=dict, init=False, repr=False)

    @property
    def refused(self) -> bool:
        return self.on == AlignedOn.REFUSED

    @property
    def exact(self) -> bool:
        """Whether it rests on the eye itself, so that places can be compared."""
        return self.on in (AlignedOn.VESSELS, AlignedOn.FOVEA)

    @property
    def words(self) -> str:
        return _WORDS[self.on]

    @property
    def degrees(self) -> float:
        """How far the eye turned in the picture since `before`, clockwise."""
        return float(np.degrees(np.angle(self.turn)))

    @property
    def shift_um(self) -> Point:
        """Where the middle of the earlier scan lies, from the middle of the later one."""
        old, new = self.before.layout, self.after.layout
        if old is None or new is None:
            return 0.0, 0.0
        x, y = self.to_after(old.centre)
        return x - new.centre[0], y - new.centre[1]

    def to_after(self, point: Point) -> Point:
        moved = self.turn * complex(*point) + self.offset
        return moved.real, moved.imag

    def to_before(self, point: Point) -> Point:
        moved = (complex(*point) - self.offset) / self.turn
        return moved.real, moved.imag

    def reversed(self) -> "Alignment":
        back = 1 / self.turn
        return Alignment(self.after, self.before, self.on, self.reason, back, -self.offset * back)

    def place_before(self, bscan: int, column: float | None = None) -> Place | None:
        """The earlier visit's B-scan and column for those of the later. None if refused.

        Without a column: the B-scan that runs most nearly along the whole of this one, and the
        column under this one's middle.
        """
        if self.refused:
            return None
        if column is not None:
            return self._place_before(bscan, column)
        if bscan not in self._places:  # a frame asks several times
            self._places[bscan] = self._place_before(bscan, None)
        return self._places[bscan]

    def _place_before(self, bscan: int, column: float | None) -> Place:
        here, there = self.after.layout, self.before.layout
        (count, _, width), (old_count, _, old_width) = self.after.shape, self.before.shape
        along = 0.5 if column is None else column / max(width - 1, 1)
        if here is None or there is None or self.on == AlignedOn.NOTHING:
            through = bscan / (count - 1) if count > 1 else 0.5
            return Place(round(through * (old_count - 1)), along * (old_width - 1), None)
        # Two points a quarter in from its ends fix a line's place and its angle.
        shares = (0.25, 0.75) if column is None else (along,)
        points = [self.to_before(_on_line(here, bscan, share)) for share in shares]
        distances = np.mean([there.distances(point) for point in points], axis=0)
        best = int(np.argmin(distances))
        first, last = there.ends[best]
        share = (np.mean(points, axis=0) - first) @ (last - first) / ((last - first) ** 2).sum()
        apart = float(distances[best]) if self.exact else None
        return Place(best, float(share * (old_width - 1)), apart)

    def place_after(self, bscan: int, column: float | None = None) -> Place | None:
        return self.reversed().place_before(bscan, column)


def _on_line(layout: Layout, bscan: int, share: float) -> Point:
    first, last = layout.ends[bscan]
    x, y = first + share * (last - first)
    return float(x), float(y)


def align(before: Visit, after: Visit) -> Alignment:
    """On the vessels, else the fovea, else the scans' centres. Another eye is refused."""
    if before.eye and after.eye and before.eye != after.eye:
        return Alignment(before, after, AlignedOn.REFUSED, "One is a right eye and one a left.")
    if before.layout is None or after.layout is None:
        return Alignment(before, after, AlignedOn.NOTHING, "The B-scans' places are unknown.")
    if before.thickness and after.thickness and ("up" in before.letters) != ("up" in after.letters):
        # One of the two may lie upside down.
        reason = "Only one of the scans says which end is superior."
        return Alignment(before, after, AlignedOn.NOTHING, reason)
    reason = "A visit has no fundus picture that shows where its B-scans lie."
    if before.vessels and after.vessels:
        fit = register(before.vessels, after.vessels)
        if fit.holds:
            return Alignment(before, after, AlignedOn.VESSELS, None, fit.turn, fit.offset)
        if _should_match(before, after) and fit.tried >= LEAST_TRIED:
            reason = "The fundus vessels differ. Check the patient and the eye of both scans."
            return Alignment(before, after, AlignedOn.REFUSED, reason)
        reason = "The fundus vessels are not plain enough to be matched."
    if not (before.macular and after.macular):
        return Alignment(before, after, AlignedOn.NOTHING, "A scan is not of the macula.")
    if before.fovea and after.fovea:
        offset = complex(*after.fovea) - complex(*before.fovea)
        return Alignment(before, after, AlignedOn.FOVEA, reason, 1, offset)
    offset = complex(*after.layout.centre) - complex(*before.layout.centre)
    reason = f"{reason} The fovea was not found at both visits."
    return Alignment(before, after, AlignedOn.CENTRE, reason, 1, offset)


def _should_match(before: Visit, after: Visit) -> bool:
    return all(each.clear_vessels and each.macular for each in (before, after))
