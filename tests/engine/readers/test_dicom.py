from datetime import date

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pydicom import dcmread, uid
from pydicom.encaps import encapsulate, generate_frames
from pydicom.fileset import FileSet

from circwave.readers import find_series, read_scan
from circwave.scan import Pattern
from tests.engine.readers import exports
from tests.engine.readers.checks import refusal, spacing_of
from tests.engine.readers.dicom_exports import (
    fundus,
    instance,
    item,
    save,
    save_compressed,
    tomography,
)

PIXELS = exports.noise(4)
WIDE = PIXELS.astype(np.uint16)


def one_file_a_frame(folder, numbers=(3, 1, 4, 2), eye="R"):
    for name, number in enumerate(numbers):
        data = tomography(PIXELS[[number - 1]], numbers=[number], eye=eye)
        save(folder / f"{eye}{name}", data)


def test_a_volume_has_its_facts_and_its_fundus(tmp_path):
    data = tomography(PIXELS, eye="L")
    save(tmp_path / "PHOTO", fundus())
    scan = read_scan(save(tmp_path / "OCT", data))
    assert (scan.eye, scan.patient.name, scan.acquired) == ("OS", "Müller, Zoë", date(2021, 3, 4))
    assert (spacing_of(scan), scan.pattern, scan.notes) == ((3.9, 12.5, 250), Pattern.RASTER, ())
    assert_array_equal(scan.fundus.pixels, fundus().pixel_array)
    assert_allclose(scan.fundus.lines[0], [[4, 90], [20, 90]])
    assert_allclose(scan.positions, scan.fundus.lines * 25)
    assert scan.dicom.instances == ((data.SOPClassUID, data.SOPInstanceUID),)
    filed = item(**scan.dicom.attributes)
    for keyword in ("PatientName", "IssuerOfPatientID", "SpecificCharacterSet", "StudyInstanceUID"):
        assert filed[keyword].value == data[keyword].value


@pytest.mark.parametrize("bits", [8, 12])
@pytest.mark.parametrize(
    "syntax",
    [
        uid.ImplicitVRLittleEndian,
        uid.ExplicitVRBigEndian,
        uid.DeflatedExplicitVRLittleEndian,
        uid.RLELossless,
        uid.JPEGExtended12Bit,
        uid.JPEGLosslessSV1,
        uid.JPEGLSLossless,
        uid.JPEG2000Lossless,
        uid.HTJ2KLossless,
    ],
    ids=lambda syntax: syntax.keyword,
)
def test_each_compression(tmp_path, syntax, bits):
    if bits == 8 and syntax == uid.JPEGExtended12Bit:
        syntax = uid.JPEGBaseline8Bit
    data = tomography(PIXELS if bits == 8 else WIDE << 4, bits=bits)
    scan = read_scan(save_compressed(tmp_path / "a.dcm", data, syntax))
    lossy = syntax in (uid.JPEGBaseline8Bit, uid.JPEGExtended12Bit)
    assert_allclose(scan.pixels.astype(int), PIXELS, atol=2 * lossy)


@pytest.mark.parametrize(
    ("stored", "attributes"),
    [
        (WIDE * 257, {}),
        (255 - PIXELS, {"PhotometricInterpretation": "MONOCHROME1"}),
        (4095 - (WIDE << 4), {"PhotometricInterpretation": "MONOCHROME1", "bits": 12}),
        ((WIDE << 8) ^ 0x8000, {"PixelRepresentation": 1}),
        (((WIDE << 4).astype(np.int16) - 2048), {"PixelRepresentation": 1, "bits": 12}),
        (np.stack([PIXELS] * 3, axis=-1), {}),
        (PIXELS[[2, 0, 3, 1]], {"numbers": [3, 1, 4, 2]}),
    ],
)
def test_the_same_pixels_however_they_were_stored(tmp_path, stored, attributes):
    scan = read_scan(save(tmp_path / "a.dcm", tomography(stored, **attributes)))
    assert_array_equal(scan.pixels, PIXELS)
    assert (np.diff(scan.positions[:, 0, 1]) < 0).all()


def test_a_file_without_a_preamble(tmp_path):
    data = tomography(PIXELS)
    del data.file_meta
    data.save_as(tmp_path / "OLD", implicit_vr=True, little_endian=True)
    assert_array_equal(read_scan(tmp_path).pixels, PIXELS)


def test_single_frame_files_make_one_volume_for_each_eye(tmp_path):
    one_file_a_frame(tmp_path, eye="L")
    one_file_a_frame(tmp_path, (1, 2, 4), eye="R")
    (tmp_path / "copy of L0").write_bytes((tmp_path / "L0").read_bytes())
    left, right = (series.load() for series in find_series(tmp_path))
    assert (left.eye, left.source, right.eye, right.series) == ("OS", tmp_path, "OD", 1)
    assert_array_equal(left.pixels, PIXELS)
    assert (right.missing, right.spacing.between) == ((2,), 250)


def test_instance_numbers_order_files_that_have_nothing_else(tmp_path):
    for name, index in enumerate((2, 0, 3, 1)):
        opt = uid.OphthalmicTomographyImageStorage
        save(tmp_path / f"{name}.dcm", instance(opt, PIXELS[[index]], InstanceNumber=index + 2))
    scan = read_scan(tmp_path)
    assert_array_equal(scan.pixels, PIXELS)
    assert (scan.eye, spacing_of(scan), scan.missing) == (None, (None, None, None), ())


def test_two_patients_are_never_one_volume(tmp_path):
    for number in (1, 2):
        data = tomography(PIXELS[:1], numbers=[number], PatientID=f"P-{number}")
        save(tmp_path / f"{number}.dcm", data)
    assert [series.patient.id for series in find_series(tmp_path)] == ["P-1", "P-2"]


def test_frames_of_two_eyes_in_one_file_are_two_series(tmp_path):
    data = tomography(PIXELS, numbers=[1, 1, 2, 2], eye="B")
    for groups, eye in zip(data.PerFrameFunctionalGroupsSequence, "RLRL", strict=True):
        groups.FrameAnatomySequence = [item(FrameLaterality=eye)]
    right, left = find_series(save(tmp_path / "both.dcm", data))
    assert (right.eye, left.eye) == ("OD", "OS")
    assert_array_equal(left.load().pixels, PIXELS[1::2])


def test_an_export_with_a_dicomdir(tmp_path):
    files = FileSet()
    photograph = fundus()
    photograph.SeriesInstanceUID = "1.2.3.5"
    for data in (tomography(PIXELS), photograph):
        files.add(save(tmp_path / "staged" / data.Modality, data))
    files.write(tmp_path / "CD")
    save(tmp_path / "CD" / "RAW", instance(uid.RawDataStorage, PIXELS))
    (series,) = find_series(tmp_path / "CD")
    for given in (tmp_path / "CD", tmp_path / "CD" / "DICOMDIR", series.source):
        scan = read_scan(given)
        assert_array_equal(scan.pixels, PIXELS)
        assert scan.fundus.pixels.shape == (100, 100)
    series.source.unlink()
    assert "lists OCT files that are missing" in refusal(tmp_path / "CD" / "DICOMDIR")


def test_a_fundus_image_is_never_a_bscan(tmp_path):
    assert "it is a fundus image" in refusal(save(tmp_path / "a.dcm", fundus()))
    save(tmp_path / "b.dcm", tomography(PIXELS, ImageType=["DERIVED", "PRIMARY", "LOCALIZER"]))
    assert "holds no OCT B-scans" in refusal(tmp_path)


@pytest.mark.parametrize("spacing", [None, [1, 1], [0, 0]])
def test_no_spacing_is_invented(tmp_path, spacing):
    data = tomography(PIXELS)
    data.SharedFunctionalGroupsSequence[0].PixelMeasuresSequence[0].PixelSpacing = spacing
    scan = read_scan(save(tmp_path / "a.dcm", data))
    assert (spacing_of(scan), scan.positions) == ((None, None, None), None)


def test_patient_coordinates_turn_into_a_fundus_view(tmp_path):
    data = tomography(PIXELS)
    for number, groups in enumerate(data.PerFrameFunctionalGroupsSequence):
        del groups.OphthalmicFrameLocationSequence
        groups.PlanePositionSequence = [item(ImagePositionPatient=[0, 0, 0.1 * number])]
        groups.PlaneOrientationSequence = [item(ImageOrientationPatient=[1, 0, 0, 0, 1, 0])]
    scan = read_scan(save(tmp_path / "a.dcm", data))
    assert_allclose(scan.positions[3], [[0, -300], [400, -300]])  # towards the head is up
    for groups in data.PerFrameFunctionalGroupsSequence:
        del groups.PlaneOrientationSequence
    scan = read_scan(save(tmp_path / "a.dcm", data))
    assert (scan.positions, scan.spacing.between) == (None, 100)


def test_radial_and_circle_scans_are_no_rasters(tmp_path):
    tracks = [[y0, x0, y1, x1] for x0, y0, x1, y1 in exports.star(4, 50, 30)]
    scan = read_scan(save(tmp_path / "star.dcm", tomography(PIXELS, tracks=tracks)))
    assert (scan.pattern, scan.spacing.between) == (Pattern.RADIAL, None)
    turns = np.linspace(0, 2 * np.pi, 32, endpoint=False)
    ring = (50 + 20 * np.column_stack([np.sin(turns), np.cos(turns)])).ravel().tolist()
    scan = read_scan(save(tmp_path / "ring.dcm", tomography(PIXELS[:1], tracks=[ring])))
    assert (scan.pattern, scan.positions) == (Pattern.CIRCLE, None)


@pytest.mark.parametrize(
    ("lie", "cause"),
    [
        ({"NumberOfFrames": 9}, "claims 9 B-scans but describes 4"),
        ({"Rows": 48}, "cut short, with 2 of its 4 B-scans"),
        ({"Rows": 12}, "more pixels than its header claims"),
        ({"Rows": 60000}, "beyond the limit"),
        ({"Rows": 0}, "impossible size"),
        ({"InConcatenationTotalNumber": 2}, "1 of a volume's 2 files"),
    ],
)
def test_a_lying_header(tmp_path, lie, cause):
    assert cause in refusal(save(tmp_path / "a.dcm", tomography(PIXELS, **lie)))


def test_a_missing_compressed_frame(tmp_path):
    data = dcmread(save_compressed(tmp_path / "a.dcm", tomography(PIXELS), uid.JPEGLSLossless))
    data.PixelData = encapsulate(list(generate_frames(data.PixelData))[:3])
    assert "holds 3 of the 4 B-scans" in refusal(save(tmp_path / "a.dcm", data))


def test_scrambled_zeiss_pixels_name_an_export_that_works(tmp_path):
    data = tomography(PIXELS, Manufacturer="Carl Zeiss Meditec")
    data.PixelData = encapsulate([frame.tobytes() for frame in PIXELS])
    data.file_meta.TransferSyntaxUID = uid.JPEG2000Lossless
    message = refusal(save(tmp_path / "a.dcm", data))
    assert "Zeiss scrambles" in message
    assert "Export the scan as" in message


@pytest.mark.parametrize(
    ("attributes", "site"),
    [
        ({"SeriesDescription": "Optic Disc Cube 200x200"}, "optic disc"),
        ({"ProtocolName": "ONH-RC"}, "optic disc"),
        ({"AnatomicRegionSequence": [item(CodeMeaning="Cornea")]}, "anterior segment"),
        ({"SeriesDescription": "Wide: macula and optic disc"}, None),
        ({"SeriesDescription": "Volume IR", "StudyDescription": "Optic disc"}, None),
    ],
)
def test_a_scan_of_another_site_says_so(tmp_path, attributes, site):
    assert read_scan(save(tmp_path / "a", tomography(PIXELS, **attributes))).other_site == site
