"""PNG, JPEG, BMP and TIFF: single pictures, multi-page files and lists of files."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
from PIL import ImageOps
from PIL.ImageFile import ImageFile

from circwave.readers import screen
from circwave.readers.faults import Unreadable, check_size, reading
from circwave.readers.pixels import Grey, narrowed, stack
from circwave.readers.series import Series, Shape, header
from circwave.readers.sniff import PICTURE
from circwave.scan import Fundus, Scan

# Naming the plug-in spares `Image.open` from importing all forty of them.
_PLUGINS = {b"\xff\xd8": "Jpeg", b"\x89P": "Png", b"BM": "Bmp", b"II": "Tiff", b"MM": "Tiff"}
_SUBFILE_TYPE, _PHOTOMETRIC, _ORIENTATION = 254, 262, 274  # TIFF and Exif tags


def read_picture(path: str | Path) -> Grey:
    """One picture file as 8-bit grey, (row, column), with nothing cut out."""
    return np.require(narrowed(decode(Path(path)))[0], requirements="W")


def decode(path: Path) -> np.ndarray:
    """Grey pixels at the depth of the file."""
    with opened(path) as image:
        return _grey(image)


def picture_size(path: Path) -> tuple[int, int]:
    with opened(path) as image:
        return _size(image)


@contextmanager
def opened(path: Path) -> Iterator[ImageFile]:
    with reading(path), path.open("rb") as file:
        start = file.read(2)
        if start not in _PLUGINS:
            raise Unreadable("it is no PNG, JPEG, TIFF or BMP picture" if start else "it is empty")
        file.seek(0)
        name = _PLUGINS[start]
        image = getattr(import_module(f"PIL.{name}ImagePlugin"), f"{name}ImageFile")(file)
        check_size(1, *_size(image))
        yield image


def _orientation(image: ImageFile) -> int:
    return image.getexif().get(_ORIENTATION, 1) if "exif" in image.info else 1


def _size(image: ImageFile) -> tuple[int, int]:
    on_its_side = _orientation(image) in (5, 6, 7, 8)
    return (image.width, image.height) if on_its_side else (image.height, image.width)


def _grey(image: ImageFile) -> np.ndarray:
    image.draft("L", None)  # a colour JPEG need not decode its colours
    upright = image if _orientation(image) == 1 else ImageOps.exif_transpose(image)
    if upright.mode[0] not in "IF":
        return np.asarray(upright if upright.mode == "L" else upright.convert("L"))
    pixels = np.asarray(upright)
    white_is_zero = getattr(image, "tag_v2", {}).get(_PHOTOMETRIC) == 0
    return ~pixels if white_is_zero and pixels.dtype.kind == "u" else pixels


def find(path: Path) -> list[Series]:
    """One series for each size of page."""
    pages: dict[tuple[int, int], list[int]] = defaultdict(list)
    with opened(path) as image:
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
    with opened(path) as image:

        def page_at(index: int) -> np.ndarray:
            image.seek(pages[index])
            return _grey(image)

        return _assembled(scan, path, page_at, threads=False)


def volume_of(folder: Path, files: Sequence[Path], shape: Shape, **facts: Any) -> Series:
    """One series with a B-scan from each file."""

    def fill(scan: Scan) -> Scan:
        return _assembled(scan, files[0], lambda index: decode(files[index]), threads=True)

    return Series(folder, "picture folder", header(shape, **facts), fill, tuple(files))


def show_other_eyes(files: Sequence[Path], rows: int, columns: int) -> bool:
    """Whether these are screen exports whose fundus pictures say that they are not one scan."""
    if not screen.may_be_export(rows, columns):
        return False
    first = read_picture(files[0])
    layout = screen.find_layout(first)
    return layout is not None and not all(
        screen.same_fundus(first[layout.fundus], read_picture(file)[layout.fundus])
        for file in files[1:]
    )


def _assembled(
    scan: Scan, first_file: Path, frame_at: Callable[[int], np.ndarray], *, threads: bool
) -> Scan:
    """Add the pixels, cut down to the B-scan if the pictures are screen exports."""
    first = frame_at(0)
    grey = narrowed(first)[0]
    layout = screen.find_layout(grey)
    area = layout.bscan if layout else np.s_[:, :]
    rows, columns = first[area].shape
    shape = (len(scan), rows, columns)
    pixels = stack(shape, lambda i: (frame_at(i) if i else first)[area], threads=threads)
    if layout is None:
        return replace(scan, pixels=pixels)
    with opened(first_file) as image:
        in_colour = image.mode[0] not in "IF" and image.size == grey.shape[::-1]
        uncut = np.asarray(image.convert("RGB")) if in_colour else np.dstack([grey] * 3)
    down, across = layout.bscan
    note = (
        f"This is a screen export. The B-scan was cut out of it: x {across.start}–"
        f"{across.stop - 1}, y {down.start}–{down.stop - 1}."
    )
    return replace(
        scan,
        pixels=pixels,
        fundus=Fundus(np.ascontiguousarray(uncut[layout.fundus])),
        uncut=uncut,
        cut=(across.start, down.start, columns, rows),
        notes=(*scan.notes, note),
    )
