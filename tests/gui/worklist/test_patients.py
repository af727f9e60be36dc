"""The list as one of patients: visits, eyes, the records' search, joining and new exports."""

import csv
import shutil
from datetime import date
from threading import Event

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMessageBox

from circwave.follow_up import Acuity, Course, Injection, Plan
from circwave.follow_up.alignment import Alignment
from circwave.readers import read_scan
from circwave.records.calipers import Caliper
from circwave.records.store import Records
from circwave.scan import Eye
from circwave_gui.worklist import watching
from circwave_gui.worklist.joining import OtherSpellingDialog
from circwave_gui.worklist.patients import OTHER_EYE
from circwave_gui.worklist.table import PatientsTable
from circwave_gui.worklist.words import description
from tests.engine.readers.dicom_exports import save, tomography
from tests.engine.scripted import pixels
from tests.gui.desk import Desk, click, on_top, reply, type_file_name

MAY, AUGUST, SEPTEMBER = date(2026, 5, 1), date(2026, 8, 1), date(2026, 9, 5)


@pytest.fixture
def desk(qtbot):
    return Desk(qtbot)


def visit(folder, who, day, eye="R", finding="normal", **facts):
    facts = {"PatientID": who, "PatientName": f"Patient^{who}"} | facts
    data = tomography(pixels(finding), eye=eye, StudyDate=f"{day:%Y%m%d}", **facts)
    (measures,) = data.SharedFunctionalGroupsSequence[0].PixelMeasuresSequence
    measures.PixelSpacing = [0.03, 0.0125]  # coarse, so that a pocket is a real change
    return save(folder / f"{who}-{day}-{eye}.dcm", data)


def on_screen(desk):
    desk.settle()
    scan = desk.state.scan
    return scan.patient.id, scan.acquired, scan.eye


def entries(desk):
    return desk.editor.history(desk.state.scan).history[desk.state.scan.eye].entries


def answer(desk, text):
    click(next(one for one in on_top(QMessageBox).buttons() if one.text() == text))
    desk.settle()


@pytest.fixture
def clinic(tmp_path):
    folder = tmp_path / "clinic"
    visit(folder, "A", AUGUST, "R", "neovascular")
    visit(folder, "A", SEPTEMBER, "L")
    visit(folder, "A", SEPTEMBER, "R")
    visit(folder, "B", AUGUST, "L")
    visit(folder, "B", SEPTEMBER, "L", "dme")
    visit(folder, "B", SEPTEMBER, "R")
    visit(folder, "C", SEPTEMBER, "R", "amd", PatientName="Patient^A")  # a namesake
    return folder


def test_a_row_is_a_patients_latest_visit_and_earlier_ones_are_never_todays_work(desk, clinic):
    desk.add(clinic)
    assert desk.ids == ["B", "C", "A"]
    b, _, a = desk.worklist.table.patients
    assert [(row.eye, row.status) for row in b.eyes] == [("OD", "normal"), ("OS", "dme")]
    assert [b.course(b.eyes[1])[0], a.course(a.eyes[0])[0]] == [Course.WETTER, Course.DRIER]
    assert b.course(b.eyes[0]) is None
    assert "Nothing found" in description(a) and "Normal" not in description(a)
    # Earlier visits wait for today's, but for that of A, who is on screen.
    assert [seen for seen in desk.analyser.seen if seen != "A"] == ["B", "B", "C", "B"]
    assert [series.eye for series in desk.worklist.upcoming()] == ["OS", "OD"]
    opened = [on_screen(desk)]
    for _ in range(3):
        desk.worklist.select_next()
        opened.append(on_screen(desk))
    assert opened == [("A", SEPTEMBER, "OD"), ("B", SEPTEMBER, "OS"), *[("C", SEPTEMBER, "OD")] * 2]


def test_a_click_opens_the_eye_under_it_and_the_corner_offers_every_visit(desk, clinic):
    desk.add(clinic)
    table, left = desk.worklist.table, Qt.MouseButton.LeftButton
    box, line = table.visualRect(table.model().index(0, 0)), table.fontMetrics().height()
    for place, eye in ((2, "OD"), (3, "OS")):
        QTest.mouseClick(table.viewport(), left, pos=QPoint(40, box.top() + place * line + 9))
        assert on_screen(desk) == ("B", SEPTEMBER, eye)
    QTest.mouseClick(table.viewport(), left, pos=box.topRight() + QPoint(-8, 8))
    menu = QApplication.activePopupWidget()
    (earlier,) = (action for action in menu.actions() if "earlier visit" in action.text())
    earlier.trigger()
    menu.close()
    assert on_screen(desk) == ("B", AUGUST, "OS")


def test_the_records_are_searched_and_know_of_a_later_visit(desk, clinic, tmp_path):
    visit(clinic, "M", SEPTEMBER, "R", "dme", PatientName="Müller^Zoë")
    desk.add(clinic)
    desk.worklist.clear()
    visit(tmp_path / "old", "B", MAY, "L")
    desk.add(tmp_path / "old", visit(tmp_path, "D", MAY))
    assert [(one.eyes[0].patient.id, one.day) for one in desk.worklist.table.patients] == [
        ("B", SEPTEMBER),
        ("D", MAY),
    ]
    desk.worklist.focus_search()
    QTest.keyClicks(desk.worklist.search, "zoe MUELLER\r")
    assert on_screen(desk) == ("M", SEPTEMBER, "OD")
    assert [one.eyes[0].status for one in desk.worklist.table.patients] == ["dme"]
    desk.worklist.select_next()
    assert on_screen(desk)[:2] == ("B", SEPTEMBER) and not desk.worklist.search.text()


def test_an_eye_with_other_vessels_is_marked_apart(desk, tmp_path, monkeypatch):
    monkeypatch.setattr(Alignment, "refused", True)
    desk.add(visit(tmp_path, "A", MAY), visit(tmp_path, "A", SEPTEMBER))
    (listed,) = desk.worklist.table.patients
    assert listed.course(listed.first)[0] == OTHER_EYE
    desk.worklist.table.grab()


def test_the_selected_patient_stays_in_sight_unless_scrolled_away(desk, tmp_path):
    desk.add(*(visit(tmp_path, who, MAY) for who in "ABCD"))
    table, patients = PatientsTable(), desk.worklist.table.patients
    table.resize(200, 5 * table.verticalHeader().defaultSectionSize())
    table.show()
    table.show_patients(patients)
    table.select(patients[3])
    table.resize(200, table.height() // 2)
    assert table.viewport().rect().contains(table.visualRect(table.currentIndex()))
    table.show_patients(patients[::-1])
    assert table.visualRect(table.currentIndex()).top() == 0
    table.scrollToBottom()
    table.show_patients([patients[3], *patients[:3]])
    assert table.visualRect(table.currentIndex()).top() < 0


def test_spellings_are_joined_and_parted_from_the_list_after_asking(desk, tmp_path):
    visit(tmp_path, "A", AUGUST, PatientName="Smyth^Ann", PatientBirthDate="19500102")
    visit(
        tmp_path, "B", SEPTEMBER, "R", "dme", PatientName="Smith^Ann", PatientBirthDate="19500102"
    )
    desk.add(tmp_path)
    desk.click_row("B")
    desk.click_row("A", Qt.KeyboardModifier.ControlModifier)
    desk.worklist.join_selected()
    assert "Their IDs differ" in on_top(QMessageBox).text()
    reply(QMessageBox.Cancel)
    desk.click_row("B")
    assert desk.ids == ["B", "A"]
    desk.worklist.join_selected()
    desk.settle()
    dialog = on_top(OtherSpellingDialog)
    assert dialog.picker.list.count() == 1
    dialog.picker.list.setCurrentRow(0)
    click(dialog.join_button)
    answer(desk, "&Join them")
    (joined,) = desk.worklist.table.patients
    assert joined.course(joined.first)[0] == Course.WETTER
    desk.click_row("B")
    desk.worklist.part_selected()
    answer(desk, "&Part them")
    assert desk.ids == ["B", "A"]
    assert [one.course(one.first) for one in desk.worklist.table.patients] == [None, None]


def test_an_export_that_lands_appears_and_its_patient_comes_up_again(desk, tmp_path, monkeypatch):
    monkeypatch.setattr(watching, "QUIET_S", 0)
    desk.add(tmp_path)
    assert "will appear on the list" in desk.errors.pop()

    def land(*facts):
        visit(tmp_path, *facts)
        desk.worklist.queue.folders.look()
        desk.settle()
        desk.worklist.select_next()
        return on_screen(desk)

    assert land("A", SEPTEMBER, "R", "dme") == ("A", SEPTEMBER, "OD")
    assert land("B", SEPTEMBER) == ("B", SEPTEMBER, "OD")
    desk.worklist.remove_selected()
    assert land("A", SEPTEMBER, "L") == ("A", SEPTEMBER, "OS")
    assert desk.ids == ["A"] and desk.analyser.seen == ["A", "B", "A"]


def test_the_rest_of_a_stalled_volume_takes_the_place_of_its_part(desk, tmp_path, monkeypatch):
    for wait in ("QUIET_S", "UNCOUNTED_S"):
        monkeypatch.setattr(watching, wait, 0)
    facts = {"PatientID": "A", "StudyDate": "20260905", "SeriesInstanceUID": "1.2.3"}

    def copy(*numbers):
        for number in numbers:
            frame = tomography(pixels(seed=number)[:1], numbers=[number], **facts)
            save(tmp_path / "A" / f"{number}.dcm", frame)

    copy(1, 2, 3)
    visit(tmp_path, "B", SEPTEMBER)
    desk.add(tmp_path)
    desk.click_row("A")
    desk.editor.set_comment("Seen")
    copy(4, 5)
    desk.worklist.queue.folders.look()
    desk.settle()
    assert (len(desk.state.scan), desk.editor.review.comment) == (5, "Seen")
    assert [one.bscans for one in desk.editor.history(desk.state.scan).scans.values()] == [5]


def test_a_visit_on_record_that_is_not_measured_is_not_passed_over(desk, tmp_path):
    Records().remember([read_scan(visit(tmp_path, "A", AUGUST, "R", "dme"))])
    visit(tmp_path / "open", "A", MAY)
    visit(tmp_path / "open", "A", SEPTEMBER, "R", "dme")
    desk.add(tmp_path / "open")
    (listed,) = desk.worklist.table.patients
    assert listed.first.result and listed.course(listed.first) is None


def test_care_and_calipers_are_undone_kept_and_in_the_csv(desk, clinic, tmp_path):
    desk.add(clinic)
    desk.click_row("B")
    desk.worklist.queue.chosen.emit(desk.worklist.table.patients[0].eyes[1])
    desk.settle()
    editor, caliper = desk.editor, Caliper(2, 1, 2, 30, 40)
    care = Injection(AUGUST, "=Drug"), Acuity.parse(SEPTEMBER, "6/12"), Plan(SEPTEMBER, 4, "Treat")
    for entry in care:
        editor.change_care(None, entry)
    editor.change_care(care[0], None)
    editor.set_calipers([caliper])
    assert entries(desk) == care[1:] and editor.calipers == (caliper,)
    editor.undo()
    editor.undo()
    assert entries(desk) == care and editor.find(desk.state.scan).calipers == ()
    assert editor.next_step().name == "the plan"

    desk.worklist.export_csv()
    type_file_name(tmp_path / "list")
    desk.settle()
    with (tmp_path / "list.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["latest_visit"] for row in rows] == ["yes", "yes", "no", "yes", "yes", "yes", "no"]
    wanted = {"acuity": "6/12", "last_drug": "'=Drug", "plan_weeks": "4", "course": "wetter"}
    assert rows[1].items() >= (wanted | {"compared_with": "2026-08-01"}).items()
    assert rows[0]["acuity"] == ""
    assert float(rows[4]["srf_change_nl"]) == -float(rows[6]["srf_total_nl"]) < 0

    shutil.rmtree(clinic)
    history = Records().history(desk.state.scan).history[Eye.LEFT]
    assert (history.entries, history.headline().course) == (care, Course.WETTER)


def test_a_change_on_its_way_to_the_records_is_not_announced_as_rescued(desk, clinic, monkeypatch):
    desk.add(clinic / "C-2026-09-05-R.dcm")
    began, go_on, said, change = Event(), Event(), [], desk.editor.records.change_care
    desk.state.message.connect(said.append)

    def slowly(*arguments):
        began.set()
        go_on.wait(30)
        return change(*arguments)

    monkeypatch.setattr(desk.editor.records, "change_care", slowly)
    desk.editor.change_care(None, Plan(SEPTEMBER, 8))
    assert began.wait(30)
    desk.editor.refresh()
    go_on.set()
    desk.settle()
    assert len(entries(desk)) == 1 and not [words for words in said if "saved now" in words]


def test_care_that_the_disk_refuses_is_shown_and_saved_later(desk, clinic, monkeypatch):
    desk.add(clinic / "C-2026-09-05-R.dcm")
    plan = Plan(SEPTEMBER, 8)
    with monkeypatch.context() as patched:
        patched.setattr(desk.editor.records, "path", clinic / "absent" / "records.sqlite")
        desk.editor.change_care(None, plan)
        desk.settle()
        assert entries(desk) == (plan,) and "Keep this window open" in desk.errors[0]
    desk.editor.refresh()
    desk.settle()
    assert entries(desk) == (plan,) and not desk.editor.writer.unsaved
