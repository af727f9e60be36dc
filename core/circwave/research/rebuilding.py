"""A B-scan rebuilt from some of its sub-bands."""

from collections.abc import Collection

import torch
from torch import Tensor

from circwave.transforms.base import Transform
from circwave.transforms.fourier import frequencies


def rebuild(transform: Transform, images: Tensor, off: Collection[int]) -> Tensor:
    """The images without the bands in `off`.

    Their mean brightness stays, since the fine bands alone swing about zero and half would be lost.
    """
    coefficients = transform.decompose(images).clone()
    coefficients[:, sorted(off)] = 0
    rebuilt = transform.reconstruct(coefficients)
    return rebuilt + (images - rebuilt).mean((1, 2), keepdim=True)


def coarse_and_fine(transform: Transform, image: Tensor) -> tuple[list[int], list[int]]:
    """The bands in two halves, by the mean frequency that each passes."""
    dot = torch.zeros_like(image)
    dot[0, 0] = 1
    power = torch.fft.fft2(transform.decompose(dot[None])[0]).abs().square().cpu()
    frequency = torch.hypot(*frequencies((len(dot), len(dot[0]))))
    mean = (power * frequency).sum((1, 2)) / power.sum((1, 2))
    order = mean.round(decimals=4).argsort(stable=True).tolist()
    middle = (len(order) + 1) // 2
    return sorted(order[:middle]), sorted(order[middle:])
