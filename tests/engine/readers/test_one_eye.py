"""Numbered pictures are a volume only if they look like one."""

import shutil

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image

from circwave.readers import find_series, read_scan
from circwave.readers.grouping import NOT_ONE_EYE
from tests.engine.readers import exports, eyes


def lengths(folder, **options):
    return [len(series.header) for series in find_series(folder, **options)]


def other_eye():
    return eyes.volume(5, "normal")


def test_many_patients_are_many_scans(real_data):
    found = list(find_series(real_data / "cases/thirty-patients"))
    assert [series.header.notes for series in found] == [(NOT_ONE_EYE,)] * 30
    assert lengths(real_data / "cases/thirty-patients", grouping="volume") == [30]


@pytest.mark.parametrize("name", ["heyex/amd", "heyex/healthy", "drusen-volume/bscans"])
@pytest.mark.parametrize("numbers", [None, range(1, 50, 4)])
def test_every_fourth_bscan_of_a_real_eye_is_a_volume(real_data, tmp_path, name, numbers):
    pixels = read_scan(real_data / name).pixels[::4]
    scan = read_scan(exports.pictures(tmp_path, pixels, "{}.bmp", numbers))
    assert_array_equal(scan.pixels, pixels)
    assert scan.notes == ()


def test_an_eye_may_move_up_and_down_and_blink(tmp_path):
    pixels = [np.roll(bscan, 9 * (-1) ** place, 0) for place, bscan in enumerate(eyes.volume())]
    pixels[4] = pixels[4] // 20
    assert lengths(exports.pictures(tmp_path, pixels)) == [13]


def test_two_eyes_in_one_run_are_two_scans(tmp_path):
    exports.pictures(tmp_path, [*eyes.volume(), *other_eye()])
    first, second = (read_scan(tmp_path, series) for series in range(2))
    assert_array_equal(first.pixels, eyes.volume())
    assert_array_equal(second.pixels, other_eye())
    assert first.notes == second.notes == (NOT_ONE_EYE,)


def test_two_pictures_of_two_eyes_are_two_scans(tmp_path):
    assert lengths(exports.pictures(tmp_path, [eyes.bscan(), other_eye()[6]])) == [1, 1]


def test_another_eyes_picture_in_the_run_is_taken_out(tmp_path):
    pixels = list(eyes.volume())
    pixels[3] = other_eye()[6][:, ::-1]
    assert lengths(exports.pictures(tmp_path, pixels)) == [12, 1]
    assert read_scan(tmp_path).missing == (3,)


@pytest.mark.parametrize("grouping", ["auto", "volume"])
@pytest.mark.parametrize("name", ["report.png", "fundus.jpg", "1 - Copy.png", "0.png", "2021.png"])
def test_a_stray_picture_does_not_break_up_a_volume(tmp_path, name, grouping):
    exports.pictures(tmp_path, eyes.volume())
    if "Copy" in name or name == "2021.png":
        shutil.copy(tmp_path / "1.png", tmp_path / name)
    else:
        Image.fromarray(eyes.fundus()).save(tmp_path / name)
    volume, stray = find_series(tmp_path, grouping=grouping)
    assert_array_equal(volume.load().pixels, eyes.volume())
    assert (stray.source.name, volume.header.notes) == (name, ())


def test_two_series_in_one_folder_hide_neither(tmp_path):
    exports.pictures(tmp_path, eyes.volume()[:4], "OD_{}.png")
    exports.pictures(tmp_path, other_eye()[:3], "OS_{}.png")
    assert lengths(tmp_path) == [1] * 7
