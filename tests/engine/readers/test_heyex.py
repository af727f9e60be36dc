import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from circwave.readers import find_series, read_scan
from circwave.scan import Patient, Pattern
from tests.engine.readers import exports
from tests.engine.readers.checks import refusal, spacing_of

PIXELS = exports.noise()


def rewrite(path, old, new):
    text = path.read_text("utf-8")
    assert old in text
    path.write_text(text.replace(old, new, 1), "utf-8")


def test_the_file_and_its_folder_give_one_scan_with_its_facts(tmp_path):
    path = exports.heyex(tmp_path, PIXELS, eye="L")
    for given in (path, tmp_path):
        (series,) = find_series(given)
        scan = series.load()
        assert_array_equal(scan.pixels, PIXELS)
        assert (scan.eye, scan.acquired, scan.pattern) == ("OS", exports.TAKEN, Pattern.RASTER)
        assert scan.patient == Patient("Müller, Zoë", "P-1", sex="F")
        assert spacing_of(scan) == (3.9, 11.7, 250)
        assert_allclose(scan.positions[2], [[1500, 7000], [7500, 7000]])


@pytest.mark.parametrize("scale", [0.1, 0.2])
def test_scan_lines_follow_the_fundus_field(tmp_path, scale):
    scan = read_scan(exports.heyex(tmp_path, PIXELS, fundus_scale=scale))
    assert_allclose(scan.fundus.lines[0] * scale, [[1.5, 7.5], [7.5, 7.5]])


@pytest.mark.parametrize(
    ("declared", "encoding", "newline"),
    [
        (None, "utf-8-sig", "\r\n"),
        (None, "utf-16", "\n"),
        (None, "cp1252", "\r\n"),
        ("UTF-8", "utf-16", "\r\n"),
        ("UTF-8", "cp1252", "\r\n"),
        ("ISO-8859-1", "latin-1", "\n"),
        ("GB18030", "gb18030", "\n"),
    ],
)
def test_encodings_and_line_ends(tmp_path, declared, encoding, newline):
    path = exports.heyex(tmp_path, PIXELS)
    declaration = f'<?xml version="1.0" encoding="{declared}"?>\n' if declared else ""
    path.write_text(declaration + path.read_text("utf-8"), encoding, newline=newline)
    assert read_scan(tmp_path).patient.name == "Müller, Zoë"


def test_a_name_with_separate_accents_is_the_same_name(tmp_path):
    rewrite(exports.heyex(tmp_path, PIXELS), "ü", "u\u0308")
    assert read_scan(tmp_path).patient.name == "Müller, Zoë"


def test_each_series_has_its_own_eye_and_a_bad_one_hides_none(tmp_path):
    parts = [
        exports.heyex_series(tmp_path, PIXELS, eye=eye, first=10 * place)
        for place, eye in enumerate("RLL")
    ]
    (tmp_path / "all.xml").write_text(exports.heyex_text(*parts), "utf-8")
    (tmp_path / "ABCDEEF4.tif").unlink()
    right, bad, left = find_series(tmp_path)
    assert (right.load().eye, left.load().eye, left.index) == ("OD", "OS", 2)
    assert "the B-scan ABCDEEF4.tif is missing" in bad.error


@pytest.mark.parametrize(
    ("ends", "pattern"),
    [
        (exports.star(3), Pattern.RADIAL),
        ([(1, y, 7, y) for y in (2, 2.2, 4)], Pattern.RASTER),
    ],
)
def test_radial_and_uneven_scans_keep_their_positions_but_have_no_step(tmp_path, ends, pattern):
    scan = read_scan(exports.heyex(tmp_path, PIXELS, ends=ends))
    assert (scan.pattern, scan.spacing.between) == (pattern, None)
    assert_allclose(scan.positions, np.reshape(ends, (3, 2, 2)) * 1000)


def test_a_circle_scan_has_no_end_points(tmp_path):
    scan = read_scan(exports.heyex(tmp_path, PIXELS[:1], kind="Circle"))
    assert (scan.pattern, scan.positions) == (Pattern.CIRCLE, None)


def test_a_missing_fundus_image_costs_only_itself(tmp_path):
    exports.heyex(tmp_path, PIXELS)
    (tmp_path / "ABCDEF00.tif").unlink()
    scan = read_scan(tmp_path)
    assert (len(scan), scan.fundus) == (3, None)
    assert "ABCDEF00.tif is missing" in scan.notes[0]


def test_an_address_is_never_followed_out_of_the_folder(tmp_path):
    path = exports.heyex(tmp_path / "export", PIXELS)
    (path.parent / "ABCDEEFF.tif").rename(tmp_path / "outside.tif")
    rewrite(path, "file:///C:\\Export\\ABCDEEFF.tif", "../outside.tif")
    assert "outside.tif is missing" in refusal(path)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("<Laterality>R", "<Laterality>L", "both the right and the left eye"),
        ("<NumImages>4", "<NumImages>9", "only 4 of the series' 9 images"),
        ("</HEDX>", "", "cut short"),
        ("<HEDX>", '<!DOCTYPE a [<!ENTITY b "c">]><HEDX>', "entities"),
        ("<Y>7.0", "<Y>seven", "not a number"),
    ],
)
def test_a_bad_export_is_one_error_and_no_loose_pictures(tmp_path, old, new, cause):
    rewrite(exports.heyex(tmp_path, PIXELS), old, new)
    (series,) = find_series(tmp_path)
    assert "export.xml" in series.error
    assert cause in series.error


def test_resized_pictures_do_not_inherit_the_scale(tmp_path):
    exports.heyex(tmp_path, PIXELS)
    exports.tiff(tmp_path / "ABCDEEFF.tif", exports.noise(1, 12, 16))
    assert "size that the XML file states" in refusal(tmp_path)


def test_the_databases_own_number_is_not_taken_for_the_patients_id(tmp_path):
    path = exports.heyex(tmp_path, PIXELS)
    rewrite(path, "<PatientID>P-1</PatientID>", "")
    assert read_scan(path).patient == Patient("Müller, Zoë", None, sex="F")
