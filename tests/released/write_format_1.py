"""Wrote the scans, records and settings in this folder. It runs on release 0.1's source only:

cd RELEASE && PYTHONPATH=core:. python PATH/write_format_1.py FOLDER
"""
# ruff: noqa: I001  (the imports are sorted for the release, whose modules have since moved)

import os
import shutil
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from circwave_gui.records.store import Records
from PIL import Image
from PySide6.QtWidgets import QApplication
from tests.gui.records.scripted import ScriptedAnalyser, pixels

from circwave.measurement import Adjustments, Correction, Line
from circwave.phantom import make_volume
from circwave.readers import find_series
from circwave.scan import Eye
from circwave_gui.report.archive import ArchiveDialog
from circwave_gui.window.engine import Engine
from circwave_gui.window.main_window import MainWindow
from circwave_gui.window.opener import remember_paths
from circwave_gui.window.settings import settings
from circwave_gui.worklist import memory
from circwave_gui.worklist.rows import Row, model_key
from circwave_gui.worklist.work import summary
from tests.engine.readers import dicom_exports, exports

EXPORTS = Path("/exports")  # where the records say that the scans are
SMALL = (3, 32, 48)


def write_scans(folder):
    for seed, (name, who, eye, day) in enumerate(
        [
            ("Alpha/march-od", "Alpha", "R", "20210304"),
            ("Alpha/june-od", "Alpha", "R", "20210604"),
            ("Alpha/june-os", "Alpha", "L", "20210604"),
            ("monday/beta", "Beta", "R", "20210604"),
        ]
    ):
        facts = {"PatientName": f"{who}^Synthetic", "PatientID": f"TEST-{who.upper()}"}
        facts |= {"PatientBirthDate": f"1900010{len(who)}", "ManufacturerModelName": "Phantom"}
        data = dicom_exports.tomography(pixels("dme", seed, SMALL), eye=eye, StudyDate=day, **facts)
        dicom_exports.save(folder / f"{name}.dcm", data)
    xml = exports.heyex(folder / "monday/heyex", pixels("normal", 4, SMALL))
    text = xml.read_text("utf-8").replace("Müller", "Gamma").replace("Zoë", "Synthetic")
    xml.write_text(text.replace("P-1", "TEST-GAMMA"), "utf-8")
    exports.tiff(folder / "monday/stack.tif", pixels("amd", 5, SMALL))
    eye = make_volume("dme", bscans=1, seed=4, shape=(248, 256), axial=7.74).scan
    fundus = np.asarray(Image.fromarray(eye.fundus.pixels).convert("L").resize((248, 248)))
    Image.fromarray(np.hstack([fundus[:, :99], eye.pixels[0]])).save(folder / "monday/screen.png")


def write_records(folder):
    records, analyser = Records(), ScriptedAnalyser()
    rows, scans = {}, {}
    for file in sorted(folder.rglob("*")):
        if file.is_file() and (file.parent.name != "heyex" or file.suffix == ".xml"):
            (series,) = find_series(file)
            place = file.relative_to(folder)
            scans[file.stem] = replace(series.load(), source=EXPORTS / place)
            moved = replace(series, source=EXPORTS / place, listed_as=())
            rows[file.stem] = Row.of(moved, EXPORTS / place.parts[0])
    memory.add_folders(records, [EXPORTS / "monday"], "auto")
    memory.add_folders(records, [EXPORTS / "Alpha"], "volume")
    records.set_entered(scans["stack"].with_entered(eye=Eye.LEFT, axial=3.9, lateral=11.5))
    for name, scan in scans.items():
        if name != "screen":
            fields = summary(scan, analyser.analyse(scan))
            found = memory.Finding(rows[name].stamp, scan, model_key(analyser.info), fields)
            memory.save_findings(records, [found])
    memory.dismiss(records, [rows["beta"]], rows.values())
    for name, verdict, comment, marked, central_um in [
        ("march-od", "dme", "Alpha in March", (0, 2), 412.5),
        ("june-od", "neovascular", "Alpha in June\n'); -- ورم", (1,), 318.25),
        ("beta", "normal", "About Beta", (), 251),
        ("export", "other", "", (), 280),
        ("stack", "amd", "No name", (2,), None),
        ("screen", "dme", "A screen export", (0,), None),
    ]:
        records.set_verdict(scans[name], verdict)
        records.edit_comment(scans[name], "", comment)
        records.set_central_um(scans[name], central_um)
        for index in marked:
            records.mark_key_bscan(scans[name], index, True)
    line = Correction(1, Line.ILM, 5, (10.0, 10.5, 11.0))
    corrected = Adjustments((line,), (100.0, 50.0), (110.0, 60.0), True)
    records.set_adjustments(scans["march-od"], corrected.to_json())
    line = Correction(0, Line.BRUCH, 200, (150.0, 151.0, 152.5))
    records.set_adjustments(scans["screen"], Adjustments((line,)).to_json())


def write_settings():
    Engine._build = lambda *_: ScriptedAnalyser()
    window = MainWindow("cpu")
    window.resize(790, 590)
    window.show()
    window.workspace.arrangement.set_hidden("stages", True)
    window.workspace.measuring._toggle_lines()
    window.worklist.queue.set_paused(True)
    remember_paths([EXPORTS / "monday", EXPORTS / "Alpha"])
    pacs = ArchiveDialog(window)
    pacs.host.setText("pacs.invalid")
    pacs.port.setValue(4242)
    pacs.title.setText("ARCHIVE")
    pacs.accept()
    window.close()
    chosen = {"report/format": ".png", "report/paper": "letter", "report/heat_maps": False}
    for key, value in (chosen | {"export/folder": str(EXPORTS / "reports")}).items():
        settings().setValue(key, value)
    settings().sync()


if __name__ == "__main__":
    target = Path(sys.argv[1])
    with tempfile.TemporaryDirectory() as data:
        os.environ.update(CIRCWAVE_DATA_DIR=data, QT_QPA_PLATFORM="offscreen")
        application = QApplication([])
        write_scans(target / "scans")
        write_records(target / "scans")
        shutil.copyfile(Path(data, "records.sqlite"), target / "records-1.sqlite")
        write_settings()
        shutil.copyfile(Path(data, "settings-v1.ini"), target / "settings-1.ini")
