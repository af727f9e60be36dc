from datetime import date

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from circwave.readers import find_series, read_scan
from circwave.scan import Patient, Pattern
from tests.engine.readers import exports
from tests.engine.readers.checks import refusal, spacing_of

PIXELS = exports.noise(3)
RAW = PIXELS.astype(np.uint16) * 140 + 13000


@pytest.mark.parametrize("pixels", [PIXELS, RAW], ids=["fda", "fds"])
@pytest.mark.parametrize(("code", "eye"), [(0, "OD"), (1, "OS"), (7, None)])
def test_topcon_facts_whatever_the_name(tmp_path, pixels, code, eye):
    repeated = [("@CONTOUR_INFO", b"1"), ("@CONTOUR_INFO", b"2")]
    scan = read_scan(exports.topcon(tmp_path / "a.fds", pixels, eye=code, extra=repeated))
    assert (scan.eye, scan.acquired, spacing_of(scan)) == (eye, exports.TAKEN, (2.6, 12, 50))
    assert scan.patient == Patient("Müller, Zoë", "P-1", date(1950, 1, 1), "F")
    assert_array_equal(scan.fundus.pixels[0, 0], (200, 0, 0))


def test_a_topcon_rasters_direction_is_not_guessed(tmp_path):
    scan = read_scan(exports.topcon(tmp_path / "a.fda", PIXELS))
    assert scan.positions is scan.fundus.lines is None


def test_a_vertical_topcon_raster_cannot_be_mapped_as_a_horizontal_one(tmp_path):
    assert read_scan(exports.topcon(tmp_path / "a.fda", PIXELS, mode=6)).spacing.between is None


def test_a_topcon_radial_scan_is_no_raster(tmp_path):
    scan = read_scan(exports.topcon(tmp_path / "a.fda", PIXELS, mode=3))
    assert scan.pattern == Pattern.RADIAL
    assert scan.positions is scan.spacing.between is scan.fundus.lines is None


def test_raw_topcon_values_span_the_grey_scale_above_the_noise_floor(tmp_path):
    dark = np.where(PIXELS < 128, 0, PIXELS)
    scan = read_scan(exports.topcon(tmp_path / "a.fds", dark.astype(np.uint16) * 140 + 13000))
    assert_array_equal(scan.pixels, dark)


@pytest.mark.parametrize("pixels", [PIXELS, RAW], ids=["fda", "fds"])
@pytest.mark.parametrize(
    ("claimed", "cause"), [(4, "holds 3"), (2, "holds more"), (10**6, "beyond the limit")]
)
def test_a_lying_topcon_header(tmp_path, pixels, claimed, cause):
    assert cause in refusal(exports.topcon(tmp_path / "a.fda", pixels, claimed=claimed))


def cube(path, size, start=b""):
    with path.open("wb") as file:
        file.write(start)
        file.truncate(size)
    return path


def test_a_zeiss_cube_is_turned_upright_and_nothing_is_guessed(tmp_path):
    scan = read_scan(cube(tmp_path / "GOOD_cube.img", 200 * 1024 * 200, b"\x09"))
    assert (scan.pixels.shape, scan.pixels[0, -1, -1]) == ((200, 1024, 200), 9)
    assert (scan.eye, spacing_of(scan)) == (None, (None, None, None))


def test_the_name_of_a_zeiss_export_gives_id_eye_and_date(tmp_path):
    name = "P0123_Macular Cube 512x128_3-4-2021_9-10-11_OS_sn4567_{}.img"
    cube(tmp_path / name.format("cube_z"), 128 * 1024 * 512)
    cube(tmp_path / name.format("hidef"), 2 * 1024 * 1024)
    (series,) = find_series(tmp_path)
    assert (series.shape, series.eye) == ((128, 1024, 512), "OS")
    assert (series.patient.id, series.acquired) == ("P0123", exports.TAKEN)


def test_a_zeiss_cube_cut_short_is_no_shorter_volume(tmp_path):
    assert "cut short" in refusal(cube(tmp_path / "a.img", 127 * 1024 * 512))


@pytest.mark.parametrize(
    ("protocol", "site"), [("Macular Cube", None), ("Optic Disc Cube", "optic disc")]
)
def test_a_zeiss_name_tells_the_disc_from_the_macula(tmp_path, protocol, site):
    name = f"ONH_{protocol} 200x200_3-4-2021_9-10-11_OS_sn4567_cube_z.img"
    (series,) = find_series(cube(tmp_path / name, 200 * 1024 * 200))
    assert series.header.other_site == site
