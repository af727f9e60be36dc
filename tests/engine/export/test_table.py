import csv
import json

import numpy as np
import pytest

from circwave.export.fields import eye_fields
from circwave.export.heat import colour_table, overlay
from circwave.export.table import write_csv
from circwave.pipeline.result import result_of
from circwave.scan import Scan
from tests.engine.scripted import ScriptedAnalyser, pixels


def written(path, lines):
    write_csv(path, lines)
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("name", ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", " \r=1", "＝1"])
def test_a_formula_stays_text(tmp_path, name):
    (row,) = written(tmp_path / "a.csv", [{"patient": {"name": name}}])
    assert row["patient_name"] == f"'{name}"


def test_failures_and_any_classes_share_one_table(tmp_path):
    scan = Scan(pixels("dme"))
    analysis = ScriptedAnalyser(classes=("dme", "non-diabetic")).analyse(scan)
    graded = json.loads(json.dumps(eye_fields(result_of(scan, analysis))))
    graded |= {"shape": [5, 64, 96], "patient": {"name": '王, "小"\n明'}}
    failed, good = written(tmp_path / "a.csv", [{"source": "x\udcff", "error": "Empty."}, graded])
    assert (failed["error"], failed["verdict"], failed["p_dme"]) == ("Empty.", "", "")
    assert (good["p_non-diabetic"], good["bscans"]) == ("0.0500", "5")
    assert good["patient_name"] == '王, "小"\n明'


def test_no_evidence_leaves_the_scan_as_it_is_and_more_is_lighter():
    bscan = pixels()[0]
    assert (overlay(bscan, np.zeros_like(bscan)) == bscan[..., None]).all()
    lightness = colour_table()[::8, :3] @ [0.3, 0.59, 0.11]
    assert (np.diff(lightness) > 0).all()
