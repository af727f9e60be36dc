import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

from circwave.readers import find_series, read_picture, read_scan
from tests.engine.readers import dicom_exports, exports
from tests.engine.readers.checks import refusal, spacing_of

SAMPLES = {
    "formats/line.vol": ((1, 496, 768), "OD", "line", (3.872, 11.463, None)),
    "formats/circle.vol": ((1, 496, 768), "OD", "circle", (3.872, 15.613, None)),
    "formats/constructed-opt.dcm": ((13, 496, 512), "OD", "raster", (3.872, 11.182, 358)),
    "formats/cut-down.fda": ((1, 650, 512), "OS", "raster", (3.5, 11.72, None)),
    "formats/cut-down.fds": ((4, 3, 2), "OS", "raster", (3.5, None, 1500)),
    "formats/screen-export.jpg": ((1, 496, 768), None, None, (None, None, None)),
    "heyex/healthy": ((49, 496, 512), "OS", "raster", (3.872, 11.709, 124.9)),
    "heyex/amd": ((49, 496, 512), "OD", "raster", (3.872, 11.223, 119.7)),
    "drusen-volume/bscans": ((49, 496, 512), None, None, (None, None, None)),
}


@pytest.mark.parametrize("name", SAMPLES)
def test_sample_files(real_data, name):
    shape, eye, pattern, spacing = SAMPLES[name]
    (series,) = find_series(real_data / name)
    scan = series.load()
    assert (scan.pixels.shape, scan.eye, scan.pattern) == (shape, eye, pattern)
    assert_allclose(np.array(spacing_of(scan), float), np.array(spacing, float), rtol=1e-3)


def test_a_mixed_folder_lists_no_fundus_and_no_raw_object(real_data):
    found = list(find_series(real_data / "formats"))
    assert [series.source.name for series in found if series.error] == ["cut-down.E2E"]
    assert not {"localizer.dcm", "raw-data.dcm"} & {series.source.name for series in found}
    assert "fundus image" in refusal(real_data / "formats/localizer.dcm")


def test_two_eyes_in_one_e2e_look_like_the_scanners_export(real_data):
    right, left = find_series(real_data / "formats/constructed-two-eyes.e2e")
    assert (right.eye, right.pattern, left.eye, left.pattern) == ("OD", "raster", "OS", "radial")
    assert (right.shape, left.patient.name) == ((3, 496, 512), "Müller, Tëst")
    exported = read_scan(real_data / "drusen-volume/bscans").pixels.astype(np.int16)
    assert np.abs(exported - right.load().pixels[1]).mean(axis=(1, 2)).min() < 1


def test_raw_heidelberg_values_get_the_grey_scale_of_an_export(real_data, tmp_path):
    raw = np.fromfile(real_data / "formats/cut-down.E2E", "<u2", offset=428).reshape(496, 512)
    records = [[0x40000000, 1, 1, 0, exports.e2e_image(raw)]]
    pixels = read_scan(exports.e2e(tmp_path / "mended.e2e", records)).pixels
    assert 180 < np.percentile(pixels, 99.9) < 250
    through_fovea = read_scan(real_data / "formats/line.vol").pixels
    exported = read_scan(real_data / "heyex/healthy").pixels[24]
    assert_allclose(*(np.percentile(p, (50, 90, 99)) for p in (through_fovea, exported)), atol=15)


@pytest.mark.parametrize("name", ["heyex/healthy", "heyex/amd"])
def test_bscans_lie_on_the_fundus_where_their_lines_say(real_data, name):
    """Vessels are dark in both, so the match must beat each mirror image of it.

    The scanner's own alignment of the two is off by a few columns.
    """
    scan = read_scan(real_data / name)
    x, y = np.linspace(*scan.fundus.lines.swapaxes(0, 1), 512).T.round().astype(int)

    def detail(image):
        return (image[:, 8:-8] - (image[:, :-16] + image[:, 16:]) / 2)[:, 24:-24].ravel()

    seen = scan.fundus.pixels[y, x].astype(float)
    shadows = scan.pixels.mean(axis=1)
    straight, *mirrored = (
        max(np.corrcoef(detail(seen), detail(np.roll(view, s, 1)))[0, 1] for s in range(-9, 10))
        for view in (shadows, shadows[::-1], shadows[:, ::-1])
    )
    assert straight > max(mirrored) + 0.1
    assert scan.positions[0, 0, 1] > scan.positions[-1, 0, 1]  # inferior first


def test_a_scanners_lossless_jpeg_fundus_joins_its_volume(real_data, tmp_path):
    data = dicom_exports.tomography(exports.noise(1))
    (location,) = data.PerFrameFunctionalGroupsSequence[0].OphthalmicFrameLocationSequence
    location.ReferencedSOPInstanceUID = "1.3.6.1.4.1.33437.11.4.13451986.30301404913826.18211.4.0.0"
    (tmp_path / "photo").write_bytes((real_data / "formats/localizer.dcm").read_bytes())
    assert read_scan(dicom_exports.save(tmp_path / "oct", data)).fundus.pixels.shape == (768, 768)


@pytest.mark.parametrize("scale", [0.6, 1, 1.5])
def test_a_screen_export_at_any_size(real_data, tmp_path, scale):
    with Image.open(real_data / "formats/screen-export.jpg") as image:
        image.resize((round(1264 * scale), round(596 * scale))).save(tmp_path / "screen.bmp")
    expected = np.array([496, 0, 768, 496]) * scale
    assert_allclose(read_scan(tmp_path).cut, expected, atol=0 if scale == 1 else 2)


@pytest.mark.parametrize("name", ["kermany", "kermany-lesions", "noor", "octid"])
def test_ordinary_bscans_are_neither_fused_nor_cut(real_data, name):
    found = list(find_series(real_data / name))
    assert len(found) == len(list((real_data / name).rglob("*.jp*g")))
    for series in found:
        assert series.load().pixels.shape == series.shape, series.source
    assert_array_equal(found[0].load().pixels[0], read_picture(found[0].source))
