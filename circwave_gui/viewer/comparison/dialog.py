"""The scan on screen beside its last visit, its fellow eye or any file."""

from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QComboBox, QDialog, QFileDialog, QHBoxLayout, QVBoxLayout, QWidget

from circwave.errors import CircWaveError
from circwave.measurement import change
from circwave.records.figures import CENTRAL_UM
from circwave.records.saved import SavedScan
from circwave.scan import Scan
from circwave_gui.base import theme
from circwave_gui.base.jobs import Job, Worker, drop_jobs
from circwave_gui.session.measurer import Measurer
from circwave_gui.session.state import State
from circwave_gui.viewer.comparison.change_view import ChangeView
from circwave_gui.viewer.comparison.history import Choice, choices_among, scan_label, visits_of_eye
from circwave_gui.viewer.comparison.side import Side, stacked
from circwave_gui.viewer.comparison.trend import TrendView, Visit
from circwave_gui.viewer.header import Banner
from circwave_gui.viewer.measuring.layer_lines import EDIT_LINES
from circwave_gui.viewer.tool_picker import ToolPicker

if TYPE_CHECKING:
    from circwave.readers import Series

MOST_SERIES = 100  # offered from one file or folder
LEGEND = (
    f"= within the measuring error ({change.LEAST_ERROR_UM:.0f} µm or {change.ERROR_SHARE:.0%})."
)
_REDOES = {"Ctrl+Z": False, "Ctrl+Shift+Z": True, "Ctrl+Y": True}
_STEPS_UP = {Qt.Key.Key_Up: 1, Qt.Key.Key_Down: -1}
_STEPS = {
    Qt.Key.Key_Right: 1,
    Qt.Key.Key_Left: -1,
    Qt.Key.Key_End: 10**6,
    Qt.Key.Key_Home: -(10**6),
}


class Comparison(QDialog):
    """The earlier scan is on the left. It closes when another scan is opened."""

    def __init__(self, measurer: Measurer, parent: QWidget | None = None) -> None:
        super().__init__(parent, Qt.WindowType.Window)
        self.setWindowTitle("Compare")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(parent.size() if parent else self.size().expandedTo(self.screen().size() * 0.9))
        self._editor, self._engine = measurer.editor, measurer.engine
        other = State(self)
        self.picker = ToolPicker(other, self)
        self.this = Side(measurer, self.picker)
        self.other = Side(Measurer(other, self._editor, self._engine, self), self.picker)
        self.other.view.set_placeholder("Looking for this patient's other scans…")
        self._choices: list[Choice] = []
        self._visits: list[SavedScan] = []
        self._following = False
        self._lister, self._loader = Worker(self, "compare-list"), Worker(self, "compare-load")
        self._historian = Worker(self, "compare-visits")
        self._build()

        self.this.state.index_changed.connect(self._follow_this)
        self.other.state.index_changed.connect(self._follow_other)
        for side in (self.this, self.other):
            side.measurer.changed.connect(self._compare)
        self.this.state.scan_changed.connect(self.close)
        self.this.state.display_changed.connect(self._share_display)
        self.other.state.error.connect(self.problem.tell)
        self.other.measurer.changed.connect(self._request_visits)
        self.picker.changed.connect(self._show_lines_to_edit)
        self._share_display()
        self._compare()
        self._request_visits()
        if scan := measurer.state.scan:
            self._lister.submit(partial(self._recorded, scan), self._offer, self._fail)

    def open_path(self, path: Path) -> None:
        """Offer the scans in a file or folder, and show the first."""
        self._lister.submit(partial(self._found_in, path), self._offer, self._fail)

    def undo(self, redo: bool = False) -> None:
        """A correction of either scan. Nothing else could be seen to change from here."""
        scans = self.this.state.scan, self.other.state.scan
        step = self._editor.next_step(*scans, redo=redo)
        if step and step.changes[0].field == "adjustments":
            self._editor.undo(*scans, redo=redo)

    def done(self, result: int) -> None:
        drop_jobs(self)
        super().done(result)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, state = Qt.Key(event.key()), self.this.state
        times = 10 if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 1
        pressed = QKeySequence(event.keyCombination()).toString()
        if pressed in _REDOES:
            self.undo(_REDOES[pressed])
        elif pressed == EDIT_LINES.key:
            self.picker.toggle(EDIT_LINES)
        elif key == Qt.Key.Key_Escape and self.picker.picked:
            self.picker.put_down()
        elif key in _STEPS_UP:
            state.step_up(times * _STEPS_UP[key])
        elif key in _STEPS:
            state.step(times * _STEPS[key])
        elif key == Qt.Key.Key_Space:
            state.set_display(overlays=not state.display.overlays)
        elif key == Qt.Key.Key_V:
            self.chooser.showPopup()
        else:
            super().keyPressEvent(event)

    def _build(self) -> None:
        self.chooser = QComboBox()
        self.chooser.setAccessibleName("Compare with")
        self.chooser.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.chooser.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.chooser.activated.connect(self._load)
        self.mismatches = theme.label(role="badge")
        self.mismatches.setFont(theme.scaled_font(1.2, bold=True))
        self.problem = Banner("error")
        self.changes, self.trend = ChangeView(), TrendView()
        self._change_title = theme.label(role="heading")
        self._change_note = theme.label(role="muted", wrap=True)
        self._change_box = stacked(self._change_title, self.changes, self._change_note)
        trend_note = theme.label("This eye's central 1 mm, on the fovea.", "muted", wrap=True)
        trend_box = stacked(
            theme.label("Central thickness (µm)", "heading"), self.trend, trend_note
        )

        top = QHBoxLayout()
        top.addWidget(theme.label("Compare with"))
        top.addWidget(self.chooser)
        for text, folder in (("A file…", False), ("A folder…", True)):
            button = theme.tool_button(text, "Compare with any scan", partial(self._browse, folder))
            button.setProperty("role", "link")
            top.addWidget(button)
        top.addStretch()
        top.addWidget(self.mismatches)
        top.addWidget(self.picker.button(EDIT_LINES))
        for word in ("Undo", "Redo"):
            run = partial(self.undo, word == "Redo")
            top.addWidget(theme.tool_button(word, f"{word} the last correction", run))
        self._scans, self._maps = QHBoxLayout(), QHBoxLayout()
        self._maps.setSpacing(16)
        for box in (self._change_box, trend_box):
            self._maps.addWidget(box, 1)
        column = QVBoxLayout(self)
        column.addLayout(top)
        column.addWidget(self.problem)
        column.addLayout(self._scans, 5)
        column.addLayout(self._maps, 4)
        self.setFocus()

    def _browse(self, folder: bool) -> None:
        scan = self.this.state.scan
        start = str(scan.source.parent) if scan and scan.source else str(Path.home())
        if folder:
            chosen = QFileDialog.getExistingDirectory(self, "Compare with", start)
        else:
            chosen, _ = QFileDialog.getOpenFileName(self, "Compare with", start)
        if chosen:
            self.open_path(Path(chosen))

    def _recorded(self, scan: Scan, job: Job) -> list[Choice]:
        self._editor.settle()
        return choices_among(scan, self._editor.records.visits(scan))

    def _found_in(self, path: Path, job: Job) -> list[Choice]:
        from circwave.readers import find_series

        found = list(islice(find_series(path), MOST_SERIES))
        if all(series.error for series in found):
            raise CircWaveError(found[0].error)
        return [
            Choice(
                f"{series.source.name}: {scan_label(series.eye, series.acquired, series.shape[0])}",
                partial(self._read, series),
            )
            for series in found
            if series.shape and not series.error
        ]

    def _read(self, series: "Series") -> Scan:
        return self._editor.restore(series.load())

    def _offer(self, choices: list[Choice]) -> None:
        first = len(self._choices)
        self._choices += choices
        self.chooser.addItems([choice.label for choice in choices])
        self.chooser.setEnabled(bool(self._choices))
        if choices:
            self.chooser.setCurrentIndex(first)
            self._load(first)
        else:
            self.other.view.set_placeholder(
                "No other scan of this patient has been opened yet. Choose a file or a folder."
            )

    def _load(self, index: int) -> None:
        choice = self._choices[index]
        self.problem.hide()
        self.other.state.show_scan(None)  # the old scan must not stand under the new name
        self.other.view.set_placeholder("Opening…")
        self._loader.submit(lambda _: choice.load(), self.other.state.show_scan, self._fail)
        self.setFocus()

    def _fail(self, sentence: str) -> None:
        self.other.view.set_placeholder("")
        self.problem.tell(sentence)

    def _show_lines_to_edit(self) -> None:
        if self.picker.picked:
            self.this.state.set_display(overlays=True)

    def _share_display(self) -> None:
        display = self.this.state.display
        self.other.state.set_display(
            overlays=display.overlays, true_proportions=display.true_proportions
        )

    def _follow_this(self) -> None:
        self._follow(self.this, self.other)

    def _follow_other(self) -> None:
        self._follow(self.other, self.this)

    def _follow(self, leader: Side, follower: Side) -> None:
        source, target = leader.measurer.measurement, follower.measurer.measurement
        if self._following:
            return
        distance = None
        if source and target:
            index, distance = change.matching_bscan(source, leader.state.index, target)
            self._following = True
            follower.state.go_to(index)
            self._following = False
        leader.set_distance(None)
        follower.set_distance(distance and round(distance, -1))

    def _compare(self) -> None:
        this, other = self.this.state.scan, self.other.state.scan
        later = (
            this and other and this.acquired and other.acquired and other.acquired > this.acquired
        )
        left, right = (self.this, self.other) if later else (self.other, self.this)
        for place, side in enumerate((left, right)):
            for layout, widget in ((self._scans, side), (self._maps, side.map_box)):
                if layout.indexOf(widget) != place:
                    layout.removeWidget(widget)
                    layout.insertWidget(place, widget, 1)
        marks = change.mismatches(this, other) if this and other else ()
        self.mismatches.setText(" · ".join(marks))
        self.mismatches.setVisible(bool(marks))
        self._change_title.setText("Difference (µm)" if marks else "Change (µm)")
        sense = (
            f"{right.name} minus {left.name}" if left.name != right.name else "Second minus first"
        )
        self._change_note.setText(f"{sense}.\n{LEGEND}" if other else "")

        before, after = left.measurer.measurement, right.measurer.measurement
        if not (before and after):
            self.changes.show_changes((), "Measuring…" if other else "")
        elif not (before.map and after.map):
            self.changes.show_changes((), "Both scans need a thickness map.")
        else:
            changes = change.zone_changes(before, after) or ()
            self.changes.show_changes(changes, "Both grids must be on the fovea first.")
        self._follow_this()
        self._plot_visits()

    def _request_visits(self) -> None:
        if scan := self.this.state.scan:
            self._historian.submit(
                partial(visits_of_eye, self._editor, self._engine, scan),
                self._adopt_visits,
                self._fail,
            )

    def _adopt_visits(self, visits: list[SavedScan]) -> None:
        self._visits = visits
        self._plot_visits()

    def _plot_visits(self) -> None:
        scan, measurement = self.this.state.scan, self.this.measurer.measurement
        model = measurement.analysis.model if measurement else self._engine.info
        mine = model.fingerprint if model else ""
        visits = [
            Visit(each.acquired, figure.value, each.scanner == scan.scanner, figure.made_by(mine))
            for each in self._visits
            if scan and each.acquired and (figure := each.figure(CENTRAL_UM, mine))
        ]
        if scan and scan.acquired and measurement and (central := measurement.central_um):
            visits.append(Visit(scan.acquired, central, on_screen=True))
        self.trend.show_visits(visits)
