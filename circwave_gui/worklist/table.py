"""The list itself: how a row is drawn, and how rows are selected."""

from itertools import groupby

from PySide6.QtCore import QEvent, QItemSelection, QItemSelectionModel, QRect, Qt, Signal
from PySide6.QtGui import QColor, QFont, QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import (
    QHeaderView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
)

from circwave_gui.base import theme, wording
from circwave_gui.worklist.model import Index, RowsModel
from circwave_gui.worklist.rows import UNREADABLE, WAITING, Row, status_colour, status_label

_KEY = Qt.Key
_OWN_KEYS = (
    *(_KEY.Key_Up, _KEY.Key_Down, _KEY.Key_Home, _KEY.Key_End, _KEY.Key_PageUp),
    *(_KEY.Key_PageDown, _KEY.Key_Return, _KEY.Key_Enter, _KEY.Key_Delete, _KEY.Key_Escape),
)
_PADDING = 4


class RowsTable(QTableView):
    """A click opens a row and leaves the arrow keys to the B-scans; Tab brings them here."""

    opened = Signal(object)  # a Row
    removal_asked = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.rows_model = RowsModel(self)
        self.shown: Row | None = None
        self.classes: tuple[str, ...] = ()
        self.setModel(self.rows_model)
        self.setItemDelegate(_RowDelegate(self))
        self.setAccessibleName("Worklist")
        self.setShowGrid(False)
        self.setFrameShape(QTableView.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setTabKeyNavigation(False)
        self.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        across, down = self.horizontalHeader(), self.verticalHeader()
        across.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        down.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        down.setDefaultSectionSize(4 * self.fontMetrics().height() + 2 * _PADDING)
        across.hide()
        down.hide()

    @property
    def rows(self) -> list[Row]:
        return self.rows_model.rows

    def selected_rows(self) -> list[Row]:
        ranges = self.selectionModel().selection()
        spans = sorted((ranges.at(i).top(), ranges.at(i).bottom()) for i in range(ranges.count()))
        return [row for top, bottom in spans for row in self.rows[top : bottom + 1]]

    def show_rows(self, rows: list[Row]) -> None:
        """The selection stays with its scans, wherever they now stand."""
        if rows == self.rows:
            self.viewport().update()
            return
        place, selected = self.currentIndex().row(), set(self.selected_rows())
        current = self.rows[place] if place >= 0 else None
        self.setAutoScroll(False)
        self.rows_model.replace(rows)
        self._select(selected, current)
        self.setAutoScroll(True)

    def select(self, row: Row) -> None:
        self._select({row}, row)
        self.scrollTo(self.currentIndex())

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent):
            with_control = event.modifiers() & Qt.KeyboardModifier.ControlModifier
            if event.key() in _OWN_KEYS and not with_control:
                event.accept()
                return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (_KEY.Key_Return, _KEY.Key_Enter) and self.rows:
            self.clearFocus()
            self.opened.emit(self.rows[max(self.currentIndex().row(), 0)])
        elif event.key() == _KEY.Key_Delete:
            self.removal_asked.emit()
        elif event.key() == _KEY.Key_Escape:
            self.clearFocus()
        else:
            super().keyPressEvent(event)

    def keyboardSearch(self, search: str) -> None:
        """Letters are the window's keys; the search box does this job."""

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        index = self.indexAt(event.position().toPoint())
        plain_click = event.button() == Qt.MouseButton.LeftButton and not event.modifiers()
        if index.isValid() and plain_click:
            self.opened.emit(self.rows[index.row()])

    def _select(self, selected: set[Row], current: Row | None) -> None:
        model, selection, top = self.rows_model, QItemSelection(), 0
        for chosen, run in groupby(map(selected.__contains__, self.rows if selected else ())):
            count = len(list(run))
            if chosen:
                selection.select(model.index(top, 0), model.index(top + count - 1, 0))
            top += count
        place = self.rows.index(current) if current in self.rows else -1
        flag = QItemSelectionModel.SelectionFlag
        self.selectionModel().setCurrentIndex(model.index(place, 0), flag.NoUpdate)
        self.selectionModel().select(selection, flag.ClearAndSelect)


class _RowDelegate(QStyledItemDelegate):
    def __init__(self, table: RowsTable) -> None:
        super().__init__(table)
        self._table = table

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        table, box = self._table, option.rect.adjusted(0, 0, 0, -1)
        row = table.rows[index.row()]
        selected = option.state & QStyle.StateFlag.State_Selected
        painter.fillRect(box, option.palette.highlight() if selected else QColor(theme.PANEL))
        colour = status_colour(row.status, table.classes)
        painter.fillRect(QRect(box.left(), box.top(), 4, box.height()), QColor(colour))
        if row is table.shown or option.state & QStyle.StateFlag.State_HasFocus:
            painter.setPen(QColor(theme.ACCENT if row is table.shown else theme.MUTED))
            painter.drawRect(box.adjusted(0, 0, -1, -1))

        series, height = row.series, option.fontMetrics.height()
        line = QRect(box.left() + 10, box.top() + _PADDING, box.width() - 16, height)
        bold = QFont(option.font)
        bold.setBold(True)
        painter.setFont(bold)
        _pair(painter, line, (row.name, theme.TEXT), (row.eye or "", theme.TEXT))
        painter.setFont(option.font)
        day = wording.date_text(series.acquired) if series.acquired else ""
        line.translate(0, height)
        _pair(painter, line, (_details(row), theme.MUTED), (day, theme.MUTED))
        ink = {WAITING: theme.MUTED, UNREADABLE: theme.WARNING}.get(row.status, theme.TEXT)
        status = "⚠ " * (row.status == UNREADABLE) + status_label(row.status)
        mine = f"✓ {row.review.short_label}" if row.review.verdict else ""
        line.translate(0, height)
        _pair(painter, line, (status, ink), (mine, theme.ACCENT))
        line.translate(0, height)
        _pair(painter, line, (row.findings_text, theme.MUTED), ("", theme.MUTED))


def _details(row: Row) -> str:
    series = row.series
    if row.error:
        return row.error.removeprefix(f"{series.source}: ")
    if series.patient.name and series.patient.id:
        return series.patient.id
    count = series.shape[0] if series.shape else 0
    return f"{count} B-scan{'s' * (count != 1)}"


def _pair(painter: QPainter, line: QRect, left: tuple[str, str], right: tuple[str, str]) -> None:
    """Two texts with their colours; the left one gives way."""
    metrics, flag = painter.fontMetrics(), Qt.AlignmentFlag
    room = line.width() - metrics.horizontalAdvance(right[0]) - 6 * bool(right[0])
    shortened = metrics.elidedText(" ".join(left[0].split()), Qt.TextElideMode.ElideRight, room)
    for text, colour, side in ((shortened, left[1], flag.AlignLeft), (*right, flag.AlignRight)):
        painter.setPen(QColor(colour))
        painter.drawText(line, (side | flag.AlignAbsolute | flag.AlignVCenter).value, text)
