import os
import shutil
import subprocess
import sys
import time

import pytest
from PySide6.QtWidgets import QApplication, QMessageBox

from circwave_gui.report.dialog import ReportDialog
from circwave_gui.research.train_dialog import TrainDialog


def save_report(user, path):
    user.click(user.space.export)
    user.click(user.dialog(ReportDialog).save_button)
    user.name_file(path)


def test_open_classify_see_why_and_export(user, real_data, tmp_path):
    assert QApplication.platformName() == os.environ["QT_QPA_PLATFORM"]
    user.click(user.space.welcome.open_folder)
    user.name_file(real_data / "drusen-volume" / "bscans")
    user.until(lambda: user.state.scan)
    user.return_to_window()
    user.classify()
    assert user.space.verdict.headline.text() == "Consistent with AMD"

    user.click(user.space.verdict.telling[0])
    user.wait_for_bands()
    explainer, heat = user.space.explainer, user.space.heat.view
    assert all(pane.isVisible() for pane in (explainer.stages, explainer.bands, heat))
    assert len(explainer.stages.pictures) >= 4
    assert len(explainer.bands.pictures) == 19
    assert heat.heat.image[..., 3].max() > 128

    save_report(user, tmp_path / "report.pdf")
    user.until((tmp_path / "report.pdf").exists)
    text = subprocess.check_output(["pdftotext", tmp_path / "report.pdf", "-"], encoding="utf-8")
    assert "Consistent with AMD" in text


@pytest.mark.skipif(not shutil.which("xvfb-run"), reason="needs Xvfb")
def test_the_same_in_a_real_window(real_data):
    job = f"{__file__}::{test_open_classify_see_why_and_export.__name__}"
    done = subprocess.run(
        ["xvfb-run", "-a", "-s", "-screen 0 1366x768x24", sys.executable, "-m", "pytest", job],
        env=os.environ | {"QT_QPA_PLATFORM": "xcb"},
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert "1 passed" in done.stdout, done.stdout + done.stderr
    assert done.returncode == 0


def test_closing_straight_after_save_still_writes_the_report(browsing, tmp_path):
    save_report(browsing, tmp_path / "report.pdf")
    assert browsing.window.reports.busy
    browsing.window.close()
    browsing.until(browsing.window.isHidden)
    assert (tmp_path / "report.pdf").read_bytes().startswith(b"%PDF")


def test_closing_asks_before_it_abandons_a_training(user, monkeypatch):
    def endless(order, engine, editor, job):
        while not job.cancelled():
            time.sleep(0.01)

    monkeypatch.setattr("circwave_gui.research.train_dialog._work", endless)
    window = user.window
    dialog = TrainDialog(window.state, window.engine, window.editor, window)
    dialog.path.setText("scans")
    dialog.train.click()
    for answer, goes_on in ((QMessageBox.Cancel, True), (QMessageBox.Yes, False)):
        assert not window.close()
        user.click(user.dialog(QMessageBox).button(answer))
        assert dialog.cancel.isEnabled() == goes_on
    user.until(window.isHidden)
