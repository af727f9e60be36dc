"""The TIFF files that Pillow cannot read rightly: signed and real numbers, and ImageJ's stacks."""

from collections import defaultdict
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from tifffile import PHOTOMETRIC, TiffFile, TiffPage

from circwave.readers.binary import open_binary
from circwave.readers.faults import WORKING_EXPORT, Unreadable, check_size
from circwave.readers.series import Series, header
from circwave.readers.sniff import PICTURE
from circwave.readers.tissue import Picture, Source, with_tissue
from circwave.scan import Former, Scan


def find(path: Path) -> list[Series]:
    """One series for each size of page."""
    pages: dict[tuple[int, int], list[int]] = defaultdict(list)
    with path.open("rb") as file, TiffFile(file, name=path.name) as tiff:
        first = tiff.pages.first
        images = int((tiff.imagej_metadata or {}).get("images", 1))
        if images > 1 and len(tiff.pages) == 1:
            return [_stack(path, first, images, tiff.byteorder)]
        for number, page in enumerate(each.aspage() for each in tiff.pages):
            check_size(number + 1, 1, 1)
            if number == 0 or not page.is_reduced:
                pages[page.imagelength, page.imagewidth].append(number)
    return [
        Series(path, PICTURE.name, header((len(chosen), *size)), partial(_fill, path, chosen))
        for size, chosen in pages.items()
    ]


def first_size(path: Path) -> tuple[int, int]:
    with path.open("rb") as file, TiffFile(file, name=path.name) as tiff:
        return tiff.pages.first.imagelength, tiff.pages.first.imagewidth


def first_picture(path: Path) -> Picture:
    with path.open("rb") as file, TiffFile(file, name=path.name) as tiff:
        return _picture(tiff.pages.first)


def _fill(path: Path, pages: list[int], scan: Scan) -> Scan:
    with path.open("rb") as file, TiffFile(file, name=path.name) as tiff:

        def page_at(index: int) -> Picture:
            return _picture(tiff.pages[pages[index]].aspage())

        return with_tissue(scan, Source(page_at, screens=True, was_cut=True))


def _picture(page: TiffPage) -> Picture:
    check_size(1, page.imagelength, page.imagewidth)
    if page.samplesperpixel > 4 or page.imagedepth > 1 or page.dtype is None:
        raise Unreadable(f"its pixels are of a kind that CircWave cannot read. {WORKING_EXPORT}")
    pixels = page.asarray(maxworkers=1)
    return _as_shown(
        np.moveaxis(pixels, page.axes.find("S"), -1) if pixels.ndim > 2 else pixels, page
    )


def _as_shown(pixels: np.ndarray, page: TiffPage) -> Picture:
    if pixels.ndim > 2:
        if pixels.dtype == np.uint8 and pixels.shape[2] >= 3:
            return Picture.of(np.ascontiguousarray(pixels[..., :3]))
        pixels = pixels[..., :3].mean(axis=2) if pixels.shape[2] >= 3 else pixels[..., 0]
    white_is_zero = page.photometric == PHOTOMETRIC.MINISWHITE and pixels.dtype.kind == "u"
    return Picture(~pixels if white_is_zero else pixels)


def _stack(path: Path, page: TiffPage, count: int, byte_order: str) -> Series:
    """ImageJ may describe the first image only, and let the others follow its pixels."""
    described = header((count, page.imagelength, page.imagewidth))
    if not page.is_contiguous or page.dtype is None:
        raise Unreadable(f"the file is cut short, with 1 of its {count} B-scans")
    start, number_type = page.dataoffsets[0], page.dtype.newbyteorder(byte_order).str  # type: ignore[arg-type]
    with open_binary(path) as file:
        file.require(start, count * page.nbytes, f"B-scan {count}")

    def fill(scan: Scan) -> Scan:
        with open_binary(path) as file:

            def image_at(index: int) -> Picture:
                place = start + index * page.nbytes
                return _as_shown(file.array(place, number_type, page.shape, "a B-scan"), page)

            source = Source(image_at, screens=True, was_cut=True)
            alone = with_tissue(replace(scan, pixels=scan.pixels[:1]), source)
            return replace(with_tissue(scan, source), former=alone.former or Former.of(alone))

    return Series(path, PICTURE.name, described, fill)
