import string

import pytest
from PySide6.QtWidgets import QApplication, QMessageBox

from circwave.errors import CircWaveError
from circwave.records import store
from circwave.records.review import Review
from circwave.records.store import Records
from circwave.scan import Eye
from circwave_gui.base.jobs import Worker
from circwave_gui.session.engine import Engine

SCALE = {"axial": 3.87, "lateral": 11.7, "between": 250}


@pytest.fixture(autouse=True)
def no_model(monkeypatch):
    monkeypatch.setattr(Engine, "start", lambda _: None)


@pytest.fixture
def disk(monkeypatch):
    """While `disk["full"]`, the records can be read but not written."""
    state, transaction = {"full": False}, store.transaction

    def refusing(path, *, write=False):
        if write and state["full"]:
            raise CircWaveError("Your records cannot be written: database or disk is full.")
        return transaction(path, write=write)

    monkeypatch.setattr(store, "transaction", refusing)
    return state


def record(user):
    user.until(lambda: user.space.measuring.measurer.measurement)
    user.until(lambda: not any(worker.busy for worker in user.window.findChildren(Worker)))
    saved = Records().find(user.state.scan)
    return (saved.review, saved.adjustments, saved.entered) if saved else (Review(), None, {})


def enter(user, **values):
    user.window.editor.enter(user.window.opener.as_read.with_entered(**values))


def test_no_stray_typing_changes_a_record(browsing):
    enter(browsing, **SCALE)
    browsing.press("Ctrl+4")
    before = record(browsing)
    assert before[0].verdict == "dme"
    browsing.type("CST 521")
    assert "Press / to type" in browsing.window.statusBar().currentMessage()
    # V, X and ? open views, and / the comment.
    for letter in sorted(set(string.printable) - set("vVxX?/\t\n\r\v\f")):
        browsing.type(letter)
        assert QApplication.activeModalWidget() is None
        assert browsing.window.editor.next_step().name == "the verdict"
    assert record(browsing) == before
    assert not browsing.space.measuring.lines.editing


def test_undo_takes_back_every_kind_of_change_and_redo_makes_it_again(browsing):
    measurer = browsing.space.measuring.measurer

    def comment():
        browsing.press("/")
        browsing.type("CST 521")

    records = [record(browsing)]
    for change in (
        lambda: browsing.press("Ctrl+1"),
        lambda: enter(browsing, eye=Eye.LEFT, **SCALE),
        lambda: browsing.press("Ctrl+K"),
        lambda: measurer.adjust(centre=(300.0, 200.0)),
        measurer.accept_lines,
        lambda: enter(browsing, **SCALE | {"lateral": 10}),
        lambda: browsing.press("Ctrl+3"),
        comment,
    ):
        change()
        records.append(record(browsing))
        assert records[-1] != records[-2]
    assert '"centre": [300.0, 200.0]' in records[5][1] and '"centre": null' in records[6][1]

    for keys, expected in (("Ctrl+Z", records[-2::-1]), ("Ctrl+Shift+Z", records[1:])):
        for review, adjustments, entered in expected:
            browsing.press(keys)
            assert record(browsing) == (review, adjustments, entered)
            shown = measurer.measurement.adjustments
            assert (shown.to_json() if shown else None) == adjustments
            assert browsing.space.review.comment.toPlainText() == review.comment
            assert browsing.state.scan.eye == entered.get("eye")


def test_undo_never_reaches_a_patient_who_is_not_on_screen(browsing, folders):
    first, (undo, redo) = browsing.state.scan, browsing.space.undo_buttons
    browsing.press("Ctrl+4")
    browsing.open(folders["normal"])
    browsing.press("Ctrl+Z")
    assert record(browsing)[0] == Review() and not undo.isEnabled()
    assert Records().review(first).verdict == "dme"
    browsing.open(folders["dme"])
    browsing.click(undo)
    assert record(browsing)[0] == Review() and redo.isEnabled()


def test_a_comment_that_was_typed_over_comes_back(browsing):
    browsing.press("/")
    browsing.type("cysts")
    browsing.press("Ctrl+A", "X", "Ctrl+Z")
    assert record(browsing)[0].comment == "cysts"


@pytest.mark.parametrize("then", ["activate", "type on", "next scan", "close"])
def test_work_done_on_a_full_disk_is_saved_once_and_whole(browsing, folders, disk, then):
    scan, editor = browsing.state.scan, browsing.window.editor
    browsing.press("/")
    browsing.type("cysts")
    record(browsing)
    disk["full"] = True
    browsing.type(", recall")
    browsing.space.measuring.measurer.accept_lines()
    browsing.press("Ctrl+4")
    editor.refresh()
    assert record(browsing) == (Review(comment="cysts"), None, {})
    assert "disk is full" in browsing.window.error.label.text()
    assert editor.review == editor.find(scan).review == Review(comment="cysts, recall")
    if then == "next scan":
        for name, comment in (("normal", ""), ("dme", "cysts, recall")):
            browsing.open(folders[name])
            record(browsing)
            assert browsing.space.review.comment.toPlainText() == comment
        assert browsing.space.measuring.measurer.measurement.adjustments
    disk["full"] = False
    {
        "activate": editor.refresh,
        "type on": lambda: browsing.type("!"),
        "next scan": lambda: browsing.open(folders["normal"]),
        "close": browsing.window.close,
    }[then]()
    editor.settle()
    saved = Records().find(scan)
    assert saved.review.comment == "cysts, recall" + "!" * (then == "type on")
    assert saved.adjustments


def test_closing_asks_before_it_loses_a_comment(browsing, disk):
    disk["full"] = True
    browsing.press("/")
    browsing.type("<b>recall")
    for answer in (QMessageBox.Cancel, QMessageBox.Yes):
        assert not browsing.window.close()
        question = browsing.dialog(QMessageBox)
        assert "<b>recall" in question.text()
        browsing.click(question.button(answer))
    browsing.until(browsing.window.isHidden)


def test_an_unsaved_comment_does_not_bring_a_removed_patient_back(browsing, disk):
    browsing.press("Ctrl+4")
    record(browsing)
    disk["full"] = True
    browsing.window.editor.set_comment("recall")
    record(browsing)
    disk["full"] = False
    browsing.window.editor.remove_patients(Records().everything())
    browsing.window.close()
    assert Records().everything() == []
