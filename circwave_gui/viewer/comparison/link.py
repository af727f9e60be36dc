"""Keeps two B-scans' views on one place, at one magnification."""

import numpy as np
from PySide6.QtCore import QObject, QPointF
from PySide6.QtGui import QTransform

from circwave.measurement import Measurement
from circwave_gui.session.comparison import Comparison
from circwave_gui.session.measurer import Measurer
from circwave_gui.viewer.bscan_view import BScanView

_STILL = 0.1  # pixels of the picture


class Link(QObject):
    """Today's view leads. A pan or zoom of the other is handed to it, and comes back."""

    def __init__(
        self, comparison: Comparison, measurer: Measurer, today: BScanView, other: BScanView
    ) -> None:
        super().__init__(other)
        self._comparison, self._measurer = comparison, measurer
        self._today, self._other = today, other
        self._busy = False
        for signal in (
            today.box.sigRangeChanged,
            other.reframed,
            comparison.changed,
            comparison.today.index_changed,
            comparison.state.index_changed,
        ):
            signal.connect(self.follow)
        other.moved.connect(self._lead)

    def transform(self, column: float | None = None) -> QTransform | None:
        """From today's pixels to the other's; None for two that are not the same eye.

        Bruch's membrane lies level at `column`. Without one, the retinas' middles do.
        """
        comparison, place = self._comparison, self._comparison.place()
        here, there = comparison.today.scan, comparison.state.scan
        if not (here and there) or (comparison.alignment and place is None):
            return None
        (_, height, width), (_, other_height, other_width) = here.pixels.shape, there.pixels.shape
        across = _ratio(here.spacing.lateral, there.spacing.lateral) or other_width / width
        down = _ratio(here.spacing.axial, there.spacing.axial) or other_height / height
        across *= -1 if self._opposed() else 1
        left = (place.column + 0.5 if place else other_width / 2) - across * width / 2
        row = self._today.retina.center().y() * height
        other_row = self._other.retina.center().y() * other_height
        if column is not None:
            floor = _bruch(self._measurer.measurement, comparison.today.index, column)
            other = comparison.measurer.measurement
            other_floor = _bruch(other, comparison.state.index, across * column + left)
            if floor is not None and other_floor is not None:
                row, other_row = floor, other_floor
        return QTransform(across, 0, 0, down, left, other_row - down * row)

    def follow(self) -> None:
        today, other = self._today, self._other
        if self._busy:
            return
        self._busy = True
        today.leave_room_for(other.retina_depth if other.isVisible() else 0)
        if other.isVisible() and (onto := self._at_view()):
            wanted, shown = onto.mapRect(today.box.viewRect()), other.box.viewRect()
            # Even the least move has the whole view laid out again.
            if abs(np.subtract(wanted.getCoords(), shown.getCoords())).max() > _STILL:
                other.show_part(wanted)
        self._busy = False

    def _lead(self) -> None:
        if onto := self._at_view():
            self._today.show_part(onto.inverted()[0].mapRect(self._other.box.viewRect()))

    def _at_view(self) -> QTransform | None:
        middle: QPointF = self._today.box.viewRect().center()
        return self.transform(None if self._today.shared_zoom.at_home else middle.x())

    def _opposed(self) -> bool:
        """Whether the two B-scans run opposite ways, as a fellow eye's does once it is mirrored."""
        comparison, alignment = self._comparison, self._comparison.alignment
        if not (alignment and alignment.before.layout and alignment.after.layout):
            return False
        there = alignment.before.layout.directions[comparison.state.index]
        return bool(there @ alignment.after.layout.directions[comparison.today.index] < 0)


def _ratio(here: float | None, there: float | None) -> float | None:
    return here / there if here and there else None


def _bruch(measurement: Measurement | None, index: int, column: float) -> float | None:
    if measurement is None:
        return None
    bruch = measurement.layers.bruch
    (traced,) = np.nonzero(bruch.reliable[index])
    return float(np.interp(column, traced, bruch.rows[index, traced])) if len(traced) else None
