"""Everything in this package, put together for the main window."""

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from circwave_gui.measuring.calipers import Calipers, ScaleBar
from circwave_gui.measuring.front_pane import FrontPane
from circwave_gui.measuring.layer_lines import LayerLines
from circwave_gui.measuring.measurer import Measurer
from circwave_gui.measuring.thickness_pane import ThicknessPane
from circwave_gui.records.chart import Chart
from circwave_gui.window.commands import Command, Entry
from circwave_gui.window.image_view import BScanView
from circwave_gui.window.settings import settings

LINES_SHOWN = "measuring/lines"


class MeasuringTools(QObject):
    def __init__(self, chart: Chart, view: BScanView, window: QWidget) -> None:
        super().__init__(window)
        self._window, self._state = window, chart.state
        self.measurer = Measurer(chart.state, chart, self)
        self.front = FrontPane(self.measurer)
        self.thickness = ThicknessPane(self.measurer)
        self.lines = LayerLines(self.measurer, view)
        self.lines.setVisible(bool(settings().value(LINES_SHOWN, True, bool)))
        self.calipers = Calipers(chart.state, view)
        self.scale_bar = ScaleBar(chart.state, view)

    def commands(self) -> list[Entry]:
        """The Measure menu."""
        measurer, calipers = self.measurer, self.calipers

        def scan() -> object:
            return self._state.scan

        def measured() -> object:
            return measurer.measurement

        def mapped() -> object:
            return measurer.measurement and measurer.measurement.map

        return [
            Command("&Calipers", "M", self._toggle_calipers, scan, lambda: calipers.active),
            Command("Remove all calipers", "Shift+M", calipers.clear, scan),
            None,
            Command("&Layer lines", "L", self._toggle_lines, None, self.lines.isVisible),
            Command("&Accept this B-scan's lines", "", measurer.accept_lines, measured),
            Command("&Reset this B-scan's lines", "", measurer.reset_lines, measured),
            Command("&Undo the last adjustment", "Ctrl+Z", measurer.undo, measured),
            None,
            Command("Centre the grid on the &fovea", "F", measurer.centre_on_fovea, mapped),
            Command("Centre the grid on the &scan", "Shift+F", measurer.centre_on_scan, mapped),
            None,
            Command("Compare with another &visit or eye…", "V", self.compare, scan),
        ]

    def compare(self) -> None:
        from circwave_gui.measuring.comparison import Comparison

        dialog = self._window.findChild(Comparison)
        if dialog is None or not dialog.isVisible():
            dialog = Comparison(self.measurer, self._window)
        dialog.show()
        dialog.activateWindow()

    def _toggle_calipers(self) -> None:
        self.calipers.set_active(not self.calipers.active)

    def _toggle_lines(self) -> None:
        self.lines.setVisible(not self.lines.isVisible())
        settings().setValue(LINES_SHOWN, self.lines.isVisible())
