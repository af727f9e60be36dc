from dataclasses import replace
from datetime import date

import pytest
from PySide6.QtCore import QPoint, Qt

from circwave.errors import CircWaveError
from circwave.phantom import make_volume
from circwave.readers import read_scan
from circwave.records.saved import SavedScan
from circwave.scan import Eye, Patient
from circwave_gui.viewer.comparison.dialog import Comparison

PATIENT = Patient("Test, <b>Phantom</b>", "7")


@pytest.fixture
def clinic(desk, tmp_path, monkeypatch):
    """Enters a phantom in the records as a scan of the patient, loadable from memory."""
    by_source = {}
    monkeypatch.setattr(SavedScan, "load", lambda saved: by_source[saved.source])

    def visit(month, condition="dme", scanner="A", **options):
        phantom = make_volume(condition, shape=(420, 256), fundus=False, **options)
        source = tmp_path / str(len(by_source))
        by_source[source] = scan = replace(
            phantom.scan,
            source=source,
            patient=PATIENT,
            acquired=date(2026, month, 1),
            scanner=scanner,
        )
        desk.editor.records.remember([scan])
        return scan

    return visit


def compare(desk, scan):
    desk.open(scan)
    desk.command("V")
    return desk.findChild(Comparison)


def changes(desk, dialog):
    desk.wait(lambda: dialog.changes.changes)
    return {each.after.name: each.change for each in dialog.changes.changes}


def test_the_last_visit_opens_by_itself_with_change_and_trend(desk, clinic, qtbot):
    clinic(1, severity=1.2, scanner="B")
    clinic(3, fovea=(0, 500))
    clinic(5, "normal", eye=Eye.LEFT)
    dialog = compare(desk, clinic(5, severity=0.5))
    assert changes(desk, dialog)["C0"] == pytest.approx(-131, abs=10)
    assert dialog.chooser.currentText().startswith("Last visit: 2026-03-01")
    assert not dialog.mismatches.isVisible()
    assert dialog.other.x() < dialog.this.x()
    desk.wait(lambda: len(dialog.trend.visits) == 3)
    assert [(v.day.month, v.same_scanner) for v in dialog.trend.visits] == [
        (1, False),
        (3, True),
        (5, True),
    ]
    dialog.grab()

    assert (desk.state.index, dialog.other.state.index) == (12, 10)
    qtbot.keyClick(dialog, Qt.Key.Key_Up)
    assert (desk.state.index, dialog.other.state.index) == (13, 11)
    dialog.other.state.go_to(3)
    assert desk.state.index == 5

    qtbot.keyClick(dialog.chooser, Qt.Key.Key_Down)
    assert dialog.chooser.currentText().startswith("Fellow eye")
    assert not dialog.changes.changes
    assert changes(desk, dialog)["C0"] > 100
    assert dialog.mismatches.isVisible()
    assert dialog.mismatches.text() == "Different eyes"


def test_another_models_figure_is_measured_again_or_else_kept_off_the_line(
    desk, clinic, monkeypatch
):
    moved, present = clinic(1), clinic(3)
    for scan in (moved, present):
        desk.editor.records.set_central_um(scan, 111, "another model")

    def load(saved):
        if saved.source == moved.source:
            raise CircWaveError("It has moved.")
        return present

    monkeypatch.setattr(SavedScan, "load", load)
    dialog = compare(desk, clinic(5))
    desk.wait(lambda: len(dialog.trend.visits) == 3)
    assert [(visit.central_um == 111, visit.caveat) for visit in dialog.trend.visits] == [
        (True, "another method"),
        (False, ""),
        (False, ""),
    ]
    assert "2026-01-01: 111 µm (another method)" in dialog.trend.toolTip()
    assert len(desk.editor.records.find(present).figures) == 2
    dialog.grab()


def test_change_runs_forward_in_time_when_the_older_scan_is_the_open_one(desk, clinic):
    clinic(6, severity=0.5)
    dialog = compare(desk, clinic(2))
    assert changes(desk, dialog)["C0"] < -100
    desk.wait(lambda: dialog.this.x() < dialog.other.x())


def test_a_fovea_that_was_not_found_is_placed_by_dragging(desk, clinic):
    clinic(1, "normal", fovea=(2600, 0))
    dialog = compare(desk, clinic(2, "normal"))
    desk.wait(lambda: dialog.other.measurer.measurement)
    assert not dialog.changes.changes
    assert "not found" in dialog.other.map_note.text()
    view = dialog.other.map
    start, end = (view.frame().to_page(place).toPoint() for place in ((0, 0), (2600, 0)))
    desk.drag(view, start, start + QPoint(9, 0), end)
    found = changes(desk, dialog)
    assert (found["C0"], found["N2"]) == (0, None)


def test_any_file_can_be_compared_and_another_patient_is_marked(desk, real_data, tmp_path):
    dialog = compare(desk, read_scan(real_data / "heyex" / "amd"))
    dialog.open_path(real_data / "heyex" / "healthy")
    assert changes(desk, dialog)["C0"] > 30
    assert dialog.mismatches.text() == "Different patients · Different eyes"
    dialog.open_path(tmp_path / "absent.e2e")
    desk.wait(dialog.problem.isVisible)
    assert "absent.e2e" in dialog.problem.label.text()
    assert dialog.changes.changes


def test_it_closes_when_another_scan_is_opened(desk, clinic, qtbot):
    earlier = clinic(1)
    dialog = compare(desk, clinic(2))
    with qtbot.waitSignal(dialog.destroyed):
        desk.state.show_scan(earlier)
    desk.wait(lambda: desk.measurer.measurement)
    desk.state.step(1)
    desk.state.set_display(overlays=False)
    assert desk.findChild(Comparison) is None


def test_the_other_scans_lines_are_edited_only_with_the_tool_and_can_be_undone(desk, clinic, qtbot):
    earlier = clinic(3)
    dialog = compare(desk, clinic(5, severity=0.5))
    changes(desk, dialog)
    dialog.grab()
    other, control = dialog.other, Qt.KeyboardModifier.ControlModifier

    def saved_after_a_drag():
        row = other.measurer.measurement.layers.ilm.rows[other.state.index, 60] + 0.5
        desk.drag_on_picture(other.view, (60, row), (60, row + 10), (60, row + 20))
        return desk.editor.find(earlier).adjustments

    assert saved_after_a_drag() is None
    qtbot.keyClick(dialog, Qt.Key.Key_D, control)
    assert saved_after_a_drag()
    qtbot.keyClick(dialog, Qt.Key.Key_Z, control)
    assert desk.editor.find(earlier).adjustments is None
    assert not other.measurer.measurement.adjustments
