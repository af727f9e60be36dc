import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image

from circwave.readers import find_series, read_picture, read_scan
from circwave.scan import Patient, Spacing
from tests.engine.readers import exports
from tests.engine.readers.checks import refusal

GREY = exports.noise(1)[0]
WIDE = GREY.astype(np.uint16)


def shuffled_palette():
    order = np.random.default_rng(0).permutation(256).astype(np.uint8)
    image = Image.fromarray(order[GREY])
    image.putpalette(np.repeat(np.argsort(order), 3).tolist())
    return image


SAVES = {
    "rgb.bmp": Image.fromarray(GREY).convert("RGB"),
    "rgba.png": Image.fromarray(GREY).convert("RGBA"),
    "grey and alpha.png": Image.fromarray(GREY).convert("LA"),
    "palette.png": shuffled_palette(),
    "palette.tif": shuffled_palette(),
    "16 stretched.png": Image.fromarray(WIDE * 257),
    "16 shifted.tif": Image.fromarray(WIDE << 8),
    "16 big-endian.tif": Image.fromarray((WIDE << 8).astype(">u2")),
    "12 stretched.png": Image.fromarray(np.round(GREY / 255 * 4095).astype(np.uint16)),
    "12 shifted.tif": Image.fromarray(WIDE << 4),
    "8 in 16.png": Image.fromarray(WIDE),
    "float.tif": Image.fromarray(GREY.astype(np.float32) / 255),
    "眼底 сканирование عين.PNG": Image.fromarray(GREY),
}


@pytest.mark.parametrize("name", SAVES)
def test_the_same_pixels_however_they_were_saved(tmp_path, name):
    SAVES[name].save(tmp_path / name)
    assert_array_equal(read_scan(tmp_path / name).pixels, [GREY], strict=False)
    assert_array_equal(read_picture(tmp_path / name), GREY, strict=True)


def test_a_dark_bscan_keeps_the_grey_scale_of_its_volume(tmp_path):
    pixels = np.stack([GREY // 20, GREY, GREY * 0])
    path = exports.tiff(tmp_path / "volume.tif", pixels.astype(np.uint16) * 257)
    assert_array_equal(read_scan(path).pixels, pixels)


def test_a_picture_stands_as_its_exif_says(tmp_path):
    exif = Image.Exif()
    exif[274] = 6
    Image.fromarray(np.rot90(GREY)).save(tmp_path / "turned.png", exif=exif)
    assert next(find_series(tmp_path / "turned.png")).shape == (1, *GREY.shape)
    assert_array_equal(read_scan(tmp_path / "turned.png").pixels[0], GREY)


def test_a_picture_says_nothing_about_the_eye(tmp_path):
    Image.fromarray(GREY).save(tmp_path / "Smith_OD.png", dpi=(300, 300))
    scan = read_scan(tmp_path / "Smith_OD.png")
    assert (scan.eye, scan.spacing, scan.patient) == (None, Spacing(), Patient())
    assert scan.acquired is scan.pattern is scan.positions is None


def test_the_format_is_told_by_content(tmp_path):
    for name in ("scan.dcm", "scan.jpg", "scan"):
        Image.fromarray(GREY).save(tmp_path / name, "PNG")
        assert_array_equal(read_scan(tmp_path / name).pixels[0], GREY)


def test_tiff_pages_of_another_size_are_another_series(tmp_path):
    path = exports.tiff(tmp_path / "a.tif", [GREY, exports.noise(1, 40, 40)[0], GREY])
    assert [series.shape for series in find_series(path)] == [(2, 24, 32), (1, 40, 40)]


@pytest.mark.parametrize("suffix", ["png", "jpg", "bmp", "tif"])
def test_a_picture_cut_short_is_refused(tmp_path, suffix):
    path = tmp_path / f"scan.{suffix}"
    Image.fromarray(exports.noise(1, 64, 64)[0]).save(path)
    path.write_bytes(path.read_bytes()[:-600])
    assert f"{path}: the file is damaged or cut short" in refusal(path)


def test_a_picture_beyond_the_limit_is_refused(tmp_path):
    Image.new("L", (9000, 2)).save(tmp_path / "wide.png")
    assert "beyond the limit" in refusal(tmp_path / "wide.png")


def test_pictures_need_no_heavy_library(tmp_path):
    folder = exports.pictures(tmp_path, exports.noise())
    program = (
        "import sys; from circwave.readers import read_scan; read_scan(sys.argv[1]);"
        "print(*{'pydicom', 'torch', 'scipy', 'cv2', 'imagecodecs'} & set(sys.modules), end='')"
    )
    assert subprocess.check_output([sys.executable, "-c", program, folder]) == b""
