"""What the window's Export and Print commands do. The dialogs load on first use."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from circwave_gui.report.exporter import Exporter
from circwave_gui.report.subject import Subject
from circwave_gui.session.engine import Engine
from circwave_gui.session.record_editor import RecordEditor

if TYPE_CHECKING:
    from circwave.readers import Series
    from circwave_gui.report.dialog import ReportDialog


class Reports(Exporter):
    """For the scan on screen, or for each of `selection()` when that is several series."""

    def __init__(
        self,
        editor: RecordEditor,
        engine: Engine,
        window: QWidget,
        selection: Callable[[], Sequence["Series"]] = tuple,
    ) -> None:
        super().__init__(editor, engine, window)
        self._window, self._selection = window, selection

    def export(self) -> "ReportDialog | None":
        state, selected = self.editor.state, self._selection()
        if len(selected) > 1:
            return self.export_series(selected)
        if state.scan is None:
            return None
        return self._open([Subject(state.scan, result=state.result)])

    def export_series(self, series: Sequence["Series"]) -> "ReportDialog":
        return self._open([Subject.on_disk(one) for one in series])

    def export_to_printer(self) -> None:
        if dialog := self.export():
            dialog.print()

    def set_up_pacs(self) -> None:
        from circwave_gui.report.archive import ArchiveDialog

        ArchiveDialog(self._window).open()

    def _open(self, subjects: Sequence[Subject]) -> "ReportDialog":
        from circwave_gui.report.dialog import ReportDialog

        dialog = ReportDialog(subjects, self, self._window)
        dialog.open()
        return dialog
