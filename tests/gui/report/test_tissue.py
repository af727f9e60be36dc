import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from circwave.measurement import measure
from circwave.phantom import make_bscan
from circwave.scan import Scan
from circwave_gui.report.tissue import tissue_mask


@pytest.fixture(scope="module")
def eye():
    """A B-scan, and the rows of its ILM and Bruch's membrane."""
    scan = make_bscan("dme", shape=(496, 512)).scan
    layers = measure(Scan(scan.pixels)).layers
    return scan.pixels[0], layers.ilm.rows[0], layers.bruch.rows[0]


def retina_of(bscan, ilm, bruch):
    rows = np.arange(len(bscan))[:, None]
    return (rows > ilm) & (rows < bruch)


def test_the_retina_stays_and_the_vitreous_goes(eye):
    bscan, ilm, _ = eye
    shown = tissue_mask(bscan)
    assert shown[retina_of(*eye)].mean() > 0.97
    assert not shown[np.arange(len(bscan))[:, None] < ilm - 6].any()


@pytest.mark.parametrize("size", [14, 24])
@pytest.mark.parametrize("place", ["just above", "on", "just under"])
def test_a_name_is_left_out_wherever_it_is_written(eye, place, size):
    bscan, ilm, bruch = eye
    top = {"just above": ilm.min() - size - 6, "on": ilm[30] + 15, "just under": bruch[30] + 3}
    ink = Image.new("L", bscan.shape[::-1])
    font = ImageFont.load_default(size)
    ImageDraw.Draw(ink).text((10, top[place]), "DOE, Jane 1950-02-01 ID 4711", 255, font)
    shown = tissue_mask(np.maximum(bscan, ink))
    assert not shown[np.asarray(ink) > 0].any()
    if place == "just above":
        assert shown[retina_of(*eye)].mean() > 0.9


@pytest.mark.parametrize("side", [1, -1])
def test_part_of_a_fundus_image_is_left_out(eye, side):
    bscan = eye[0]
    fundus = np.random.default_rng(0).integers(90, 170, (len(bscan), 150), np.uint8)
    shown = tissue_mask(np.ascontiguousarray(np.hstack([fundus, bscan])[:, ::side]))[:, ::side]
    assert not shown[:, :150].any()
    assert shown[:, 150:][retina_of(*eye)].mean() > 0.9


@pytest.mark.parametrize(
    ("name", "private"),
    [("name-in-corner.png", np.s_[:50]), ("cropped-export.jpg", np.s_[:, :320])],
)
def test_real_exports(real_data, name, private):
    picture = np.array(Image.open(real_data / "cases" / "pictures" / name).convert("L"))
    shown = tissue_mask(picture)
    assert not shown[private].any() and shown.any(axis=0).mean() > 0.6
