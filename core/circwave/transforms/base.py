"""What every transform offers."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from circwave.foreground import give_way


class Transform(torch.nn.Module):
    """A non-subsampled, invertible decomposition of images of one shape, with periodic edges."""

    labels: tuple[str, ...]

    def decompose(self, images: Tensor) -> Tensor:
        """(image, row, column) to real or complex coefficients (image, band, row, column)."""
        raise NotImplementedError

    def reconstruct(self, coefficients: Tensor) -> Tensor:
        raise NotImplementedError

    def bands(self, images: Tensor) -> Tensor:
        """The coefficients as real pictures."""
        return self.decompose(images)

    def resized_bands(self, images: Tensor, shape: tuple[int, int]) -> Tensor:
        """The bands at the size that a network takes."""
        return resize(self.bands(images), shape)


def resize(bands: Tensor, shape: tuple[int, int]) -> Tensor:
    """Shrink (image, band, row, column) by averaging."""
    rows, columns = bands.shape[-2:]
    if (rows, columns) == shape:
        return bands
    if (rows, columns) == (2 * shape[0], 2 * shape[1]):  # three times faster than pooling
        pairs = bands[..., ::2, :] + bands[..., 1::2, :]
        return (pairs[..., ::2] + pairs[..., 1::2]).mul_(0.25)
    return functional.adaptive_avg_pool2d(bands, shape)


def magnitude(coefficients: Tensor) -> Tensor:
    """Torch's `abs` guards against overflow, which costs as much as the FFT."""
    give_way()
    if coefficients.is_cpu and not coefficients.requires_grad:
        return torch.from_numpy(np.abs(coefficients.numpy()))
    real, imaginary = torch.view_as_real(coefficients).square().unbind(-1)
    return (real + imaginary).sqrt_()
