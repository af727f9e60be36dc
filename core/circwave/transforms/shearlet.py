"""Band-limited shearlets on the two frequency cones, with Meyer windows."""

from math import atan2, degrees, pi

import torch
from torch import Tensor

from circwave.transforms.fourier import RealFilterBank, frequencies, require_levels


class Shearlet(RealFilterBank):
    """An approximation, then 4, 8, 8, 16 … shears a level, coarse to fine.

    The levels are octaves, so doubling the shears at every second one is parabolic scaling. A band
    is named for the lines that it answers to, in degrees anticlockwise from level.
    """

    def __init__(self, shape: tuple[int, int], levels: int = 2) -> None:
        require_levels(levels, shape)
        down, along = frequencies(shape)
        size = torch.maximum(down.abs(), along.abs())
        # The slope within a cone, continued round the square: −1…1 in one cone, 1…3 in the other.
        slope = torch.where(down.abs() >= along.abs(), along / down, 2 - down / along).nan_to_num()
        below = [_falling(size * 2**level * 3 / (2 * pi) - 1) for level in range(levels, 0, -1)]
        below.append(torch.ones(shape))
        squares, labels = [below[0]], ["Shearlet approximation"]
        for scale in range(levels):
            shears = 4 << (scale + 1) // 2
            for shear in range(shears):
                centre = 4 * shear / shears
                distance = ((slope - centre + 2) % 4 - 2).abs() * shears / 4
                squares.append((below[scale + 1] - below[scale]) * _falling(distance))
                labels.append(f"Shearlet {line_angle(centre)}°, level {levels - scale}")
        super().__init__(squares, labels)


def line_angle(slope: float) -> int:
    """The lines whose spectrum lies at a slope that is continued round the square."""
    slope = (slope + 1) % 4 - 1
    return round(degrees(atan2(slope, 1) if slope <= 1 else atan2(1, 2 - slope))) % 180


def _falling(x: Tensor) -> Tensor:
    """The square of Meyer's window: 1 up to 0, 0 from 1, and f(x) + f(1 − x) = 1."""
    x = x.clamp(0, 1)
    return torch.cos(pi / 2 * x**4 * (35 - 84 * x + 70 * x**2 - 20 * x**3)) ** 2
