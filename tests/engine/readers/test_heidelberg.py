import struct
from datetime import date

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from circwave.readers import find_series, read_scan
from circwave.scan import Patient, Pattern
from tests.engine.readers import exports
from tests.engine.readers.checks import refusal, spacing_of
from tests.engine.readers.exports import e2e, e2e_patient, e2e_series

PIXELS = exports.noise(4)
BORN = date(1950, 1, 1)


def test_vol_facts(tmp_path):
    scan = read_scan(exports.vol(tmp_path / "a.vol", PIXELS, eye="OS", fundus_scale=0.5))
    assert (scan.eye, scan.acquired, scan.pattern) == ("OS", exports.TAKEN, Pattern.RASTER)
    assert (scan.patient, spacing_of(scan)) == (Patient(None, "P-1", BORN), (3.9, 12, 250))
    assert_allclose(scan.positions[0], [[1500, 7500], [7500, 7500]])
    assert_allclose(scan.fundus.lines[0], [[3, 15], [15, 15]])


def test_a_radial_vol_ignores_the_step_in_its_header(tmp_path):
    scan = read_scan(exports.vol(tmp_path / "a.vol", PIXELS, ends=exports.star(4), pattern=5))
    assert (scan.pattern, scan.spacing.between, len(scan.positions)) == (Pattern.RADIAL, None, 4)


@pytest.mark.parametrize("invalid", [np.finfo(np.float32).max, np.nan, -1])
def test_unscanned_pixels_are_black(tmp_path, invalid):
    path = exports.vol(tmp_path / "a.vol", np.full((1, 2, 2), 200))
    path.write_bytes(path.read_bytes()[:-4] + struct.pack("<f", invalid))
    assert_array_equal(read_scan(path).pixels, [[[200, 200], [200, 0]]])


@pytest.mark.parametrize(
    ("offset", "value", "cause"),
    [
        (16, 5, "B-scan 5 of 5 lies beyond its end"),
        (16, 3, "does not match"),
        (20, 20, "does not match"),
        (16, 2**31, "beyond the limit"),
    ],
)
def test_a_lying_vol_header(tmp_path, offset, value, cause):
    data = bytearray(exports.vol(tmp_path / "a.vol", PIXELS).read_bytes())
    struct.pack_into("<I", data, offset, value)
    (tmp_path / "a.vol").write_bytes(data)
    assert cause in refusal(tmp_path / "a.vol")


@pytest.mark.parametrize("prefix", [b"", b"E2EMultipleVolumeFile".ljust(64, b"\0")])
@pytest.mark.parametrize("born", [0x40D1D600, 19500101])
def test_e2e_has_every_bscan_and_its_facts(tmp_path, prefix, born):
    records = e2e_patient(born=born) + e2e_series(1, PIXELS)[::-1]
    scan = read_scan(e2e(tmp_path / "a.e2e", records, prefix=prefix))
    assert_array_equal(scan.pixels, PIXELS)
    assert scan.patient == Patient("Müller, Zoë", "P-1", BORN, "F")
    assert (scan.eye, scan.acquired, scan.pattern) == ("OD", exports.TAKEN, Pattern.RASTER)
    assert spacing_of(scan) == pytest.approx((3.872, 20 * 290 / 32, 290))
    assert scan.spacing.estimated
    assert_allclose(scan.positions[0], [[-2900, 1450], [2900, 1450]])


def test_each_e2e_series_has_its_own_eye_patient_and_pattern(tmp_path):
    records = [
        *e2e_patient(1),
        *e2e_patient(2, "Öst"),
        *e2e_series(1, PIXELS, eye="R"),
        *e2e_series(2, PIXELS, eye="L", ends=exports.star(4, 0, 10)),
        *e2e_series(1, PIXELS[:1], eye="?", pattern=2, patient=2),
    ]
    found = find_series(e2e(tmp_path / "a.e2e", records))
    assert [(series.patient.name, series.eye, series.pattern) for series in found] == [
        ("Müller, Zoë", "OD", Pattern.RASTER),
        ("Müller, Zoë", "OS", Pattern.RADIAL),
        ("Öst, Zoë", None, Pattern.CIRCLE),
    ]


@pytest.mark.parametrize(("field", "left", "row"), [(30, 10, 40), (60, 20, 35)])
def test_e2e_scan_lines_follow_the_fundus_field(tmp_path, field, left, row):
    scan = read_scan(e2e(tmp_path / "a.e2e", e2e_series(1, PIXELS, field=field)))
    assert_allclose(scan.fundus.lines[0], [[left, row], [60 - left, row]])


def test_an_unknown_fundus_field_draws_no_lines(tmp_path):
    assert read_scan(e2e(tmp_path / "a.e2e", e2e_series(1, PIXELS, field=0))).fundus.lines is None


def test_a_short_bscan_record_fails_only_its_series(tmp_path):
    bad = e2e_series(1, PIXELS)
    bad[-1][-1] = bad[-1][-1][:-100]
    first, second = find_series(e2e(tmp_path / "a.e2e", bad + e2e_series(2, PIXELS, eye="L")))
    assert "shorter than its header claims" in first.error
    assert_array_equal(second.load().pixels, PIXELS)


def test_a_short_patient_record_gives_what_it_has(tmp_path):
    patient = e2e_patient()
    patient[0][-1] = patient[0][-1][:90]
    scan = read_scan(e2e(tmp_path / "a.e2e", patient + e2e_series(1, PIXELS)))
    assert scan.patient == Patient("Müller, Zoë")


@pytest.mark.parametrize("empty", [b"", bytes(20)])
def test_an_empty_slot_is_a_missing_bscan(tmp_path, empty):
    records = e2e_series(1, PIXELS)
    records[-1][-1] = empty
    scan = read_scan(e2e(tmp_path / "a.e2e", records))
    assert (len(scan), scan.missing) == (3, (3,))
    assert "1 B-scan is missing" in scan.notes[0]


def test_a_directory_that_links_to_itself_does_not_hang(tmp_path):
    data = bytearray(e2e(tmp_path / "a.e2e", e2e_series(1, PIXELS)).read_bytes())
    struct.pack_into("<I", data, 88 + 44, 88)
    (tmp_path / "a.e2e").write_bytes(data)
    assert "its directory is damaged" in refusal(tmp_path / "a.e2e")
