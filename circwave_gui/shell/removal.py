"""The dialog that erases what is kept about a patient."""

from collections import defaultdict

from PySide6.QtCore import QSortFilterProxyModel, QStringListModel, Qt
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QLineEdit,
    QListView,
    QMessageBox,
    QVBoxLayout,
    QWidget,
)

from circwave.records.saved import SavedScan, scan_key
from circwave.records.store import Records
from circwave_gui.base import theme, wording
from circwave_gui.base.jobs import Worker
from circwave_gui.session.record_editor import RecordEditor

Patients = list[tuple[str, list[SavedScan]]]


class RemovalDialog(QDialog):
    def __init__(self, editor: RecordEditor, parent: QWidget) -> None:
        super().__init__(parent)
        self._editor = editor
        self._patients: Patients = []
        self.setWindowTitle("Remove a patient's records")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(620, 420)
        self._lines = QStringListModel(self)
        self._found = QSortFilterProxyModel(self)
        self._found.setFilterCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        self._found.setSourceModel(self._lines)
        self.search = QLineEdit(placeholderText="Search by name or ID")
        self.search.textChanged.connect(self._found.setFilterFixedString)
        self.list = QListView(uniformItemSizes=True)
        self.list.setModel(self._found)
        self.list.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.list.setSelectionMode(QListView.SelectionMode.ExtendedSelection)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        self.remove_button = buttons.addButton("&Remove…", QDialogButtonBox.ButtonRole.ActionRole)
        self.remove_button.setEnabled(False)
        self.remove_button.clicked.connect(self._ask)
        buttons.rejected.connect(self.reject)
        self.list.selectionModel().selectionChanged.connect(self._follow_selection)
        note = (
            "This erases your verdicts, comments, corrections and the model's results. "
            "The scans' files and exported reports stay."
        )
        column = QVBoxLayout(self)
        for widget in (theme.label(note, wrap=True), self.search, self.list, buttons):
            column.addWidget(widget)

        def read(_: object) -> Patients:
            editor.settle()
            return _by_patient(editor.records)

        Worker(self, "patients").submit(read, self._show, editor.state.error.emit)

    def _show(self, patients: Patients) -> None:
        self._patients = patients
        self._lines.setStringList([line for line, _ in patients])
        key = self._editor.state.scan and scan_key(self._editor.state.scan)
        for place, (_, scans) in enumerate(patients):
            if any(saved.key == key for saved in scans):
                self.list.setCurrentIndex(self._found.mapFromSource(self._lines.index(place)))

    def _follow_selection(self) -> None:
        self.remove_button.setEnabled(self.list.selectionModel().hasSelection())

    def _ask(self) -> None:
        places = (self._found.mapToSource(index).row() for index in self.list.selectedIndexes())
        chosen = [self._patients[place] for place in places]
        who = chosen[0][0] if len(chosen) == 1 else f"{len(chosen)} patients"
        button = QMessageBox.StandardButton
        question = QMessageBox(QMessageBox.Icon.Warning, "Remove records", "", parent=self)
        question.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        question.setTextFormat(Qt.TextFormat.PlainText)
        question.setText(f"Erase these records? It cannot be undone.\n\n{who}")
        question.setStandardButtons(button.Yes | button.Cancel)
        question.setDefaultButton(button.Cancel)

        def remove() -> None:
            self._editor.remove_patients([saved for _, scans in chosen for saved in scans])
            self.accept()

        question.accepted.connect(remove)
        question.open()


def _by_patient(records: Records) -> Patients:
    groups: dict[str, list[SavedScan]] = defaultdict(list)
    for saved in records.everything():
        groups[saved.patient_key].append(saved)
    lines = ((_line(scans), scans) for scans in groups.values())
    return sorted(lines, key=lambda entry: entry[0].casefold())


def _line(scans: list[SavedScan]) -> str:
    last = scans[-1]
    patient = last.patient
    parts = [
        patient.name or "Name unknown",
        patient.id and f"ID {patient.id}",
        patient.birth_date and f"born {wording.date_text(patient.birth_date)}",
        f"{len(scans)} scan{'s' * (len(scans) > 1)}",
        last.patient_key == last.key and last.source,
    ]
    return "  ·  ".join(str(part) for part in parts if part)
