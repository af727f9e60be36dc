"""PNG, JPEG, BMP and TIFF: single pictures, multi-page files and lists of files."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
from PIL import Image, ImageOps
from PIL.ImageFile import ImageFile

from circwave.readers.colour import FAINT
from circwave.readers.faults import Unreadable, check_size, reading
from circwave.readers.palettes import is_scale
from circwave.readers.pixels import Grey
from circwave.readers.series import Series, Shape, header
from circwave.readers.sniff import PICTURE
from circwave.readers.tissue import Picture, Source, as_grey, with_tissue
from circwave.scan import Scan

# Naming the plug-in spares `Image.open` from importing all forty of them.
_PLUGINS = {b"\xff\xd8": "Jpeg", b"\x89P": "Png", b"BM": "Bmp", b"II": "Tiff", b"MM": "Tiff"}
_SUBFILE_TYPE, _BITS, _PHOTOMETRIC, _DESCRIPTION = 254, 258, 262, 270  # TIFF and Exif tags
_ORIENTATION, _SAMPLE_FORMAT = 274, 339
_IMAGEJ_STACK = re.compile(r"ImageJ=.*\nimages=(?!1\b)", re.DOTALL)


def read_picture(path: str | Path) -> Grey:
    """One picture file as 8-bit grey, (row, column), with nothing cut out."""
    path = path if isinstance(path, Path) else Path(path)
    return np.require(as_grey(decode(path).values), requirements="W")


def decode(path: Path) -> Picture:
    with _opened(path) as image:
        return _picture(image) if image else _tiff_numbers().first_picture(path)


def picture_size(path: Path) -> tuple[int, int]:
    with _opened(path) as image:
        return _size(image) if image else _tiff_numbers().first_size(path)


def _tiff_numbers() -> ModuleType:
    return import_module(f"{__package__}.tiff_numbers")


@contextmanager
def _opened(path: Path) -> Iterator[ImageFile | None]:
    """None for a TIFF file that is left to `tiff_numbers`."""
    with reading(path), path.open("rb") as file:
        start = file.read(2)
        if start not in _PLUGINS:
            raise Unreadable("it is no PNG, JPEG, TIFF or BMP picture" if start else "it is empty")
        file.seek(0)
        name = _PLUGINS[start]
        try:
            image = getattr(import_module(f"PIL.{name}ImagePlugin"), f"{name}ImageFile")(file)
        except SyntaxError as error:
            if "unknown pixel mode" not in str(error):
                raise
            yield None
        else:
            check_size(1, *_size(image))
            yield None if name == "Tiff" and _beyond_pillow(image.tag_v2) else image


def _beyond_pillow(tags: Any) -> bool:
    stack = tags.next == 0 and _IMAGEJ_STACK.match(str(tags.get(_DESCRIPTION)))
    return bool(stack) or max(tags.get(_SAMPLE_FORMAT, (1,))) > 1 or max(tags.get(_BITS, (1,))) > 16


def _orientation(image: ImageFile) -> int:
    return image.getexif().get(_ORIENTATION, 1) if "exif" in image.info else 1


def _size(image: ImageFile) -> tuple[int, int]:
    on_its_side = _orientation(image) in (5, 6, 7, 8)
    return (image.width, image.height) if on_its_side else (image.height, image.width)


def _picture(image: ImageFile) -> Picture:
    image.draft("YCbCr", None)  # a JPEG's brightness as it is stored, with no rounding through RGB
    if image.mode == "YCbCr":
        return _from_luma(image)
    upright = _upright(image)
    if upright.mode[0] in "IF":
        pixels = np.asarray(upright)
        white_is_zero = getattr(image, "tag_v2", {}).get(_PHOTOMETRIC) == 0
        return Picture(~pixels if white_is_zero and pixels.dtype.kind == "u" else pixels)
    if upright.mode in ("L", "LA", "1"):
        return Picture(np.asarray(upright if upright.mode == "L" else upright.convert("L")))
    if upright.mode == "P":
        return _from_palette(upright)
    red, green, blue = upright.convert("RGB").split()
    if red.tobytes() == green.tobytes() == blue.tobytes():
        return Picture(np.asarray(red))
    return Picture(np.asarray(upright.convert("L")), np.asarray(upright.convert("RGB")))


def _upright(image: ImageFile) -> Image.Image:
    return image if _orientation(image) == 1 else ImageOps.exif_transpose(image)


def _from_luma(image: ImageFile) -> Picture:
    upright = _upright(image)
    luma, *chroma = upright.split()
    grey = all(
        np.abs(np.asarray(c)[::2, ::2].astype(np.int16) - 128).max() < FAINT / 2 for c in chroma
    )
    return Picture(np.asarray(luma), None if grey else np.asarray(upright.convert("RGB")))


def _from_palette(image: Image.Image) -> Picture:
    table = np.array(image.getpalette() or (), np.uint8).reshape(-1, 3)
    grey = np.asarray(image.convert("L"))
    if not np.ptp(table, axis=1).any():
        return Picture(grey)
    indices = np.asarray(image) if is_scale(table) else None
    return Picture(grey, np.asarray(image.convert("RGB")), indices)


def find(path: Path) -> list[Series]:
    """One series for each size of page."""
    pages: dict[tuple[int, int], list[int]] = defaultdict(list)
    with _opened(path) as image:
        if image is None:
            return _tiff_numbers().find(path)
        for page in _page_numbers(image):
            pages[_size(image)].append(page)
    return [
        Series(path, PICTURE.name, header((len(chosen), *size)), partial(_fill, path, chosen))
        for size, chosen in pages.items()
    ]


def _page_numbers(image: Any) -> Iterator[int]:
    """Visit each page that is not a thumbnail."""
    if image.format != "TIFF":
        check_size(getattr(image, "n_frames", 1), *_size(image))
        yield from range(getattr(image, "n_frames", 1))
        return
    page = 0
    while True:
        if page == 0 or not image.tag_v2.get(_SUBFILE_TYPE, 0) & 1:
            yield page
        if image.tag_v2.next == 0:  # Pillow's own count stops quietly at a broken link
            return
        page += 1
        check_size(page + 1, 1, 1)
        image.seek(page)


def _fill(path: Path, pages: Sequence[int], scan: Scan) -> Scan:
    with _opened(path) as image:
        assert image is not None

        def page_at(index: int) -> Picture:
            image.seek(pages[index])
            return _picture(image)

        return with_tissue(scan, Source(page_at, screens=True, was_cut=True))


def volume_of(folder: Path, files: Sequence[Path], shape: Shape, **facts: Any) -> Series:
    """One series with a B-scan from each file."""
    source = Source(lambda index: decode(files[index]), threads=True, screens=True, was_cut=True)
    fill = partial(with_tissue, source=source)
    return Series(folder, "picture folder", header(shape, **facts), fill, tuple(files))
