"""The non-subsampled contourlet transform: a pyramid, then a tree of fan filters on each level."""

from collections.abc import Sequence
from math import comb

import torch
from torch import Tensor

from circwave.transforms.fourier import RealFilterBank, frequencies, require_levels
from circwave.transforms.shearlet import line_angle

PYRAMID_FLATNESS, FAN_FLATNESS = 10, 16
DEEPEST_TREE = 5


class Contourlet(RealFilterBank):
    """`levels` gives the depth of each level's tree, coarse to fine: (2, 3) is 4 and 8 directions.

    Every two-channel split is a maximally flat half-band filter mapped to two dimensions and
    upsampled. A band is named for the lines that it answers to, in degrees anticlockwise.
    """

    def __init__(self, shape: tuple[int, int], levels: Sequence[int] | int = (2, 3)) -> None:
        depths = [levels] if isinstance(levels, int) else list(levels)
        require_levels(len(depths), shape)
        if not all(0 <= depth <= DEEPEST_TREE for depth in depths):
            raise ValueError(f"each level's depth must be 0 to {DEEPEST_TREE}")
        down, along = frequencies(shape)
        remainder = torch.ones(shape, dtype=torch.float64)
        bands: dict[str, Tensor] = {}
        for level, depth in enumerate(reversed(depths)):
            y, x = down * 2**level, along * 2**level
            low = _half_band((1 + y.cos()) * (1 + x.cos()) / 2 - 1, PYRAMID_FLATNESS)
            bands = {
                f"Contourlet {direction}, level {level + 1}": remainder * (1 - low) * wedge
                for direction, wedge in _directions(y, x, depth).items()
            } | bands
            remainder = remainder * low
        super().__init__([remainder, *bands.values()], ["Contourlet approximation", *bands])


def _directions(y: Tensor, x: Tensor, depth: int) -> dict[str, Tensor]:
    if depth == 0:
        return {"all directions": torch.ones(())}
    fan = _half_band((x.cos() - y.cos()) / 2, FAN_FLATNESS)
    wedges = {line_angle(slope): fan * wedge for slope, wedge in _wedges(y, x, depth - 1)}
    wedges |= {line_angle(2 - slope): (1 - fan) * w for slope, w in _wedges(x, y, depth - 1)}
    return {f"{angle}°": wedges[angle] for angle in sorted(wedges)}


def _wedges(main: Tensor, cross: Tensor, depth: int) -> list[tuple[float, Tensor]]:
    """Halve a cone `depth` times. Returns each wedge with the slope, cross/main, at its middle."""
    wedges = [(0.0, torch.ones(()))]
    for stage in range(depth):
        halves = []
        for slope, wedge in wedges:
            # The fan filter, upsampled by the shear that lays its edge along this slope.
            edge = main.sin() * (2**stage * (cross - slope * main)).sin()
            upper, step = _half_band(edge, FAN_FLATNESS), 0.5 ** (stage + 1)
            halves += [(slope - step, wedge * (1 - upper)), (slope + step, wedge * upper)]
        wedges = halves
    return wedges


def _half_band(x: Tensor, flatness: int) -> Tensor:
    """The polynomial that rises from 0 at −1 to 1 at 1, as flat as can be at both."""
    p = (1 + x) / 2
    tail = torch.stack([comb(flatness - 1 + k, k) * (1 - p) ** k for k in range(flatness)])
    return p**flatness * tail.sum(0)
