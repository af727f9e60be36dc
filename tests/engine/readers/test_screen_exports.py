import numpy as np
import pytest
from numpy.testing import assert_array_equal

from circwave.readers import find_series, read_scan
from tests.engine.readers import exports


def bscan(seed=0):
    pixels = exports.noise(1, 200, 300, seed)[0] // 16
    pixels[70:110] += 150
    return pixels


def screen(seed=0, eye=0, *, fundus_first=True):
    panels = [exports.noise(1, 200, 200, eye)[0] // 4 + 90, bscan(seed)]
    panels[0][20 + 10 * seed] = 240  # the line that marks the B-scan
    picture = np.pad(np.hstack(panels if fundus_first else panels[::-1]), ((0, 40), (0, 0)))
    picture[215:225, 5:120] = 255  # a caption
    return picture


@pytest.mark.parametrize(("fundus_first", "left"), [(True, 200), (False, 0)])
def test_the_bscan_is_cut_out_and_the_cut_is_told(tmp_path, fundus_first, left):
    picture = screen(fundus_first=fundus_first)
    scan = read_scan(exports.pictures(tmp_path, [picture]))
    assert_array_equal(scan.pixels, [bscan()])
    assert_array_equal(scan.uncut[..., 0], picture)
    assert (scan.cut, scan.fundus.pixels.shape) == ((left, 0, 300, 200), (200, 200, 3))
    assert f"x {left}–{left + 299}, y 0–199" in scan.notes[0]


def test_numbered_exports_of_one_eye_are_a_volume(tmp_path):
    scan = read_scan(exports.pictures(tmp_path, [screen(seed) for seed in range(3)]))
    assert_array_equal(scan.pixels, [bscan(seed) for seed in range(3)])


def test_numbered_exports_of_two_eyes_are_not_fused(tmp_path):
    exports.pictures(tmp_path, [screen(0), screen(1), screen(0, eye=1)])
    assert [len(series.load()) for series in find_series(tmp_path)] == [1, 1, 1]


def test_a_white_margin_is_no_fundus(tmp_path):
    picture = np.pad(bscan(), ((0, 0), (200, 0)), constant_values=255)
    assert_array_equal(read_scan(exports.pictures(tmp_path, [picture])).pixels, [picture])
