"""Central thickness of one eye over its visits."""

from dataclasses import dataclass
from datetime import date

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from circwave.measurement.change import measuring_error
from circwave_gui.base import theme, wording

LEAST_SPAN_UM = 100  # so that noise does not fill the plot


@dataclass(frozen=True)
class Visit:
    day: date
    central_um: float
    same_scanner: bool = True
    same_method: bool = True  # and model
    on_screen: bool = False

    @property
    def caveat(self) -> str:
        """Why its value is off the line; empty if it is on it."""
        if not self.same_scanner:
            return "another scanner"
        return "" if self.same_method else "another method"


class TrendView(QWidget):
    """Whiskers show the measuring error. A value with a caveat is a cross, off the line."""

    def __init__(self) -> None:
        super().__init__()
        self.visits: list[Visit] = []
        self.setMinimumSize(160, 120)
        self.setAccessibleName("Central thickness over visits")

    def show_visits(self, visits: list[Visit]) -> None:
        self.visits = sorted(visits, key=lambda visit: visit.day)
        lines = "\n".join(
            f"{wording.date_text(visit.day)}: {visit.central_um:.0f} µm"
            + (visit.caveat and f" ({visit.caveat})")
            for visit in self.visits
        )
        self.setToolTip(lines)
        self.setAccessibleDescription(lines)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if len(self.visits) < 2:
                text = "Needs two dated scans of this eye, of an identified patient."
                theme.paint_placeholder(painter, self.rect(), text)
                return
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(theme.scaled_font(0.9))
            self._paint_plot(painter, QRectF(self.rect()).adjusted(40, 44, -40, -44))

    def _paint_plot(self, painter: QPainter, plot: QRectF) -> None:
        values = [visit.central_um for visit in self.visits]
        middle, span = (min(values) + max(values)) / 2, max(values) - min(values)
        per_um = plot.height() / max(span, LEAST_SPAN_UM)
        first = self.visits[0].day
        per_day = plot.width() / max((self.visits[-1].day - first).days, 1)
        points = [
            QPointF(
                plot.left() + (visit.day - first).days * per_day,
                plot.center().y() - (visit.central_um - middle) * per_um,
            )
            for visit in self.visits
        ]
        painter.setPen(QPen(QColor(theme.ACCENT), 1.5))
        painter.drawPolyline([p for p, v in zip(points, self.visits, strict=True) if not v.caveat])
        written: list[QRectF] = []

        def write(x: float, y: float, text: str, colour: str) -> None:
            box = QRectF(painter.fontMetrics().boundingRect(text)).adjusted(-3, 0, 3, 0)
            box.moveCenter(QPointF(x, y))
            if not any(box.intersects(other) for other in written):
                written.append(box)
                painter.setPen(QColor(colour))
                painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)

        if caveats := sorted({visit.caveat for visit in self.visits} - {""}):
            write(plot.center().x(), 8, f"× {' or '.join(caveats)}", theme.WARNING)
        # The scan on screen comes first, so that its labels are never the ones left out.
        for visit, point in sorted(zip(self.visits, points, strict=True), key=_on_screen_first):
            colour = theme.WARNING if visit.caveat else theme.ACCENT
            whisker = QPointF(0, measuring_error(visit.central_um) * per_um)
            painter.setPen(QPen(QColor(colour), 1.5))
            painter.drawLine(point - whisker, point + whisker)
            if not visit.caveat:
                painter.setBrush(QColor(theme.TEXT if visit.on_screen else colour))
                painter.drawEllipse(point, 4, 4)
            else:
                for arm in (QPointF(5, 5), QPointF(5, -5)):
                    painter.drawLine(point - arm, point + arm)
            write(point.x(), point.y() - whisker.y() - 10, f"{visit.central_um:.0f}", theme.TEXT)
            write(point.x(), self.height() - 12, wording.date_text(visit.day), theme.MUTED)


def _on_screen_first(entry: tuple[Visit, QPointF]) -> bool:
    return not entry[0].on_screen
