"""The rows that pass the search and the filter, most worrying first."""

from html import escape
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt

from circwave_gui.worklist.rows import Row, status_label

Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()


class RowsModel(QAbstractTableModel):
    """Sorts and filters by itself: a proxy model would call into Python for every comparison."""

    def __init__(self, parent: Any = None) -> None:
        super().__init__(parent)
        self.rows: list[Row] = []

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else 1

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        row = self.rows[index.row()]
        if role == Qt.ItemDataRole.AccessibleTextRole:
            facts = (
                row.name,
                row.eye or "eye unknown",
                status_label(row.status),
                row.findings_text,
            )
            return ", ".join(filter(None, facts))
        if role == Qt.ItemDataRole.ToolTipRole:
            reason = row.result and row.result["reason"]
            place = row.error or row.series.source
            lines = (row.name, place, reason, row.findings_text, row.review.comment[:300])
            text = escape("\n".join(str(line) for line in lines if line))
            return f"<p style='white-space: pre-wrap'>{text}</p>"
        return None

    def replace(self, rows: list[Row]) -> None:
        """Rows come and go at the end, which keeps the view where it is scrolled to."""
        before, after = len(self.rows), len(rows)
        if after > before:
            self.beginInsertRows(_ROOT, before, after - 1)
            self.rows = rows
            self.endInsertRows()
        elif after < before:
            self.beginRemoveRows(_ROOT, after, before - 1)
            self.rows = rows
            self.endRemoveRows()
        else:
            self.rows = rows
        if rows:
            self.dataChanged.emit(self.index(0, 0), self.index(after - 1, 0))
