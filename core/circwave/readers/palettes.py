"""Turn a false-colour B-scan back into grey, by finding the scale of colours that it lies on."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from circwave.readers.pixels import Grey

Colours = NDArray[np.float32]  # (colour, RGB)

_BLACK, _BLUE, _CYAN, _GREEN = (0, 0, 0), (0, 0, 255), (0, 255, 255), (0, 255, 0)
_YELLOW, _RED, _WHITE = (255, 255, 0), (255, 0, 0), (255, 255, 255)
# Scanners do not publish their scales. These are the colours that their pictures run through.
_RAINBOWS = (
    (_BLACK, _BLUE, _GREEN, _YELLOW, _RED, _WHITE),
    (_BLACK, _BLUE, _CYAN, _GREEN, _YELLOW, _RED, _WHITE),
    (_BLUE, _CYAN, _GREEN, _YELLOW, _RED),
    ((0, 25, 120), (5, 130, 148), (5, 195, 30), (45, 220, 5), (230, 240, 8), (255, 15, 5)),
)
_PLOTTING_SCALES = (
    *("jet", "turbo", "rainbow", "nipy_spectral", "gist_rainbow_r", "gist_ncar", "CMRmap"),
    *("hot", "afmhot", "inferno", "magma", "plasma", "viridis", "cividis", "gnuplot2"),
    *("gnuplot", "Spectral_r", "cubehelix", "terrain", "gist_earth", "hsv"),
)
# Mean distances in RGB from a picture's colours to a scale.
_EXACT = 4  # rounding alone
_NEAR = 45  # JPEG mixes the colours of neighbouring speckles; a photograph lies further off
_TRACED_COLOURS = 48
_ONE_PATH = 0.85  # the share of a tree of colours that its trunk has, when they form a scale
_SHORTEST_SCALE = 250  # in RGB; the colours of a fundus photograph span less


@dataclass(frozen=True, eq=False)
class Palette:
    colours: Colours  # for each grey level

    def __call__(self, picture: Grey) -> Grey:
        codes = picture.astype(np.uint32) @ np.array([65536, 256, 1], np.uint32)
        used, places = np.unique(codes, return_inverse=True)
        colours = np.stack([used >> 16, used >> 8 & 255, used & 255], axis=1).astype(np.float32)
        parts = np.array_split(colours, 1 + len(colours) // 4096)
        levels = np.concatenate([_distances(part, self.colours).argmin(axis=1) for part in parts])
        return levels.astype(np.uint8)[places].reshape(picture.shape[:2])


def palette_of(picture: Grey) -> Palette | None:
    """The scale that an RGB picture was drawn with, if it was drawn with one."""
    rows, columns, _ = picture.shape
    sample = picture[:: 1 + rows // 128, :: 1 + columns // 48].reshape(-1, 3)
    # Each colour once, or the vitreous alone would choose. Margins and text are of no scale.
    colours = np.unique(sample[np.ptp(sample, axis=1) > 12], axis=0).astype(np.float32)
    if len(colours) < 8:
        return None
    known = min(_known(), key=lambda scale: _misfit(colours, scale))
    misfit = _misfit(colours, known)
    if misfit > _EXACT:
        traced = _traced(picture, sample)
        if traced is not None and _misfit(colours, traced) < min(2 * _EXACT, misfit / 3):
            return Palette(traced)
    reached = known[np.unique(_distances(colours, known).argmin(axis=1))]
    wide = np.linalg.norm(np.ptp(reached, axis=0)) > _SHORTEST_SCALE
    return Palette(known) if misfit < _NEAR and wide else None


def is_scale(table: Grey) -> bool:
    """Whether a file's own table of colours runs smoothly, so that its indices are the greys."""
    steps = np.linalg.norm(np.diff(table.astype(float), axis=0), axis=1)
    return len(table) == 256 and bool(steps.max() < 32 and np.count_nonzero(steps) >= 128)


def _distances(colours: Colours, scale: Colours) -> Colours:
    """Squared, from each colour to each of the scale's."""
    return (colours**2).sum(axis=1)[:, None] - 2 * colours @ scale.T + (scale**2).sum(axis=1)


def _misfit(colours: Colours, scale: Colours) -> float:
    return float(np.sqrt(_distances(colours, scale).min(axis=1).clip(0)).mean())


def _evenly_along(knots: np.ndarray) -> Colours:
    along = np.cumsum(np.linalg.norm(np.diff(knots, axis=0, prepend=knots[:1]), axis=1))
    wanted = np.linspace(0, along[-1], 256)
    return np.stack([np.interp(wanted, along, channel) for channel in knots.T], 1, dtype=np.float32)


@cache
def _known() -> list[Colours]:
    from matplotlib import colormaps

    plotted = (colormaps[name](np.arange(256), bytes=True)[:, :3] for name in _PLOTTING_SCALES)
    return [
        *(_evenly_along(np.array(knots, float)) for knots in _RAINBOWS),
        *(scale.astype(np.float32) for scale in plotted),
    ]


def _traced(picture: Grey, sample: Grey) -> Colours | None:
    """The path through the picture's own colours, from the end that the background is nearer."""
    from scipy.sparse.csgraph import minimum_spanning_tree, shortest_path

    rows, columns, _ = picture.shape
    distinct = np.unique(picture[:: 1 + rows // 256, :: 1 + columns // 256].reshape(-1, 3), axis=0)
    reduced = Image.fromarray(distinct[None]).quantize(_TRACED_COLOURS).convert("RGB")
    knots = np.unique(np.asarray(reduced)[0], axis=0).astype(np.float32)
    tree = minimum_spanning_tree(np.linalg.norm(knots[:, None] - knots, axis=2))
    apart = shortest_path(tree, directed=False)
    start, end = np.unravel_index(apart.argmax(), apart.shape)
    length = apart[start, end]
    if length < max(_ONE_PATH * tree.sum(), _SHORTEST_SCALE):
        return None
    trunk = np.flatnonzero(apart[start] + apart[end] < length + 0.5)
    scale = _evenly_along(knots[trunk[apart[start, trunk].argsort()]])
    background = np.median(_distances(sample.astype(np.float32), scale).argmin(axis=1))
    return scale if background < 128 else scale[::-1]
