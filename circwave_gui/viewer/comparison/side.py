"""One of two scans side by side: whose it is, its B-scan, and its map."""

from PySide6.QtCore import QRectF
from PySide6.QtWidgets import QSizePolicy, QVBoxLayout, QWidget

from circwave.measurement import Measurement
from circwave_gui.base import theme, wording
from circwave_gui.session.measurer import Measurer
from circwave_gui.viewer.bscan_view import BScanView
from circwave_gui.viewer.comparison.history import scan_label
from circwave_gui.viewer.measuring.calipers import ScaleBar
from circwave_gui.viewer.measuring.layer_lines import LayerLines
from circwave_gui.viewer.measuring.thickness_pane import ThicknessView
from circwave_gui.viewer.tool_picker import ToolPicker


class Side(QWidget):
    """`map_box` is laid out apart from the rest, beside the change."""

    def __init__(self, measurer: Measurer, picker: ToolPicker) -> None:
        super().__init__()
        self.measurer, self.state = measurer, measurer.state
        self.title, self.identity = theme.label(), theme.label(role="muted")
        self.title.setFont(theme.scaled_font(1.15, bold=True))
        self.view = BScanView(self.state)
        picker.add_view(self.view)
        self.lines = LayerLines(measurer, self.view, picker)
        self.scale_bar = ScaleBar(self.state, self.view)
        self.place = theme.label(role="muted")
        self.map = ThicknessView(measurer, on_fovea=True)
        self.map_title = theme.label(role="heading")
        self.map_note = theme.label(role="warning", wrap=True)
        self.map_box = stacked(self.map_title, self.map, self.map_note)
        for label in (self.title, self.identity, self.place):
            label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(2)
        for widget in (self.title, self.identity, self.view, self.place):
            column.addWidget(widget, int(widget is self.view))
        self._framed: object = None
        self._distance: float | None = None
        measurer.changed.connect(self._show)
        self.state.index_changed.connect(self._show_place)
        self._show()

    @property
    def name(self) -> str:
        scan = self.state.scan
        day = wording.date_text(scan.acquired) if scan and scan.acquired else "undated"
        return f"{scan.eye or 'Unknown eye'} {day}" if scan else " "

    def set_distance(self, distance: float | None) -> None:
        """How many µm its B-scan lies from the other side's, where that is worth saying."""
        self._distance = distance
        self._show_place()

    def _show(self) -> None:
        scan, measurement = self.state.scan, self.measurer.measurement
        self.title.setText(scan_label(scan.eye, scan.acquired, len(scan)) if scan else " ")
        facts = [" "]
        if scan:
            name = wording.SYNTHETIC if scan.synthetic else scan.patient.name or "Name unknown"
            facts = [name, f"ID {scan.patient.id or wording.UNKNOWN}"]
            facts.append(scan.scanner or "scanner unknown")
        self.identity.setText(" ".join(" · ".join(facts).split()))
        self.map_title.setText(self.name)
        if measurement and measurement.traced is not self._framed:
            self._framed = measurement.traced
            self._frame_retina(measurement)
        notes = list(measurement.notes) if measurement else []
        if measurement and measurement.map and not measurement.fovea:
            notes.insert(0, "The fovea was not found: drag the grid onto it.")
        self.map_note.setText(" ".join(notes))
        self._show_place()

    def _frame_retina(self, measurement: Measurement) -> None:
        """Two B-scans share the window, so each leaves out the empty depth round its retina."""
        layers, height = measurement.layers, measurement.scan.pixels.shape[1]
        if (reliable := layers.reliable).any():
            top = max(layers.ilm.rows[reliable].min() / height - 0.03, 0)
            bottom = min(layers.bruch.rows[reliable].max() / height + 0.1, 1)
            self.view.shared_zoom.show(QRectF(0, top, 1, bottom - top))

    def _show_place(self) -> None:
        scan = self.state.scan
        apart = f" · {self._distance:.0f} µm from the other" if self._distance else ""
        self.place.setText(f"B-scan {self.state.index + 1} of {len(scan)}{apart}" if scan else " ")


def stacked(title: QWidget, content: QWidget, note: QWidget) -> QWidget:
    box = QWidget()
    box.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
    note.setFont(theme.scaled_font(0.85))
    note.setMinimumHeight(2 * note.fontMetrics().height())
    column = QVBoxLayout(box)
    column.setContentsMargins(0, 0, 0, 0)
    column.setSpacing(2)
    for widget in (title, content, note):
        column.addWidget(widget, int(widget is content))
    return box
