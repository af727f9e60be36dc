"""Bring numbers of any type and range to grey levels."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from circwave.readers import heidelberg
from circwave.readers.pixels import Grey, narrowed

Window = tuple[float, float]  # the values of black and white

_SAMPLED = 2**16  # values of a frame, which place a percentile well enough
_FULL_WHITE = 192  # a scan's brightest pixel lies above this when its depth was guessed right
_DIM_WHITE = 128  # below this, whole numbers are on another scale than 0 to 255, such as per cent
_FAINTEST_WHITE = 48  # bytes darker than this hold labels or nothing, and stay blank
_WASHED_OUT = 0.25  # of the range: no export's vitreous is as light
_LINEAR = 0.12  # of white, below which 95% of values lie only before a display curve
_FEWEST_VALUES = 32  # of anything measured


@dataclass(frozen=True)
class Levels:
    black: float
    white: float
    logarithmic: bool = False

    def __call__(self, frame: np.ndarray) -> Grey:
        with np.errstate(all="ignore"):
            share = (frame.astype(np.float64) - self.black) / (self.white - self.black)
        if self.logarithmic:
            return heidelberg.displayed(share)
        share[~(share < 1e6)] = 0  # not a number, or the huge one that marks an unscanned pixel
        return (share.clip(0, 1) * 255).round().astype(np.uint8)

    @property
    def note(self) -> str:
        curve = " on a logarithmic curve" if self.logarithmic else ""
        return f"Values from {self.black:.5g} to {self.white:.5g} are shown black to white{curve}."


def sample_of(frame: np.ndarray) -> np.ndarray:
    """A few of a frame's values, its extremes among them."""
    values = frame.ravel()
    if values.dtype.kind == "f":
        values = values[np.abs(values) <= min(1e30, float(np.finfo(values.dtype).max))]
    if values.size <= _SAMPLED:
        return values.copy()
    step = values.size // _SAMPLED | 1  # odd, so that it does not keep to the same columns
    return np.append(values[::step], [values.min(), values.max()])


def usual_grey(values: np.ndarray) -> Grey:
    return narrowed(values)[0]


def levels_for(
    values: np.ndarray,
    usual: Callable[[np.ndarray], Grey] = usual_grey,
    window: Window | None = None,
) -> Levels | None:
    """How to show a volume of which `values` is a sample; None if `usual` does it well."""
    distinct = np.unique(values).astype(np.float64)
    if len(distinct) < 2:
        return None
    whole = values.dtype.kind != "f" or bool((distinct == distinct.round()).all())
    if whole and distinct[0] >= 0 and distinct[-1] < _FAINTEST_WHITE:
        return None
    black, white = _range(values, distinct)
    kept = values[(values >= black) & (values <= white)]
    dark, middle, light = np.percentile(kept.astype(np.float64), (5, 50, 95))
    if black >= 0 and light < _LINEAR * white and len(distinct) >= _FEWEST_VALUES:
        # Heidelberg's own raw values end at 1.
        return Levels(0, 1 if 0.25 < white < 2 else white, logarithmic=True)
    black_on_white = light - middle < middle - dark and white - middle < middle - dark
    tops = np.array([kept.max(), values.max()])
    misled = usual(tops[:1])[0] != usual(tops)[0]  # by a hot pixel, about the depth
    if not misled and _shows_well(usual, kept, black_on_white):
        return None
    if window and window[0] < window[1] and _shows_well(Levels(*window), kept, black_on_white):
        return Levels(*window)
    if whole and black >= 0 and _DIM_WHITE <= white <= 255:
        return Levels(0, 255)
    if dark - black > _WASHED_OUT * (white - black) and not black_on_white:
        black = dark  # decibels trail far below the noise floor
    return Levels(black, white) if black < white else None


def levels_for_bytes(brightest: int) -> Levels | None:
    return Levels(0, brightest) if _FAINTEST_WHITE <= brightest < _DIM_WHITE else None


def _range(values: np.ndarray, distinct: np.ndarray) -> Window:
    """The lowest and highest value, apart from padding and hot pixels far from all the rest."""
    if len(distinct) < _FEWEST_VALUES:
        return distinct[0], distinct[-1]
    low, high = np.percentile(distinct, (2, 98))
    near = distinct[distinct >= low - (high - low) / 2]
    bright = np.percentile(values[values < distinct[-1]].astype(np.float64), 99.9)
    return near[0], near[near <= bright + 1.5 * max(bright - near[0], high - low)][-1]


def _shows_well(
    to_grey: Callable[[np.ndarray], Grey], values: np.ndarray, black_on_white: bool
) -> bool:
    ends = np.unique(values)
    grey, shown = to_grey(values), to_grey(ends)
    if len(np.unique(shown)) == len(ends) and values.dtype.kind != "i" and _widened(ends, shown):
        return True
    clipped = max((shown == shown[0]).mean(), (shown == shown[-1]).mean()) > 0.1 + 1 / len(ends)
    washed_out = np.percentile(grey, 5) > _WASHED_OUT * 255 and not black_on_white
    in_order = bool((np.diff(shown.astype(int)) >= 0).all())
    return in_order and grey.max() >= _FULL_WHITE and not clipped and not washed_out


def _widened(values: np.ndarray, grey: Grey) -> bool:
    """Whether these were bytes once: each has its own grey, and neighbours differ by one."""
    return bool(grey.max() >= _DIM_WHITE and np.diff(grey.astype(int)).min(initial=2) == 1) and (
        values[0] >= 0
    )
