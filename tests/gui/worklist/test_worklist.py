import csv
import shutil

import pytest
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from circwave import __version__
from circwave.measurement import Adjustments, Strike
from circwave.pipeline.result import result_of
from circwave.readers import read_scan
from circwave.records import worklist as stored
from circwave.records.store import Records
from circwave.scan import Eye
from tests.engine.scripted import export, pixels, pocket
from tests.gui.desk import Desk, click, type_file_name

MORNING = {
    "A": "normal",
    "B": "amd",
    "C": "ungradable",
    "D": "dme",
    "E": "uncertain",
    "F": "neovascular",
}
BY_URGENCY = ["F", "D", "E", "C", "B", "A"]


@pytest.fixture
def morning(tmp_path):
    for seed, (patient, finding) in enumerate(MORNING.items()):
        export(tmp_path / "morning", patient, finding, seed)
    return tmp_path / "morning"


@pytest.fixture
def desk(qtbot):
    return Desk(qtbot)


def restarted(desk):
    desk.close()
    desk.editor.settle()
    again = Desk(desk.qtbot)
    again.worklist.restore()
    again.settle()
    return again


def test_the_most_worrying_come_first_and_a_bad_file_is_one_row(desk, morning):
    (morning / "cut short.png").write_bytes(b"\x89PNG\r\n\x1a\n")
    desk.add(morning)
    assert desk.ids == ["F", "D", "E", "C", None, "B", "A"]
    assert "cut short.png" in desk.worklist.table.rows[4].error
    assert desk.state.scan.patient.id == "A"
    assert [series.patient.id for series in desk.worklist.selection()] == ["A"]
    assert desk.worklist.wants_analysis and not desk.errors


def test_the_order_follows_the_findings_and_the_rows_name_them(desk, tmp_path):
    order = ["artery_occlusion", "neovascular", "hole_or_traction", "dme", "amd and a cyst"]
    order += ["uncertain", "ungradable", "membrane", "dry vessels", "amd", "normal"]
    for finding in order:
        export(tmp_path, finding, finding)
    desk.add(tmp_path)
    assert desk.ids == order
    rows = dict(zip(order, desk.worklist.table.rows, strict=True))
    assert (rows["dry vessels"].status, rows["membrane"].status) == ("amd", "membrane")
    assert rows["amd and a cyst"].findings_text == "IRF, Drusen/PED"
    desk.worklist.filter.setCurrentText("With fluid")
    assert desk.ids == ["neovascular", "dme", "amd and a cyst"]


def test_fluid_struck_out_no_longer_makes_a_row_urgent(desk, morning):
    desk.add(morning)
    scan, (rows, columns) = read_scan(morning / "F.dcm"), pocket("srf", (64, 96))
    struck = tuple(Strike(index, "srf", rows.start, columns.start) for index in (2, 3))
    desk.editor.adjust(scan, Adjustments(), Adjustments(struck=struck))
    desk.settle()
    assert len(desk.analyser.seen) == 6
    for one in (desk, restarted(desk)):
        assert one.ids == ["D", "E", "C", "F", "B", "A"]
    assert one.worklist.table.rows[3].findings_text == "New vessels, Drusen/PED, SRF struck out"


def test_records_from_before_findings_keep_the_doctors_work(desk, tmp_path):
    scan, records = read_scan(export(tmp_path / "in", "A", "dme")), Records()
    export(tmp_path / "in", "B")
    records.set_verdict(scan, "other")
    moved = '{"version": 1, "corrections": [], "centre": [1, 2], "fovea": null, '
    records.set_adjustments(scan, moved + '"superior_first": null}')
    model = f"{desk.engine.info.fingerprint} {__version__}"
    fields = {"verdict": "amd", "reason": None, "probabilities": None, "neovascular": True}
    stored.save_results(records, [stored.StoredResult("stamp", scan, model, fields)])
    desk.add(tmp_path / "in")
    row = desk.worklist.table.rows[0]
    assert (row.status, row.findings, row.review.verdict) == ("dme", ("irf",), "other")
    assert Adjustments.from_json(records.find(scan).adjustments) == Adjustments(centre=(1, 2))


def test_a_picture_that_fails_in_a_batch_fails_alone(desk, tmp_path):
    for name, finding in {"a": "normal", "b": "dme", "c": "amd", "d": "amd", "e": "dme"}.items():
        picture = pixels(finding, seed=ord(name))[0]
        picture[0, 0] += 99 * (name == "c")  # no finding: the scripted analyser raises
        Image.fromarray(picture).save(tmp_path / f"{name}.png")
    (tmp_path / "e.png").write_bytes((tmp_path / "e.png").read_bytes()[:2000])
    desk.add(tmp_path)
    rows = desk.worklist.table.rows
    assert [(row.name, row.result and row.result["verdict"]) for row in rows] == [
        ("b.png", "dme"),
        ("c.png", None),
        ("e.png", None),
        ("d.png", "amd"),
        ("a.png", "normal"),
    ]
    assert "c.png" in rows[1].error and "e.png" in rows[2].error


def test_a_scan_opened_alone_waits_for_classify_and_a_bad_one_makes_no_row(desk, morning):
    desk.add(morning / "D.dcm")
    assert not desk.analyser.seen and not desk.worklist.wants_analysis
    scan, row = desk.state.scan, desk.worklist.table.rows[0]
    analysis = desk.analyser.analyse(scan)
    desk.state.set_result(scan, result_of(scan, analysis))  # as measuring does
    assert row.result is None
    desk.state.set_analysis(scan, analysis)
    assert desk.worklist.table.rows[0].status == "dme"
    desk.add(morning / "absent.dcm")
    assert desk.ids == ["D"] and "absent.dcm" in desk.errors[0]
    assert restarted(desk).ids == []


def test_next_patient_skips_no_one_while_rows_move(desk, morning):
    desk.worklist.set_foreground_busy(True)
    desk.add(morning)
    assert desk.analyser.seen == []
    desk.worklist.set_foreground_busy(False)
    desk.settle()
    visited = []
    for _ in range(6):
        visited.append(desk.state.scan.patient.id)
        desk.worklist.select_next()
        desk.settle()
    assert visited == ["A", "F", "D", "E", "C", "B"]
    desk.worklist.select_previous()
    desk.settle()
    assert desk.state.scan.patient.id == "C"
    desk.click_row("D")
    desk.worklist.select_next()
    desk.settle()
    assert desk.state.scan.patient.id == "E"


def test_next_patient_starts_at_the_top_when_results_were_known_already(desk, morning):
    desk.add(morning)
    again = restarted(desk)
    again.add(morning)
    again.engine.load("scripted")
    again.settle()
    again.worklist.select_next()
    again.settle()
    assert again.state.scan.patient.id == "F"


def test_search_and_filter_from_the_keyboard(desk, morning):
    export(morning, "G", seed=9, PatientName="Müller^Zoë")
    desk.add(morning)
    search = desk.worklist.search
    desk.worklist.focus_search()
    QTest.keyClicks(search, "ZOE mul")
    assert desk.ids == ["G"]
    QTest.keyClick(search, Qt.Key.Key_Return)
    desk.settle()
    assert desk.state.scan.patient.id == "G" and not search.hasFocus()
    click(desk.panel.buttons["normal"])
    QTest.keyClick(search, Qt.Key.Key_Escape)
    desk.settle()
    for choice, ids in (("AMD", ["F", "B"]), ("Reviewed", ["G"]), ("To review", BY_URGENCY)):
        desk.worklist.filter.setCurrentText(choice)
        assert desk.ids == ids


def test_rows_are_selected_and_taken_off_from_the_keyboard(desk, morning):
    desk.add(morning)
    desk.click_row("D")
    table = desk.worklist.table
    desk.worklist.focus_list()
    QTest.keyClick(table, Qt.Key.Key_Down, Qt.KeyboardModifier.ShiftModifier)
    QTest.keyClick(table, Qt.Key.Key_Delete)
    assert desk.ids == ["F", "C", "B", "A"]
    again = restarted(desk)
    assert again.ids == ["F", "C", "B", "A"]
    again.add(morning)
    assert again.ids == BY_URGENCY
    again.worklist.clear()
    assert restarted(again).ids == []


def test_it_pauses_and_carries_on_after_a_restart_without_repeating_work(desk, morning, qtbot):
    desk.add(morning)
    export(morning, "G", "dme", seed=9)
    desk.analyser.gate.clear()
    desk.worklist.add_paths([morning])
    qtbot.waitUntil(lambda: "G" in desk.analyser.seen)
    click(desk.worklist.pause_button)
    desk.settle()

    again = restarted(desk)
    assert again.ids == ["F", "D", "E", "C", "B", "G", "A"]
    assert again.analyser.seen == [] and again.state.scan is None
    click(again.worklist.pause_button)
    again.settle()
    assert again.analyser.seen == ["G"] and again.ids[:3] == ["F", "D", "G"]


def test_moved_files_keep_their_results_and_changed_ones_lose_them(desk, morning):
    desk.add(morning)
    desk.click_row("D")
    click(desk.panel.buttons["other"])
    desk.worklist.clear()
    moved = shutil.move(morning, morning.with_name("archive"))
    desk.add(moved)
    assert desk.ids == BY_URGENCY and len(desk.analyser.seen) == 6
    assert desk.worklist.table.rows[1].review.verdict == "other"

    export(moved, "D", "normal", seed=20)
    again = restarted(desk)
    assert again.analyser.seen == ["D"]
    row = again.worklist.table.rows[-1]
    assert (row.series.patient.id, row.status, row.review.verdict) == ("D", "normal", None)


def test_another_models_results_are_never_shown(desk, morning):
    desk.add(morning)
    desk.worklist.toggle_pause()
    desk.engine.load("another")
    desk.settle()
    assert [row.result for row in desk.worklist.table.rows] == [None] * 6
    desk.engine.load("scripted")
    desk.settle()
    assert desk.ids == BY_URGENCY


def test_regrouping_replaces_the_rows_and_an_entered_eye_shows(desk, tmp_path):
    for number in (1, 2, 3):
        Image.fromarray(pixels(seed=number)[0]).save(tmp_path / f"{number}.png")
    for grouping, count in (("auto", 1), ("separate", 3), ("volume", 1)):
        desk.add(tmp_path, grouping=grouping)
        assert desk.worklist.row_count == count
    desk.state.show_scan(desk.state.scan.with_entered(eye=Eye.LEFT))
    assert desk.worklist.table.rows[0].eye == "OS"
    assert restarted(desk).ids == []


def test_the_csv_has_both_verdicts_and_text_stays_text(desk, morning, tmp_path):
    export(morning, "G", "neovascular", seed=9, PatientName="+1+1<b>")
    desk.add(morning)
    desk.click_row("G")
    click(desk.panel.buttons["dme"])
    QTest.keyClicks(desk.panel.comment, "@home")
    desk.settle()
    tip = desk.worklist.table.model().index(1, 0).data(Qt.ItemDataRole.ToolTipRole)
    assert "+1+1&lt;b&gt;" in tip
    desk.worklist.export_csv()
    type_file_name(tmp_path / "list")
    desk.settle()
    with (tmp_path / "list.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["patient_id"] for row in rows] == desk.ids
    wanted = {"patient_name": "'+1+1<b>", "verdict": "amd", "neovascular": "yes", "eye": "OD"}
    wanted |= {"p_amd": "0.9000", "doctor_verdict": "dme", "doctor_comment": "'@home"}
    assert rows[1].items() >= wanted.items()


@pytest.mark.parametrize("doctor", ["neovascular", "amd", None])
def test_in_the_csv_agreement_reads_as_agreement(desk, tmp_path, doctor):
    for seed, finding in enumerate(("neovascular", "amd")):
        Records().set_verdict(read_scan(export(tmp_path / "in", finding, finding, seed)), doctor)
    desk.add(tmp_path / "in")
    desk.worklist.export_csv()
    type_file_name(tmp_path / "list")
    desk.settle()
    with (tmp_path / "list.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == 2
    for row in rows:
        said = row["doctor_verdict"], row["doctor_neovascular"]
        assert (said == (row["verdict"], row["neovascular"])) == (row["patient_id"] == doctor)
        assert any(said) == bool(doctor)
