from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMessageBox

from circwave.readers import read_scan
from circwave.records.review import Review
from circwave.records.store import Records
from circwave.scan import Eye, Scan
from circwave_gui.shell.removal import RemovalDialog
from tests.engine.scripted import export, pixels
from tests.gui.desk import Desk, click, on_top, reply


def test_what_is_clicked_and_typed_is_saved_even_if_the_window_closes_at_once(qtbot, tmp_path):
    desk, path = Desk(qtbot), export(tmp_path, "A")
    assert not desk.panel.isEnabled()
    desk.add(path)
    click(desk.panel.buttons["neovascular"])
    click(desk.panel.key_button)
    QTest.keyClicks(desk.panel.comment, "<b>fluid</b> =1+1")
    desk.close()
    desk.editor.settle()
    assert Records().review(read_scan(path)) == Review("neovascular", "<b>fluid</b> =1+1", (2,))

    later = Desk(qtbot)
    later.add(path)
    assert later.panel.comment.toPlainText() == "<b>fluid</b> =1+1"
    assert [v for v, button in later.panel.buttons.items() if button.isChecked()] == ["neovascular"]
    click(later.panel.buttons["neovascular"])
    later.settle()
    assert Records().review(read_scan(path)).verdict is None


def test_nothing_typed_for_one_patient_reaches_the_next(qtbot, tmp_path):
    desk = Desk(qtbot)
    first, second = (read_scan(export(tmp_path, name)) for name in "AB")
    desk.state.show_scan(first)
    desk.panel.edit_comment()
    QTest.keyClicks(desk.panel.comment, "first")
    desk.panel.comment.selectAll()
    QTest.keyClick(desk.panel.comment, Qt.Key.Key_Delete)
    desk.panel.choose("dme")
    desk.state.show_scan(second)
    assert not desk.panel.comment.hasFocus()
    QTest.keyClick(desk.panel.comment, Qt.Key.Key_Z, Qt.KeyboardModifier.ControlModifier)
    desk.settle()
    assert desk.editor.review == Records().review(second) == Review()
    assert Records().review(first) == Review("dme")


def test_two_windows_on_one_scan_keep_each_others_work(qtbot, tmp_path):
    one, two, path = Desk(qtbot), Desk(qtbot), export(tmp_path, "A")
    one.add(path)
    two.add(path)
    click(one.panel.buttons["dme"])
    QTest.keyClicks(one.panel.comment, "cysts")
    one.settle()
    QTest.keyClicks(two.panel.comment, "recall")
    two.settle()
    assert two.editor.review == Review("dme", "recall\ncysts")
    QTest.keyClicks(two.panel.comment, " soon")
    two.settle()
    one.activateWindow()
    qtbot.waitUntil(lambda: one.panel.comment.toPlainText() == "recall soon\ncysts")


def test_an_eye_entered_by_hand_is_kept(qtbot):
    desk, scan = Desk(qtbot), Scan(pixels())
    desk.state.show_scan(scan)
    desk.editor.enter(scan.with_entered(eye=Eye.LEFT))
    assert desk.editor.restore(scan).eye == "OS"


def test_with_damaged_records_scans_open_and_no_verdict_looks_saved(qtbot, tmp_path):
    Records().path.write_bytes(b"junk" * 99)
    desk = Desk(qtbot)
    desk.add(export(tmp_path, "A"))
    click(desk.panel.buttons["dme"])
    desk.settle()
    assert desk.state.scan.patient.id == "A"
    assert any("cannot be written" in error for error in desk.errors)
    assert not desk.panel.buttons["dme"].isChecked()


def test_removing_a_patient_asks_first_and_they_stay_gone(qtbot, tmp_path):
    export(tmp_path, "A", PatientName="Lovelace^Ada")
    export(tmp_path, "B")
    desk = Desk(qtbot)
    desk.add(tmp_path)
    desk.click_row("A")
    click(desk.panel.buttons["dme"])
    dialog = RemovalDialog(desk.editor, desk)
    dialog.open()
    desk.settle()
    for answer, left in ((QMessageBox.Cancel, ["A", "B"]), (QMessageBox.Yes, ["B"])):
        click(dialog.remove_button)
        assert "Lovelace, Ada" in on_top(QMessageBox).text()
        reply(answer)
        desk.settle()
        assert sorted(saved.patient.id for saved in Records().everything()) == left
    assert desk.state.scan is None and desk.ids == ["B"]

    later = Desk(qtbot)
    later.worklist.restore()
    later.settle()
    assert later.ids == ["B"]
    assert b"Lovelace" not in Records().path.read_bytes()
