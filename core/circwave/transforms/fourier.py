"""Transforms that are a bank of filters on the 2-D spectrum."""

from collections.abc import Sequence
from math import pi

import torch
from torch import Tensor

from circwave.transforms.base import Transform


class FilterBank(Transform):
    """A tight frame: the filters' squared magnitudes, averaged over ω and −ω, sum to 1."""

    filters: Tensor

    def __init__(self, filters: Sequence[Tensor], labels: Sequence[str]) -> None:
        super().__init__()
        self.register_buffer(
            "filters", torch.stack([*filters]).to(torch.complex64), persistent=False
        )
        self.labels = tuple(labels)

    def decompose(self, images: Tensor) -> Tensor:
        return torch.fft.ifft2(torch.fft.fft2(images)[:, None] * self.filters)

    def reconstruct(self, coefficients: Tensor) -> Tensor:
        return torch.fft.ifft2((torch.fft.fft2(coefficients) * self.filters.conj()).sum(1)).real

    def bands(self, images: Tensor) -> Tensor:
        return self.decompose(images).real


class RealFilterBank(FilterBank):
    """Zero-phase filters, given by their squares. The bands are real, so half a spectrum does."""

    def __init__(self, squares: Sequence[Tensor], labels: Sequence[str]) -> None:
        # On an even side π and −π share one sample, which must suit both.
        even = [(s + s.flip(0, 1).roll((1, 1), (0, 1))) / 2 for s in squares]
        super().__init__([s[:, : s.shape[1] // 2 + 1].clamp(min=0).sqrt() for s in even], labels)

    def decompose(self, images: Tensor) -> Tensor:
        return torch.fft.irfft2(torch.fft.rfft2(images)[:, None] * self.filters, images.shape[-2:])

    def reconstruct(self, coefficients: Tensor) -> Tensor:
        spectrum = (torch.fft.rfft2(coefficients) * self.filters).sum(1)
        return torch.fft.irfft2(spectrum, coefficients.shape[-2:])


def frequencies(shape: tuple[int, int]) -> tuple[Tensor, Tensor]:
    """Radians per pixel down the rows (a column vector) and along them (a row vector)."""
    down, along = (2 * pi * torch.fft.fftfreq(n, dtype=torch.float64) for n in shape)
    return down[:, None], along[None, :]


def require_levels(levels: int, shape: tuple[int, int]) -> None:
    most = min(shape).bit_length() - 2
    if not 1 <= levels <= most:
        raise ValueError(f"there must be 1 to {most} levels")
