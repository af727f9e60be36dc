"""The change in each ETDRS zone, as a grid."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPaintEvent
from PySide6.QtWidgets import QWidget

from circwave.measurement import Zone
from circwave.measurement.change import ZoneChange
from circwave.measurement.etdrs import RADII
from circwave_gui.base import theme
from circwave_gui.widgets.thickness_grid import (
    NO_VALUE,
    UNMEASURED,
    Frame,
    paint_grid,
    paint_letters,
)

THICKER, THINNER = "#e69f00", "#3d9be0"
FULL_COLOUR_UM = 100
_ANGLES = {"right": 0, "up": 90, "left": 180, "down": 270}


def change_text(change: float | None) -> str:
    if change is None:
        return NO_VALUE
    return f"{change:+.0f}".replace("-", "−") if change else "="


class ChangeView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.changes: tuple[ZoneChange, ...] = ()
        self._placeholder = ""
        self.setMinimumSize(120, 120)
        self.setAccessibleName("Change in each ETDRS zone")

    def show_changes(self, changes: tuple[ZoneChange, ...], placeholder: str = "") -> None:
        self.changes, self._placeholder = changes, placeholder
        named = [f"{c.after.name} {change_text(c.change)}" for c in changes if c.after.name]
        self.setAccessibleDescription(", ".join(named) or placeholder)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if not self.changes:
                theme.paint_placeholder(painter, self.rect(), self._placeholder)
                return
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            frame = Frame.within(QRectF(self.rect()))
            zones = [each.after for each in self.changes]
            for each in reversed(self.changes):  # outermost first
                painter.fillPath(_wedge(frame, each.after), _colour(each.change))
            letters = {zone.side: zone.name[0] for zone in zones if zone.side and zone.name}
            paint_letters(painter, frame, letters, QColor(theme.MUTED))
            paint_grid(painter, frame, (0, 0), zones, [change_text(c.change) for c in self.changes])


def _wedge(frame: Frame, zone: Zone) -> QPainterPath:
    radius, middle = RADII[zone.ring] * frame.scale, frame.square.center()
    path = QPainterPath(middle)
    circle = QRectF(middle.x() - radius, middle.y() - radius, 2 * radius, 2 * radius)
    path.arcTo(circle, _ANGLES.get(zone.side or "", 0) - 45, 90 if zone.side else 360)
    return path


def _colour(change: float | None) -> QColor:
    if not change:
        return UNMEASURED if change is None else QColor(theme.RAISED)
    strength = min(abs(change) / FULL_COLOUR_UM, 1)
    return QColor(THICKER if change > 0 else THINNER).darker(round(230 - 130 * strength))
