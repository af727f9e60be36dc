"""Any picture of a B-scan becomes the plain grey one."""

import numpy as np
import pytest
import tifffile
from matplotlib import colormaps
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image, ImageDraw
from pydicom import uid

from circwave.readers import read_scan, tissue
from tests.engine.readers import dicom_exports as dicom
from tests.engine.readers import exports, eyes
from tests.engine.readers.eyes import error


def saved(folder, pixels, name="scan.png", **options):
    Image.fromarray(pixels).save(folder / name, **options)
    return read_scan(folder / name)


def scale(levels, colours):
    channels = np.array(colours).T
    return np.stack([np.interp(range(256), levels, c) for c in channels], 1).astype(np.uint8)


def plotting_scale(name):
    return colormaps[name](np.arange(256), bytes=True)[:, :3]


def with_value(pixels, place, value):
    pixels[place] = value
    return pixels


RAINBOW = scale(
    [40, 70, 110, 150, 200, 255],
    [(0, 0, 0), (0, 0, 255), (0, 255, 0), (255, 255, 0), (255, 0, 0), (255, 255, 255)],
)
UNHEARD_OF = scale([0, 85, 170, 255], [(90, 0, 90), (0, 160, 160), (160, 60, 0), (120, 255, 200)])
NUMBERS = {
    "float64": lambda grey: grey / 255,
    "float16": lambda grey: (grey / 255).astype("f2"),
    "decibels": lambda grey: with_value((grey / 5 - 60).astype("f4"), np.s_[0, 0], -np.inf),
    "standardised": lambda grey: (grey - grey.mean()) / grey.std(),
    "int8": lambda grey: (grey - 128).astype("i1"),
    "int16": lambda grey: (grey * 257 - 32768).astype("i2"),
    "padded": lambda grey: with_value((grey * 4 - 100).astype("i2"), np.s_[0, 2:], -32768),
    "10 bits": lambda grey: (grey * 4).astype("u2"),
    "13 bits": lambda grey: (grey * 20).astype("u2"),
    "on a pedestal": lambda grey: (grey * 10 + 30000).astype("u2"),
    "hot pixel": lambda grey: with_value((grey * 16).astype("u2"), np.s_[5, 5], 65535),
    "uint32": lambda grey: (grey * 1e7).astype("u4"),
    "per cent": lambda grey: (grey / 2.55).round().astype("u1"),
    "reflectivity": lambda grey: exports.reflectivity(grey).astype("f4"),
    "black on white": lambda grey: ((255 - grey) * 20).astype("u2"),
}


@pytest.mark.parametrize("kind", NUMBERS)
def test_any_type_and_range_of_number(tmp_path, kind):
    tifffile.imwrite(tmp_path / "a.tif", NUMBERS[kind](eyes.bscan().astype(float)))
    assert error(read_scan(tmp_path / "a.tif").pixels[0], eyes.bscan()) < 1


def test_a_volume_has_one_range_and_tells_it(tmp_path):
    pixels = np.stack([eyes.bscan() // 3, eyes.bscan()])
    tifffile.imwrite(tmp_path / "a.tif", pixels / 5 - 60, compression="lzw")
    scan = read_scan(tmp_path / "a.tif")
    assert_array_equal(scan.pixels, pixels)
    assert scan.notes == ("Values from -60 to -9 are shown black to white.",)


@pytest.mark.parametrize(
    ("stored", "attributes"),
    [
        (lambda grey: grey, {}),
        (lambda grey: grey * 4 + 500, {"WindowCenter": 1010.5, "WindowWidth": 1021}),
        (lambda grey: grey * 4, {"WindowCenter": 32768, "WindowWidth": 65536}),
        (lambda grey: grey * 3, {"PixelRepresentation": 1}),
        (lambda grey: 255 - grey, {"PhotometricInterpretation": "MONOCHROME1"}),
    ],
)
def test_dicom_that_uses_few_of_its_sixteen_bits(tmp_path, stored, attributes):
    data = dicom.tomography(stored(eyes.volume()[5:7].astype(np.uint16)), **attributes)
    assert error(read_scan(dicom.save(tmp_path / "a", data)).pixels, eyes.volume()[5:7]) < 1


@pytest.mark.parametrize(
    "write",
    [
        exports.pictures,
        exports.tiff,
        exports.heyex,
        lambda path, pixels: dicom.save(path, dicom.tomography(pixels)),
    ],
)
def test_black_on_white_in_any_container(tmp_path, write):
    scan = read_scan(write(tmp_path / "scan", ~eyes.volume()))
    assert_array_equal(scan.pixels, eyes.volume())
    assert tissue.BLACK_ON_WHITE in scan.notes


def test_white_margins_and_print_are_not_black_on_white(tmp_path):
    page = Image.new("L", (300, 200), 255)
    ImageDraw.Draw(page).text((0, 90), "Central thickness 281 " * 4, fill=0)
    for picture in (np.pad(eyes.bscan(), 120, constant_values=255), np.asarray(page)):
        assert_array_equal(saved(tmp_path, picture).pixels[0], picture)


@pytest.mark.parametrize("name", ["jet", "hot", "viridis", "nipy_spectral", "jet_r"])
@pytest.mark.parametrize(("suffix", "tolerance"), [("png", 1), ("jpg", 9)])
def test_false_colour_from_a_plotting_program(tmp_path, name, suffix, tolerance):
    scan = saved(tmp_path, plotting_scale(name)[eyes.bscan()], f"a.{suffix}", quality=90)
    assert error(scan.pixels[0], eyes.bscan()) < tolerance
    assert tissue.FALSE_COLOUR in scan.notes


@pytest.mark.parametrize("table", [RAINBOW, UNHEARD_OF, scale([0, 255], [(0, 0, 0), (0, 0, 255)])])
def test_any_other_scale_keeps_the_order_of_the_greys(tmp_path, table):
    grey = eyes.bscan()
    found = saved(tmp_path, table[grey]).pixels[0]
    assert np.corrcoef(found[grey > 40], grey[grey > 40])[0, 1] > 0.98


def test_a_files_own_palette_gives_the_greys_back_exactly(tmp_path):
    image = Image.fromarray(eyes.bscan())
    image.putpalette(RAINBOW.ravel().tolist())
    image.save(tmp_path / "a.png")
    assert_array_equal(read_scan(tmp_path).pixels[0], eyes.bscan())


def test_false_colour_in_dicom(tmp_path):
    data = dicom.tomography(plotting_scale("jet")[eyes.volume()[5:7]])
    assert error(read_scan(dicom.save(tmp_path / "a", data)).pixels, eyes.volume()[5:7]) < 1


def test_a_photograph_is_not_taken_for_false_colour(tmp_path):
    colours = np.asarray(Image.fromarray(exports.noise(8, 8, 3)).resize((200, 200)))
    scan = saved(tmp_path, colours)
    assert_array_equal(scan.pixels[0], Image.fromarray(colours).convert("L"))
    assert scan.notes == (tissue.UNKNOWN_COLOURS,)


@pytest.mark.parametrize("suffix", ["png", "jpg"])
def test_coloured_marks_are_painted_out_and_the_rest_is_left(tmp_path, suffix):
    image = Image.fromarray(eyes.bscan()).convert("RGB")
    ImageDraw.Draw(image).line((128, 20, 128, 200), fill="yellow", width=2)
    ImageDraw.Draw(image).rectangle((4, 4, 40, 24), fill="lime")
    scan = saved(tmp_path, np.asarray(image), f"a.{suffix}", quality=95)
    assert scan.notes == (tissue.MARKS,)
    assert error(scan.pixels[0, 20:200, 127:130], eyes.bscan()[20:200, 127:130]) < 15
    assert error(scan.pixels[0, :, 150:], eyes.bscan()[:, 150:]) < 2


@pytest.mark.parametrize("width", [30, 100, 170, 248])
@pytest.mark.parametrize("footer", [0, 40])
@pytest.mark.parametrize("on_left", [True, False])
@pytest.mark.parametrize("shown", [np.asarray, np.invert], ids=["plain", "black on white"])
def test_a_fundus_picture_however_it_was_cropped(tmp_path, width, footer, on_left, shown):
    panels = [eyes.fundus()[:, -width:], shown(eyes.bscan())]
    scan = saved(
        tmp_path, np.pad(np.hstack(panels[:: 1 if on_left else -1]), ((0, footer), (0, 0)))
    )
    assert_array_equal(scan.pixels[0], eyes.bscan())
    assert scan.cut == (width * on_left, 0, 256, 248)


def test_a_grey_fundus_picture_beside_false_colour(tmp_path):
    panels = [np.dstack([eyes.fundus()[:, 100:]] * 3), plotting_scale("jet")[eyes.bscan()]]
    assert error(saved(tmp_path, np.hstack(panels)).pixels[0], eyes.bscan()) < 1


def test_a_screen_capture_in_dicom(tmp_path):
    picture = np.hstack([eyes.fundus(), eyes.bscan()])
    data = dicom.instance(uid.SecondaryCaptureImageStorage, picture[None])
    assert_array_equal(read_scan(dicom.save(tmp_path / "a", data)).pixels[0], eyes.bscan())


@pytest.mark.parametrize("number_type", ["u1", ">u2", "<f4"])
def test_imagejs_stack_with_one_directory(tmp_path, number_type):
    path, pixels = tmp_path / "a.tif", eyes.volume()[:3]
    order = np.dtype(number_type).str[0].replace("|", "<")
    tifffile.imwrite(path, pixels.astype(number_type), imagej=True, truncate=True, byteorder=order)
    assert_array_equal(read_scan(path).pixels, pixels)


@pytest.mark.parametrize(
    "name",
    [
        *("pictures/inverted.png", "numbers/decibels.tif", "numbers/signed16.tif"),
        *("numbers/thirteen-bits.tif", "numbers/windowed.dcm"),
    ],
)
def test_the_plain_picture_as_others_saved_it(real_data, name):
    plain = read_scan(real_data / "cases/numbers/plain.png").pixels
    assert error(read_scan(real_data / "cases" / name).pixels, plain) < 0.1


@pytest.mark.parametrize("left", [60, 170, 330, 440])
@pytest.mark.parametrize("size", [0.5, 1, 1.6])
def test_a_real_export_that_lost_part_of_its_fundus_picture(real_data, tmp_path, left, size):
    with Image.open(real_data / "formats/screen-export.jpg") as image:
        kept = image.crop((left, 0, 1264, 596))
    kept = kept.resize((round(kept.width * size), round(596 * size)))
    cut = np.array(saved(tmp_path, np.asarray(kept), "a.bmp").cut) / size
    assert_allclose(cut, (496 - left, 0, 768, 496), atol=5)


def test_a_scanners_false_colour_has_a_dark_vitreous_and_a_bright_epithelium(real_data):
    pixels = read_scan(real_data / "cases/false-colour/topcon/normal-17.jpg").pixels[0]
    profile = pixels[:, 480:544].mean(axis=1)
    assert profile[:200].max() < 30 < 220 < profile.max()
    assert abs(profile.argmax() - 495) < 20
