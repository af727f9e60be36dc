"""The worklist pane: search, filter, the list, progress and pause."""

from collections.abc import Iterable
from pathlib import Path

from PySide6.QtCore import QEvent, QPoint, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import (
    QComboBox,
    QGridLayout,
    QHBoxLayout,
    QLineEdit,
    QMenu,
    QSizePolicy,
    QWidget,
)

from circwave.export.table import write_csv
from circwave.export.targets import check_export
from circwave.findings import FLUIDS, OTHER_DISEASES
from circwave.readers import Series
from circwave.readers.search import Grouping
from circwave.results import AMD, UNCERTAIN, UNGRADABLE
from circwave_gui.base import theme, wording
from circwave_gui.base.file_dialogs import ask_for_file
from circwave_gui.base.jobs import Worker
from circwave_gui.session.engine import Engine
from circwave_gui.session.record_editor import RecordEditor
from circwave_gui.worklist.queue import Queue
from circwave_gui.worklist.rows import (
    RANKS,
    UNREADABLE,
    WAITING,
    WET,
    Filter,
    Row,
    arranged,
    status_label,
)
from circwave_gui.worklist.table import RowsTable


class SearchBox(QLineEdit):
    """Return opens the first match, Down goes into the list, Escape ends the search."""

    stepped_down = Signal()

    def event(self, event: QEvent) -> bool:
        keys = (Qt.Key.Key_Escape, Qt.Key.Key_Down)
        if not (isinstance(event, QKeyEvent) and event.key() in keys):
            return super().event(event)
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            return super().event(event)
        if event.type() == QEvent.Type.KeyPress:
            self.clearFocus()
            if event.key() == Qt.Key.Key_Escape:
                self.clear()
            else:
                self.stepped_down.emit()
        event.accept()
        return True


class Worklist(QWidget):
    series_chosen = Signal(object)  # the Series to put on screen
    row_count_changed = Signal(int)
    reports_asked = Signal(object)  # a list of Series

    def __init__(self, editor: RecordEditor, engine: Engine, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._state, self._engine = editor.state, engine
        self.queue = Queue(editor, engine, self)
        self.row_count = 0
        self._filters: dict[str, Filter] = {}
        self._passed: set[Row] = set()
        self._writer = Worker(self, "csv", keep_all=True)

        self.search = SearchBox(placeholderText="Search", clearButtonEnabled=True)
        self.search.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.filter = QComboBox()
        self.filter.setAccessibleName("Filter")
        self.filter.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.table = RowsTable()
        self.table.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.progress = theme.label(role="muted")
        self.pause_button = theme.tool_button("Pause", "Background analysis", self.toggle_pause)
        self._lay_out()
        self._offer_filters()

        self.search.textChanged.connect(self._refresh)
        self.search.returnPressed.connect(self._open_first)
        self.search.stepped_down.connect(self.focus_list)
        self.filter.currentIndexChanged.connect(self._start_over)
        self.table.opened.connect(self._go_on_from)
        self.table.removal_asked.connect(self.remove_selected)
        self.table.customContextMenuRequested.connect(self._show_menu)
        self.queue.changed.connect(self._refresh)
        self.queue.chosen.connect(self._follow_choice)
        engine.model_changed.connect(self._offer_filters)

    @property
    def wants_analysis(self) -> bool:
        """Whether the scan on screen is part of a list that is being worked through."""
        return bool(self.queue.shown and self.queue.shown.queued and not self.queue.paused)

    def add_paths(self, paths: Iterable[str | Path], grouping: Grouping = "auto") -> None:
        self.queue.add(paths, grouping)

    def restore(self) -> None:
        self.queue.restore()

    def clear(self) -> None:
        self.queue.clear()

    def set_foreground_busy(self, busy: bool) -> None:
        self.queue.set_held(busy)

    def toggle_pause(self) -> None:
        self.queue.set_paused(not self.queue.paused)

    def selection(self) -> list[Series]:
        return [row.series for row in self.table.selected_rows()]

    def select_next(self) -> None:
        """The first row not passed yet. Rows move as results arrive, and none may be skipped."""
        rows, place = self.table.rows, self.table.currentIndex().row()
        ahead = rows[place + 1 :] if self.search.text() else rows
        passed = () if self.search.text() else self._passed
        if row := next((row for row in ahead if row not in passed), None):
            self.queue.choose(row)
        elif rows:
            self._state.message.emit("That was the last scan on the list.")

    def select_previous(self) -> None:
        place = self.table.currentIndex().row()
        if place > 0:
            self._go_on_from(self.table.rows[place - 1])

    def focus_search(self) -> None:
        self.search.setFocus()
        self.search.selectAll()

    def focus_list(self) -> None:
        if self.table.rows and not self.table.currentIndex().isValid():
            self.table.select(self.table.rows[0])
        self.table.setFocus()

    def remove_selected(self) -> None:
        self.queue.remove(self.table.selected_rows())

    def export_csv(self) -> None:
        """The rows that pass the search and the filter, in their order."""

        def write(path: Path, replace: bool) -> None:
            rows = self.table.rows

            def save(_: object) -> None:
                check_export(path, (row.series.source for row in rows), replace=replace)
                write_csv(path, [row.line() for row in rows], replace=replace)

            self._writer.submit(
                save,
                lambda _: self._state.message.emit(f"{len(rows)} rows saved as {path}."),
                self._state.error.emit,
            )

        ask_for_file(self, "Export the worklist", "Worklist.csv", write)

    def _open_first(self) -> None:
        if self.table.rows:
            self.search.clearFocus()
            self.queue.choose(self.table.rows[0])

    def _follow_choice(self, row: Row) -> None:
        if row not in self.table.rows:  # just opened, and hidden by an earlier search
            self.search.clear()
            self.filter.setCurrentIndex(0)
        self.table.select(row)
        self._passed.add(row)
        self.series_chosen.emit(row.series)

    def _go_on_from(self, row: Row) -> None:
        if not self.search.text():
            self._passed = set(self.table.rows[: self.table.rows.index(row)])
        self.queue.choose(row)

    def _start_over(self) -> None:
        self._passed = {self.queue.shown} if self.queue.shown else set()
        self._refresh()

    def _refresh(self) -> None:
        queue, table = self.queue, self.table
        rows = queue.rows.values()
        table.shown = queue.shown
        passes = self._filters.get(self.filter.currentText())
        table.show_rows(arranged(rows, self.search.text(), passes))
        waiting = sum(row.queued and row.status == WAITING for row in rows)
        shown = "" if len(table.rows) == len(rows) else f"{len(table.rows):,} of "
        words = f"{shown}{len(rows):,} scans" + (f", {waiting:,} to go" if waiting else "")
        self.progress.setText(words + "…" * queue.listing)
        self.pause_button.setText("Resume" if queue.paused else "Pause")
        self.pause_button.setVisible(bool(waiting) or queue.paused)
        if len(rows) != self.row_count:
            self.row_count = len(rows)
            self.row_count_changed.emit(self.row_count)

    def _offer_filters(self) -> None:
        info = self._engine.info
        classes = self.table.classes = wording.classes_of(info) if info else ()
        statuses = [WET] * (AMD in classes) + [*classes, UNCERTAIN, UNGRADABLE]
        statuses = sorted([*statuses, UNREADABLE, WAITING], key=lambda s: RANKS.get(s, RANKS[AMD]))
        self._filters = {
            "All": None,
            "To review": lambda row: row.review.verdict is None,
            "Reviewed": lambda row: row.review.verdict is not None,
            "With fluid": lambda row: any(name in row.findings for name in FLUIDS),
            **{status_label(status): _having(status) for status in statuses},
        }
        chosen = self.filter.currentText()
        with QSignalBlocker(self.filter):
            self.filter.clear()
            self.filter.addItems(list(self._filters))
            self.filter.setCurrentText(chosen)
        self.filter.view().setMinimumWidth(self.filter.view().sizeHintForColumn(0) + 24)
        self._refresh()

    def _show_menu(self, point: QPoint) -> None:
        selected, menu = self.selection(), QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        if selected:
            reports = f"{len(selected)} reports…" if len(selected) > 1 else "Report…"
            menu.addAction(reports, lambda: self.reports_asked.emit(selected))
            menu.addAction("Take off the list", self.remove_selected)
            menu.addSeparator()
        menu.addAction("Select all", self.table.selectAll)
        menu.addAction("Export the list as CSV…", self.export_csv)
        menu.addAction("Clear the list", self.clear)
        menu.popup(self.table.viewport().mapToGlobal(point))

    def _lay_out(self) -> None:
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(4)
        for column, widget in enumerate((self.search, self.filter)):
            widget.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            grid.addWidget(widget, 0, column)
            grid.setColumnStretch(column, 1)
        grid.addWidget(self.table, 1, 0, 1, 2)
        self.progress.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        foot = QHBoxLayout()
        foot.addWidget(self.progress, 1)
        foot.addWidget(self.pause_button)
        grid.addLayout(foot, 2, 0, 1, 2)


def _having(status: str) -> Filter:
    """AMD includes its wet form, and another disease counts as a second finding too."""
    wanted = (status, WET) if status == AMD else (status,)
    return lambda row: row.status in wanted or (status in OTHER_DISEASES and status in row.findings)
