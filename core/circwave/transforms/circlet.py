"""Circlets (Chauris et al., Computers & Geosciences 37, 2011): filters that answer to circles."""

from collections.abc import Sequence
from math import pi

import torch
from torch import Tensor

from circwave.transforms.base import Transform, magnitude


class Circlet(Transform):
    """One complex band for each radius (in pixels) and each frequency ring, radius by radius.

    The filter is `exp(i·|ω|·radius) · F_ring(|ω|)`. With an `aspect` other than 1 the circles
    become ellipses that many times wider than high.
    """

    filters: Tensor

    def __init__(
        self,
        shape: tuple[int, int],
        rings: int = 6,
        radii: Sequence[float] = (0.25, 0.75),
        aspect: float = 1.0,
    ) -> None:
        super().__init__()
        if rings < 2 or not radii:
            raise ValueError("circlets need at least two rings and one radius")
        vertical, horizontal = (2 * pi * torch.fft.fftfreq(n, dtype=torch.float64) for n in shape)
        frequency = torch.hypot(vertical[:, None], aspect * horizontal)
        windows = ring_windows(frequency, rings)
        filters = torch.cat([windows * torch.exp(1j * frequency * radius) for radius in radii])
        self.register_buffer("filters", filters.to(torch.complex64), persistent=False)
        self.radii = tuple(radii)
        self.labels = tuple(f"Circlet r {r:g}, ring {k}" for r in radii for k in range(rings))

    def decompose(self, images: Tensor) -> Tensor:
        return torch.fft.ifft2(torch.fft.fft2(images)[:, None] * self.filters)

    def reconstruct(self, coefficients: Tensor) -> Tensor:
        spectrum = (torch.fft.fft2(coefficients) * self.filters.conj()).sum(1)
        return torch.fft.ifft2(spectrum).real / len(self.radii)

    def bands(self, images: Tensor) -> Tensor:
        return magnitude(self.decompose(images))


def ring_windows(frequency: Tensor, rings: int) -> Tensor:
    """Cosine windows centred from 0 to π whose squares sum to 1, so that the transform inverts."""
    position = frequency.clamp(max=pi) * (rings - 1) / pi
    distance = (position - torch.arange(rings)[:, None, None]).abs()
    return torch.where(distance < 1, torch.cos(distance * pi / 2), 0)
