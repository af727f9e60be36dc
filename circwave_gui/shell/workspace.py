"""The panes, and which of them are on screen."""

from collections.abc import Callable

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import (
    QFrame,
    QHBoxLayout,
    QPushButton,
    QScrollArea,
    QStackedWidget,
    QVBoxLayout,
    QWidget,
)

from circwave_gui.base import theme, visit_words
from circwave_gui.base.settings import settings
from circwave_gui.patient.headline_panel import HeadlinePanel
from circwave_gui.patient.timeline_pane import TimelinePane
from circwave_gui.session.backlog import Backlog
from circwave_gui.session.classifier import Classifier
from circwave_gui.session.comparison import Comparison
from circwave_gui.session.patient import OpenPatient
from circwave_gui.shell import layouts
from circwave_gui.shell.catch_up import CatchUp
from circwave_gui.shell.panes import Arrangement, Pane
from circwave_gui.shell.welcome import Welcome
from circwave_gui.viewer.bscan_view import BScanView
from circwave_gui.viewer.comparison.chooser import Chooser
from circwave_gui.viewer.comparison.other_scan import OtherScan
from circwave_gui.viewer.explainer import Explainer
from circwave_gui.viewer.heat_pane import HeatPane
from circwave_gui.viewer.maps import Maps
from circwave_gui.viewer.measuring.pockets import STRIKE_OUT
from circwave_gui.viewer.measuring.tools import MeasuringTools
from circwave_gui.viewer.moved_export import MovedExport
from circwave_gui.viewer.review_panel import ReviewPanel
from circwave_gui.viewer.strip import Strip
from circwave_gui.viewer.undo_buttons import undo_buttons
from circwave_gui.viewer.verdict_panel import VerdictPanel
from circwave_gui.worklist.widget import Worklist

LAYOUT = "layout/chosen"
_WITHOUT_BSCANS = {"moved", "thickness", "headline", "timeline"}


class Workspace(QWidget):
    undo_asked = Signal(bool)  # True to redo

    def __init__(self, patient: OpenPatient, classifier: Classifier, window: QWidget) -> None:
        super().__init__(window)
        editor, engine, state = patient.editor, patient.engine, patient.state
        self._patient, self._state, self._classifier = patient, state, classifier
        self.welcome, self.moved = Welcome(), MovedExport()
        self.worklist = Worklist(editor, engine)
        self.bscan = BScanView(state)
        self.heat = HeatPane(self.bscan, engine)
        self.strip = Strip(state)
        self.explainer = Explainer(state, engine, self.bscan.shared_zoom, self)
        self._band_pages = QStackedWidget()
        self._band_pages.addWidget(self.explainer.bands)
        self.explore = theme.tool_button(
            "Explore", "Try other transforms, and switch bands off (X)", self.toggle_explorer
        )
        self.explore.setCheckable(True)
        tools = self.measuring = MeasuringTools(editor, engine, self.bscan, window)
        comparison = self.comparison = Comparison(patient, tools.measurer)
        CatchUp(patient, Backlog(patient, tools.measurer, comparison.measurer), self.worklist.queue)
        self.other, self.chooser = OtherScan(comparison, self.bscan, tools), Chooser(comparison)
        self.maps = Maps(tools.thickness, tools.measurer, comparison)
        self.headline, self.timeline = HeadlinePanel(comparison), TimelinePane(comparison)
        self.verdict = VerdictPanel(state, classifier, tools.picker.button(STRIKE_OUT))
        self.review = ReviewPanel(editor)
        self.undo_buttons = undo_buttons(comparison, self.undo_asked.emit)
        self.export, self.visit_report = QPushButton("Scan report…"), QPushButton("Visit report…")
        self.arrangement = Arrangement(self._panes(), self)
        self.reading: bool | None = None  # whether the layout on screen is Read
        self._prefers_reading = settings().value(LAYOUT) == "read"
        self._searching = False  # which keeps even an empty list on screen
        self._column = QVBoxLayout(self)
        self._column.setContentsMargins(0, 0, 0, 0)

        panes = self.arrangement.panes
        self.other.titled.connect(panes["other"].title.setText)
        self.maps.titled.connect(panes["thickness"].title.setText)
        self.explainer.shown_changed.connect(self._name_explained_bscan)
        self.chooser.triggered.connect(lambda: self.set_reading(True))
        editor.review_changed.connect(lambda: self.strip.mark_key_bscans(editor.review.key_bscans))
        for signal in (comparison.changed, state.scan_changed, self.worklist.row_count_changed):
            signal.connect(self._show_what_is_used)
        self._show_what_is_used()

    @property
    def exploring(self) -> bool:
        return self._band_pages.currentIndex() == 1

    def set_reading(self, reading: bool) -> None:
        """Choose the Read layout, or Explain."""
        if reading != self._prefers_reading:
            self._prefers_reading = reading
            settings().setValue(LAYOUT, "read" if reading else "explain")
            self._show_what_is_used()
            if reading:
                self._classifier.start()

    def reveal(self, name: str, then: Callable[[], object] = lambda: None) -> None:
        """For a key that needs its pane on screen."""
        if not self.arrangement.has_place_for(name):
            self.set_reading(not self.reading)
        if not self.arrangement.panes[name].isVisible():
            self.arrangement.set_hidden(name, False)
        then()

    def search(self) -> None:
        """For anyone in the records, so even with no list."""
        self._searching = True
        self._show_what_is_used()
        self.reveal("worklist", self.worklist.focus_search)

    def toggle_explorer(self) -> None:
        self.set_reading(False)
        if self._band_pages.count() == 1:
            from circwave_gui.research.explorer import Explorer

            self._band_pages.addWidget(Explorer(self._state, self._patient.engine))
        self._set_exploring(not self.exploring)
        self.arrangement.enlarge("bands" if self.exploring else None)

    def reset_view(self) -> None:
        self.other.view.fit()
        self.bscan.fit()
        self.other.link.follow()
        self.measuring.front.fit()
        self.explainer.flat_zoom.reset()
        self._state.reset_levels()

    def _set_exploring(self, exploring: bool) -> None:
        self._band_pages.setCurrentIndex(int(exploring))
        self.explore.setChecked(exploring)
        self._name_explained_bscan()

    def _name_explained_bscan(self) -> None:
        """While the user scrolls, these pictures lag behind the B-scan on screen."""
        shown, scan, panes = self.explainer.shown, self._state.scan, self.arrangement.panes
        which = f" of B-scan {shown + 1}" if shown is not None and scan and len(scan) > 1 else ""
        panes["stages"].title.setText(f"Preprocessing{which}")
        panes["bands"].title.setText("Sub-bands" if self.exploring else f"Sub-bands{which}")

    def _panes(self) -> dict[str, Pane]:
        front, tools = self.measuring.front, self.measuring.buttons()
        review = _over_buttons(self.review, self.export, self.visit_report)
        return {
            "welcome": Pane("", self.welcome),
            "worklist": Pane("Worklist", self.worklist),
            "front": Pane("Fundus", front, [front.switch]),
            "thickness": Pane("Thickness (µm)", self.maps, [self.maps.switch]),
            "bscan": Pane("B-scan", self.bscan, [self.chooser.button, *tools]),
            "moved": Pane("B-scan", self.moved),
            "heat": Pane("Grad-CAM", self.heat, self.heat.controls),
            "stages": Pane("Preprocessing", self.explainer.stages),
            "bands": Pane("Sub-bands", self._band_pages, [self.explore]),
            "verdict": Pane("Model's verdict", _scrolling(self.verdict)),
            "review": Pane("My verdict", review, self.undo_buttons),
            "other": Pane("Last time", self.other, [self.other.warning, self.other.how]),
            "timeline": Pane("Timeline", self.timeline, self.timeline.buttons),
            "headline": Pane("This eye", _scrolling(self.headline)),
        }

    def _lay_out(self, reading: bool) -> None:
        focused = self.window().focusWidget()
        self.reading = reading
        self._set_exploring(False)
        self.arrangement.take_apart(self.strip)
        build = layouts.read if reading else layouts.explain
        self._column.addWidget(build(self.arrangement, self.strip))
        self.verdict.set_brief(reading)
        self.measuring.thickness.keep_on_fovea(reading)
        self.maps.prefer_change(reading)
        self.arrangement.apply()
        (focused if focused and focused.isVisible() else self.bscan).setFocus()

    def _show_what_is_used(self) -> None:
        scan, rows, panes = self._state.scan, self.worklist.row_count, self.arrangement.panes
        overview, missing = self._patient.overview, self._patient.missing
        if (reading := self._prefers_reading or bool(missing)) != self.reading:
            self._lay_out(reading)
        unused = panes.keys() - {"worklist"} - (_WITHOUT_BSCANS if missing else {"welcome"})
        if scan:
            unused = {"welcome", "moved"}
            if len(scan) == 1:  # no area to map: the room goes to the B-scan
                unused |= {"thickness"} if scan.fundus else {"thickness", "front"}
            if self.comparison.choice is None:
                unused.add("other")
            if not (overview and overview.followed):
                unused.add("timeline")
        if rows < 2 and not (self._searching or self.worklist.search.text()):
            unused.add("worklist")
        if overview:
            self.moved.tell(missing, overview.shown)
            eye = f" {overview.shown.eye}" if overview.shown.eye else ""
            panes["timeline"].title.setText(f"Timeline{eye}")
        dated = reading and overview and overview.followed
        title = visit_words.scan_label(overview.shown) if overview and dated else "B-scan"
        panes["bscan"].title.setText(title)
        panes["front"].title.setText("En face" if scan and not scan.fundus else "Fundus")
        self.measuring.front.switch.setVisible(bool(scan and scan.fundus and len(scan) > 1))
        self.welcome.waiting.setVisible(rows > 1)
        self.strip.setVisible(len(self._state.bscan_results) > 1)
        self.arrangement.set_unused(unused)


def _scrolling(widget: QWidget) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setWidget(widget)
    area.viewport().setAutoFillBackground(False)
    widget.setAutoFillBackground(False)
    return area


def _over_buttons(widget: QWidget, *buttons: QPushButton) -> QWidget:
    holder, row = QWidget(), QHBoxLayout()
    row.setSpacing(4)
    for button in buttons:
        button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        button.setStyleSheet("padding: 5px 2px;")
        row.addWidget(button)
    column = QVBoxLayout(holder)
    column.setContentsMargins(6, 0, 6, 6)
    column.setSpacing(4)
    column.addWidget(widget)
    column.addLayout(row)
    return holder
