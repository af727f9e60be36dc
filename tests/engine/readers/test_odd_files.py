"""Sound files with something unusual about them, and what their headers really say."""

import struct
from math import prod

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from pydicom import uid

from circwave.readers import facts, find_series, read_scan
from circwave.readers.e2e import STALE
from circwave.scan import Patient, Pattern
from tests.engine.readers import dicom_exports as dicom
from tests.engine.readers import exports
from tests.engine.readers.checks import refusal, spacing_of, traced
from tests.engine.readers.dicom_exports import item
from tests.engine.readers.exports import e2e, e2e_patient, e2e_series

PIXELS = exports.noise()
OPT = uid.OphthalmicTomographyImageStorage


def edited(path, old, new):
    assert old in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(old, new, 1))
    return path


def zeiss(folder, name, shape):
    with (folder / f"{name}_3-4-2021_9-10-11_OS_sn4567_cube_z.img").open("wb") as file:
        file.truncate(prod(shape))


@pytest.mark.parametrize(
    "name",
    [
        "3D Disc",
        "3DDisc",
        "Disc Cube",
        "OpticDiscCube",
        "RNFL",
        "cpRNFL",
        "Papille",
        "ONH_RC",
        "视盘",
    ],
)
def test_names_of_disc_protocols(name):
    assert facts.other_site(name) == "optic disc"


@pytest.mark.parametrize("name", ["3D Macula", "Makula + Papille", "Disciform scar", "3D Wide"])
def test_names_of_other_protocols(name):
    assert facts.other_site(name) is None


def test_every_format_that_can_say_disc(tmp_path):
    structure = struct.pack("<2I256s", 1, 256, "ONH".encode("utf-16-le"))
    e2e(tmp_path / "a.e2e", [*e2e_series(1, PIXELS), [9005, 1, 1, -1, structure]])
    field = b"<Series><ExaminedStructure>ONH</ExaminedStructure>"
    edited(exports.heyex(tmp_path / "heyex", PIXELS), b"<Series>", field)
    chunk = b"@PARAM_SCAN_04" + struct.pack("<I", 36) + bytes(3)
    edited(exports.topcon(tmp_path / "a.fda", PIXELS), chunk + b"\0", chunk + b"\1")
    circles = [(4.5 + radius, 4.5, 4.5, 4.5) for radius in (1.75, 2.05, 2.35)]
    exports.vol(tmp_path / "a.vol", exports.noise(9), ends=exports.star(6, 4.5, 2.2) + circles)
    coded = [item(CodeValue="81016008", CodeMeaning="?")]
    dicom.save(tmp_path / "a.dcm", dicom.tomography(PIXELS, PrimaryAnatomicStructureSequence=coded))
    data = dicom.tomography(PIXELS)
    data.SharedFunctionalGroupsSequence[0].FrameAnatomySequence = [
        item(AnatomicRegionSequence=[item(CodeMeaning="Optic nerve head")])
    ]
    dicom.save(tmp_path / "b.dcm", data)
    turns = np.linspace(0, 2 * np.pi, 32, endpoint=False)
    ring = (50 + 20 * np.column_stack([np.sin(turns), np.cos(turns)])).ravel().tolist()
    dicom.save(
        tmp_path / "c.dcm", dicom.tomography(PIXELS, tracks=[*exports.star(2, 50, 30), ring])
    )
    assert [series.header.other_site for series in find_series(tmp_path)] == ["optic disc"] * 7


def test_a_circle_and_a_line_in_one_e2e_series_are_two_scans(tmp_path):
    line = e2e_series(1, PIXELS[1:2], pattern=1)
    for record in line[-2:]:
        record[3] = 2
    path = e2e(tmp_path / "a.e2e", e2e_series(1, PIXELS[:1], pattern=2) + line)
    assert [series.pattern for series in find_series(path)] == [Pattern.CIRCLE, Pattern.LINE]
    assert_array_equal(read_scan(path, 1).pixels, PIXELS[1:2])


@pytest.mark.parametrize("place", [-1, 2])
def test_a_stale_entry_costs_an_e2e_file_nothing(tmp_path, place):
    stale = [[0x40000000, 1, 1, place, b"gone" * 9]]
    path = e2e(tmp_path / "a.e2e", stale + e2e_series(1, PIXELS))
    scan = read_scan(edited(path, b"MDbData", b"written"))
    assert_array_equal(scan.pixels, PIXELS)
    assert scan.notes == (STALE,)


@pytest.mark.parametrize(("old", "new"), [(b"MDbData", b"written"), (b"Zo\xeb", b"\x07\x9c\x01")])
def test_a_patient_record_that_was_written_over_names_nobody(tmp_path, old, new):
    path = e2e(tmp_path / "a.e2e", e2e_patient() + e2e_series(1, PIXELS))
    assert read_scan(edited(path, old, new)).patient == Patient()


@pytest.mark.parametrize("version", [b"ep-v0.21.0 ", b"another 1.0"])
def test_a_vol_file_from_another_program(tmp_path, version):
    path = edited(exports.vol(tmp_path / "a.vol", PIXELS), b"HSF-OCT-103", version)
    assert_array_equal(read_scan(path).pixels, PIXELS)


@pytest.mark.parametrize(
    "keyword",
    ["PlanarConfiguration", "BitsStored", "PixelRepresentation", "PhotometricInterpretation"],
)
def test_dicom_without_an_attribute_that_can_be_inferred(tmp_path, keyword):
    data = dicom.tomography(np.stack([PIXELS] * 3, axis=-1))
    del data[keyword]
    assert_array_equal(read_scan(dicom.save(tmp_path / "a", data)).pixels, PIXELS)


def test_a_sound_picture_of_another_kind_is_not_called_damaged(tmp_path):
    Image.fromarray(PIXELS[0]).save(tmp_path / "a.jpg", "GIF")
    assert "it is really a GIF picture" in refusal(tmp_path / "a.jpg")


def test_a_file_of_no_known_kind_is_not_what_its_name_says(tmp_path):
    (tmp_path / "a.dcm").write_text("junk")
    assert "is not the DICOM file that its name says" in refusal(tmp_path / "a.dcm")


def test_zeiss_pixels_that_are_not_even_framed(real_data):
    assert "Zeiss scrambles" in refusal(real_data / "cases/messages/zeiss.dcm")


@pytest.mark.parametrize(
    ("attributes", "step"),
    [
        ({"SliceThickness": 0.12}, 120),
        ({"SpacingBetweenSlices": -0.12, "SliceThickness": 0.02}, 120),
        ({"SliceThickness": 1}, None),
        ({"SliceThickness": 0.12, "SeriesDescription": "Radial"}, None),
    ],
)
def test_the_step_between_dicom_frames_without_positions(tmp_path, attributes, step):
    data = dicom.instance(OPT, PIXELS, **attributes)
    assert read_scan(dicom.save(tmp_path / "a", data)).spacing.between == step


@pytest.mark.parametrize(
    ("pixel", "step", "expected"),
    [
        ([0.003872, 0.01], 0.05, (3.872, None, None)),
        ([0.002, 0.002], 0.004, (None, None, None)),
        ([0.0026, 0.0117], 0.0469, (2.6, 11.7, 46.9)),
    ],
)
def test_a_converters_placeholders_are_unknown(tmp_path, pixel, step, expected):
    stated = {"PixelSpacing": pixel, "SliceThickness": step, "ImageType": ["DERIVED", "SECONDARY"]}
    data = dicom.instance(OPT, PIXELS, ImageOrientationPatient=[1, 0, 0, 0, 1, 0], **stated)
    data.PerFrameFunctionalGroupsSequence = [
        item(PlanePositionSequence=[item(ImagePositionPatient=[0, 0, round(place * step, 6)])])
        for place in range(3)
    ]
    scan = read_scan(dicom.save(tmp_path / "a", data))
    assert (spacing_of(scan), scan.positions) == (expected, None)


def test_deflated_dicom_beyond_the_limit_is_refused_before_it_is_unpacked(tmp_path):
    data = dicom.instance(OPT, PIXELS, Rows=60000, PixelData=bytes(2**26))
    path = dicom.save_compressed(tmp_path / "a", data, uid.DeflatedExplicitVRLittleEndian)
    refusal(path)  # imports are not the file's memory
    message, peak = traced(lambda: refusal(path))
    assert "beyond the limit" in message
    assert peak < 2**22


def test_deflated_dicom_with_a_long_header(tmp_path):
    data = dicom.tomography(PIXELS, ICCProfile=b"\xe0\x7f\x10\0" * 200_000)
    path = dicom.save_compressed(tmp_path / "a", data, uid.DeflatedExplicitVRLittleEndian)
    assert_array_equal(read_scan(path).pixels, PIXELS)


@pytest.mark.parametrize(
    ("declaration", "encoding", "noted"),
    [("", "cp1251", True), ("", "utf-8", False), ("windows-1251", "cp1251", False)],
)
def test_a_name_whose_letters_cannot_be_known_gets_a_note(tmp_path, declaration, encoding, noted):
    path = exports.heyex(tmp_path, PIXELS)
    text = path.read_text("utf-8").replace("Müller", "Иванова").replace("Zoë", "Анна")
    start = f'<?xml version="1.0" encoding="{declaration}"?>' if declaration else ""
    path.write_text(start + text, encoding)
    scan = read_scan(path)
    assert scan.notes == ((facts.UNKNOWN_LETTERS,) if noted else ())
    assert noted or scan.patient.name == "Иванова, Анна"


@pytest.mark.parametrize("write", [exports.heyex, exports.vol])
@pytest.mark.parametrize("place", [0, 4, 8])
@pytest.mark.parametrize("spoiled", [(0, 0.9, 0, 0.9), (2, 0, 0, 0), (0, 0, 0, -70)])
def test_one_spoiled_coordinate_does_not_bend_a_raster(tmp_path, write, place, spoiled):
    if place == 0 and spoiled[1]:
        spoiled = np.negative(spoiled)  # further out it would be a sound raster with a gap
    ends = np.array(exports.raster(9))
    moved = ends + np.outer(np.arange(9) == place, spoiled)
    scan = read_scan(write(tmp_path / "scan", exports.noise(9), ends=moved.tolist()))
    assert_allclose(scan.positions.reshape(9, 4), ends * 1000)
    assert scan.spacing.between == 250
    assert f"B-scan {place + 1} off its even raster" in scan.notes[0]


@pytest.mark.parametrize("rows", [[0, 1, 2, 3, 4, 5, 6, 7, 9], [0, 4, 6, 7, 8, 9, 10, 12, 16]])
def test_an_uneven_raster_is_left_as_it_is(tmp_path, rows):
    ends = [(1, row / 4, 7, row / 4) for row in rows]
    scan = read_scan(exports.heyex(tmp_path, exports.noise(9), ends=ends))
    assert_allclose(scan.positions.reshape(9, 4), np.array(ends) * 1000)
    assert scan.notes == ()


def test_heyex_has_the_axial_scale_of_the_scanners_other_exports(real_data):
    rounded, exact = (read_scan(real_data / name) for name in ("heyex/amd", "formats/line.vol"))
    assert rounded.spacing.axial == exact.spacing.axial


@pytest.mark.parametrize(
    "protocol", ["Macular Cube 200x200", "Macular_Cube_200x200", "New 200x200"]
)
def test_a_zeiss_id_may_have_underscores(tmp_path, protocol):
    for number in (1, 2):
        zeiss(tmp_path, f"STUDY_0{number}_{protocol}", (200, 1024, 200))
    assert [series.patient.id for series in find_series(tmp_path)] == ["STUDY_01", "STUDY_02"]


@pytest.mark.parametrize(
    ("protocol", "shape"),
    [
        ("HD 5 Line Raster", (5, 1024, 1024)),
        ("HD 21 Line", (21, 1024, 1024)),
        ("Angiography 3x3 mm", (245, 1024, 245)),
    ],
)
def test_other_zeiss_protocols(tmp_path, protocol, shape):
    zeiss(tmp_path, f"P1_{protocol}", shape)
    (series,) = find_series(tmp_path)
    assert (series.shape, series.eye, series.patient.id) == (shape, "OS", "P1")


def test_an_unknown_zeiss_protocol_is_named(tmp_path):
    zeiss(tmp_path, "P1_HD Radial", (12, 1024, 1024))
    assert "protocol HD Radial that CircWave cannot read" in refusal(tmp_path)
