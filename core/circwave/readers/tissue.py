"""The one step from any picture of a B-scan to plain grey tissue. It says what it did."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from PIL import Image

from circwave.readers import colour, screen
from circwave.readers.appearance import SMALLEST, darkness, is_black_on_white, shows_band, thumbnail
from circwave.readers.levels import Levels, Window, levels_for, levels_for_bytes, sample_of
from circwave.readers.palettes import Palette, palette_of
from circwave.readers.panels import find_panel
from circwave.readers.pixels import Grey, narrowed, stack
from circwave.readers.screen import Area, ScreenLayout
from circwave.scan import Former, Fundus, Scan

FALSE_COLOUR = "The picture is in false colour, which was turned back into grey."
UNKNOWN_COLOURS = "The picture's colours are on no scale, so only their brightness was read."
MARKS = "Coloured marks on the picture were painted out from their surroundings."
BLACK_ON_WHITE = "The picture is black on white, and was turned to white on black."

_WHOLE: Area = (slice(None), slice(None))
_SAMPLED_FRAMES = 16


class Picture(NamedTuple):
    values: np.ndarray  # (row, column) of any number type; the brightness of a colour picture
    rgb: Grey | None = None  # if it has any colour
    indices: Grey | None = None  # into the file's own scale of colours

    @classmethod
    def of(cls, pixels: np.ndarray) -> "Picture":
        """From (row, column) values, or (row, column, RGB) bytes."""
        if pixels.ndim == 2:
            return cls(pixels)
        grey = np.asarray(Image.fromarray(pixels).convert("L"))
        return cls(grey, None if (pixels == grey[..., None]).all() else pixels)

    def within(self, area: Area) -> "Picture":
        rgb, indices = (None if each is None else each[area] for each in self[1:])
        return Picture(self.values[area], rgb, indices)


@dataclass(frozen=True)
class Source:
    picture_at: Callable[[int], Picture]
    threads: bool = False  # whether it may be called from several at once
    screens: bool = False  # whether the pictures could be screen exports
    was_cut: bool = False  # whether release 0.1 looked for a square fundus picture in them
    usual: Callable[[np.ndarray], Grey] | None = None  # where the file states its depth
    window: Window | None = None

    def plain(self, values: np.ndarray) -> np.ndarray:
        return self.usual(values) if self.usual else values


def with_tissue(scan: Scan, source: Source) -> Scan:
    """Add the pixels to a scan's header."""
    first = source.picture_at(0)

    def picture_at(index: int) -> Picture:
        return source.picture_at(index) if index else first

    square = screen.find_layout(narrowed(first.values)[0]) if source.was_cut else None
    layout = _layout(as_grey(first.values), square) if source.screens else None
    area = layout.bscan if layout else _WHOLE
    coloured: list[int] = []
    samples: list[np.ndarray] = []
    sampled = set(np.linspace(0, len(scan) - 1, _SAMPLED_FRAMES).round().tolist())

    def plain_at(index: int) -> np.ndarray:
        picture = picture_at(index).within(area)
        if picture.rgb is not None:
            coloured.append(index)
        if index in sampled and picture.values.dtype != np.uint8:
            samples.append(sample_of(picture.values))
        return source.plain(picture.values)

    size = first.values[area].shape if layout else scan.pixels.shape[1:]
    pixels = stack((len(scan), size[0], size[1]), plain_at, threads=source.threads)
    retouch = _Retouch(replace(scan, pixels=pixels))
    if layout != square:
        once = square.bscan if square else _WHOLE
        rows, columns = first.values[once].shape
        shape = (len(scan), rows, columns)
        then = stack(shape, lambda index: source.plain(picture_at(index).values[once]))
        down, across = ((a.start or 0) - (b.start or 0) for a, b in zip(once, area, strict=True))
        retouch.former = replace(Former.of(replace(scan, pixels=then)), offset=(down, across))
    if samples and (levels := _levels(np.concatenate(samples), source)):
        for index in range(len(scan)):
            retouch.put(index, levels(picture_at(index).values[area]), levels.note)
    retouch.uncolour(sorted(coloured), lambda index: picture_at(index).within(area))
    retouch.stretch()
    retouch.turn_white_on_black()
    scan = retouch.finished()
    return _with_cut(scan, first, layout) if layout else scan


def white_on_black(scan: Scan) -> Scan:
    """The last part of the step, for pixels that are grey levels already."""
    retouch = _Retouch(scan)
    retouch.stretch()
    retouch.turn_white_on_black()
    return retouch.finished()


class _Retouch:
    """Changes a volume in place, having first taken the fingerprint that it used to have."""

    def __init__(self, scan: Scan) -> None:
        self.scan, self.pixels = scan, scan.pixels
        self.former: Former | None = None
        self.notes: dict[str, None] = {}

    def put(self, index: int, bscan: Grey, note: str) -> None:
        self.former = self.former or Former.of(self.scan)
        self.pixels[index] = bscan
        self.notes[note] = None

    def uncolour(self, indices: list[int], picture_at: Callable[[int], Picture]) -> None:
        palette: Palette | None = None
        for index in indices:
            _, rgb, own = picture_at(index)
            assert rgb is not None
            if own is not None:
                self.put(index, own, FALSE_COLOUR)
            elif palette is None and not colour.is_coloured_throughout(rgb):
                if (drawn := colour.marks(rgb)) is not None:
                    self.put(index, colour.painted_out(self.pixels[index], drawn), MARKS)
            elif palette is None and colour.is_tinted(rgb):
                strongest = rgb[::8, ::8].std(axis=(0, 1)).argmax()
                if self.pixels[index].max() < 0.9 * rgb[..., strongest].max():
                    self.put(index, rgb[..., strongest], FALSE_COLOUR)
            elif palette := palette or palette_of(rgb):
                self.put(index, palette(rgb), FALSE_COLOUR)
            else:
                self.notes[UNKNOWN_COLOURS] = None

    def stretch(self) -> None:
        """Only a dim retina: dark noise would come to look like something."""
        levels, middle = (
            levels_for_bytes(int(self.pixels.max())),
            self.pixels[len(self.pixels) // 2],
        )
        if levels and min(middle.shape) >= SMALLEST and shows_band(thumbnail(levels(middle))):
            table = levels(np.arange(256))
            for index, bscan in enumerate(self.pixels):
                self.put(index, table[bscan], levels.note)

    def turn_white_on_black(self) -> None:
        asked = self.pixels[:: 1 + len(self.pixels) // 8]  # some may be blinks
        if 2 * sum(map(is_black_on_white, asked)) >= len(asked):
            for index, bscan in enumerate(self.pixels):
                self.put(index, ~bscan, BLACK_ON_WHITE)

    def finished(self) -> Scan:
        return replace(self.scan, former=self.former, notes=(*self.scan.notes, *self.notes))


def _levels(values: np.ndarray, source: Source) -> Levels | None:
    return levels_for(values, source.usual, source.window) if source.usual else levels_for(values)


def as_grey(values: np.ndarray) -> Grey:
    """One picture's values as grey levels, on a scale of its own."""
    levels = None if values.dtype == np.uint8 else levels_for(sample_of(values))
    return levels(values) if levels else narrowed(values)[0]


def _layout(grey: Grey, square: ScreenLayout | None) -> ScreenLayout | None:
    if (layout := _better(square, find_panel(grey))) and _has_the_retina(grey, layout):
        return layout
    rows, columns = grey.shape
    sample = grey[:: 1 + rows // 32, :: 1 + columns // 32]
    if np.count_nonzero(sample > 191) > sample.size / 6:  # the B-scan may be black on white
        layout = _better(screen.find_layout(~grey), find_panel(~grey))
        if layout and _has_the_retina(~grey, layout) and is_black_on_white(grey[layout.bscan]):
            return layout
    return square


def _better(square: ScreenLayout | None, panel: ScreenLayout | None) -> ScreenLayout | None:
    """The square, unless it leaves a strip of the fundus picture in the B-scan."""
    if square is None or panel is None:
        return square or panel
    (down, bscan), fundus = square.bscan, panel.fundus[1]
    left_in = min(bscan.stop, fundus.stop) - max(bscan.start, fundus.start)
    return panel if left_in > (down.stop - down.start) / 20 else square


def _has_the_retina(grey: Grey, layout: ScreenLayout) -> bool:
    """A B-scan in black on white is a lit panel too, beside which a fundus picture is dark."""
    panel = grey[layout.fundus]
    return not is_black_on_white(panel) or darkness(grey[layout.bscan]) > darkness(~panel)


def layout_of(grey: Grey) -> ScreenLayout | None:
    return _layout(grey, screen.find_layout(grey))


def _with_cut(scan: Scan, first: Picture, layout: ScreenLayout) -> Scan:
    uncut = np.dstack([as_grey(first.values)] * 3) if first.rgb is None else first.rgb
    down, across = layout.bscan
    note = (
        f"This is a screen export. The B-scan was cut out of it: x {across.start}–"
        f"{across.stop - 1}, y {down.start}–{down.stop - 1}."
    )
    return replace(
        scan,
        fundus=Fundus(np.ascontiguousarray(uncut[layout.fundus])),
        uncut=uncut,
        cut=(across.start, down.start, across.stop - across.start, down.stop - down.start),
        notes=(*scan.notes, note),
    )
