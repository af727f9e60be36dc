import json

import pytest
from PIL import Image

from circwave.measurement import measure
from circwave.phantom import make_volume
from circwave_gui.cli import main

SCALE = ["--axial-um", "3.87", "--lateral-um", "23.4375", "--between-um", "249.02"]


@pytest.fixture(scope="module")
def scan():
    return make_volume(shape=(300, 256), fovea=(400, 250), fundus=False).scan


@pytest.fixture(scope="module")
def folder(scan, tmp_path_factory):
    folder = tmp_path_factory.mktemp("volume")
    for number, pixels in enumerate(scan.pixels):
        Image.fromarray(pixels).save(folder / f"{number}.png")
    return str(folder)


def printed(capsys, *words):
    assert main(["measure", "--json", *words]) == 0
    return json.loads(capsys.readouterr().out)


def test_pictures_without_a_scale_give_nulls_and_a_reason(folder, capsys):
    record = printed(capsys, folder)
    assert list(record["etdrs_um"].values()) == [None] * 9
    assert "spacing" in record["reason"]


def test_with_all_entered_it_prints_the_engines_zones(scan, folder, capsys):
    record = printed(capsys, folder, *SCALE, "--eye", "OD", "--first-bscan", "inferior")
    assert record["etdrs_um"] == pytest.approx(measure(scan).etdrs_um, abs=0.1)
    assert record["fovea_offset_um"] == pytest.approx([400, 250], abs=60)
    assert record["coverage"]["C0"] == 1


def test_it_uses_the_model_that_is_named(folder, capsys):
    assert main(["measure", folder, "--model", "nowhere", "--device", "cpu"]) == 1
    assert "no model file nowhere" in capsys.readouterr().err


def test_the_grid_can_be_centred_on_the_fovea(folder, capsys):
    on_scan, on_fovea = (printed(capsys, folder, *SCALE, "--centre", c) for c in ("scan", "fovea"))
    assert on_fovea["etdrs_um"]["C0"] == on_scan["central_um"] < on_scan["etdrs_um"]["C0"] - 15


def test_text_shows_which_zones_have_no_value_and_a_bad_file_fails_alone(folder, capsys):
    assert main(["measure", folder + "/absent.e2e", folder, *SCALE]) == 1
    output = capsys.readouterr()
    assert "absent.e2e" in output.err
    assert "N1  no value" in output.out
    assert "Eye unknown" in output.out
