from dataclasses import replace

import cv2
import numpy as np
import pytest

from circwave.measurement.enface import front_heat, front_view
from circwave.measurement.lengths import length_text, round_length
from circwave.phantom import make_bscan, make_volume
from circwave.preprocessing.geometry import Geometry
from circwave.results import BScanResult, Evidence
from circwave.scan import Spacing


def hot_at(index, share):
    """Evidence in a window over the right half of the B-scan, `share` of the way across it."""
    heat = np.zeros((8, 32), np.uint8)
    heat[3, int(share * 32)] = 200
    geometry = Geometry((300, 256), 128, 256, np.zeros(4, np.float32), 100, 50)
    evidence = Evidence({"dme": heat, "amd": heat * 0}, geometry)
    return BScanResult(index, "dme", probabilities={"amd": 0.1, "dme": 0.9}, evidence=evidence)


@pytest.fixture(scope="module")
def scan():
    return make_volume(bscans=49, shape=(300, 256)).scan


def test_the_projection_shows_the_vessels_where_the_fundus_image_does(scan):
    projected = front_view(replace(scan, fundus=None))
    assert not projected.is_fundus
    fundus = cv2.resize(scan.fundus.pixels[128:640, 128:640], projected.pixels.shape).astype(float)
    vessels = (fundus - cv2.blur(fundus, (41, 41))).ravel()
    upright, flipped = (
        np.corrcoef(vessels, picture.ravel())[0, 1]
        for picture in (projected.pixels, projected.pixels[::-1])
    )
    assert upright > 0.4 > 2 * flipped


@pytest.mark.parametrize("fundus", [True, False])
def test_heat_lies_on_its_bscan_and_column(scan, fundus):
    view = front_view(scan if fundus else replace(scan, fundus=None))
    results = [hot_at(40, 0.5) if index == 40 else None for index in range(49)]
    heat = front_heat(view, results)
    left, top, width, height = heat.box
    rows, columns = np.nonzero(heat.pixels > 150)
    place = (
        left + (columns.mean() + 0.5) / heat.pixels.shape[1] * width,
        top + (rows.mean() + 0.5) / heat.pixels.shape[0] * height,
    )
    first, last = view.lines[40]
    assert place == pytest.approx(first + (last - first) * (0.5 + 16.5 / 64), abs=2)
    assert not front_heat(view, results, "amd").pixels.any()
    assert front_heat(view, [None] * 49) is None


def test_one_bscan_has_no_projection():
    assert front_view(make_bscan().scan) is None


@pytest.mark.parametrize(
    ("spacing", "rows", "columns", "text"),
    [
        (Spacing(4, 10), -75, 40, "500 µm (300 µm deep, 400 µm wide)"),
        (Spacing(4, 10), 75, 0, "300 µm"),
        (Spacing(4, 10, estimated=True), 0, 40, "≈400 µm"),
        (Spacing(4), 75, 40, "300 µm deep, 40 px wide"),
        (Spacing(), 30, 40, "50 px (30 px deep, 40 px wide)"),
    ],
)
def test_a_length_keeps_its_two_scales_apart(spacing, rows, columns, text):
    assert length_text(spacing, rows, columns) == text


def test_a_scale_bar_has_a_round_length():
    assert round_length(64, 3.87) * 3.87 == pytest.approx(200)
    assert round_length(64, None) == 50
