"""The dual-tree complex wavelet transform (Kingsbury), without its subsampling."""

from math import sqrt

import torch
from torch import Tensor

from circwave.transforms.fourier import FilterBank, frequencies, require_levels

# Kingsbury's orthonormal 10-tap Q-shift low-pass filter. It lags a quarter of a sample less than
# its middle and its reverse a quarter more, which makes the two trees a Hilbert pair.
Q_SHIFT = (0.03516384, 0, -0.08832942, 0.23389032, 0.76027237, 0.5875183, 0, -0.11430184, 0, 0)


class DualTree(FilterBank):
    """An approximation, then six complex bands a level, coarse to fine.

    A band is named for the lines that it answers to, in degrees anticlockwise from level. A network
    sees the real parts, as in the paper.
    """

    def __init__(self, shape: tuple[int, int], levels: int = 2) -> None:
        require_levels(levels, shape)
        down, along = frequencies(shape)
        filters, labels = [], []
        for level in range(levels, 0, -1):
            low_y, high_y = _complex_pair(down, level)
            low_x, high_x = _complex_pair(along, level)
            mirror_low_x, mirror_high_x = (f.conj() for f in _complex_pair(-along, level))
            oriented = {
                15: high_y * low_x,
                45: high_y * high_x,
                75: low_y * high_x,
                105: low_y * mirror_high_x,
                135: high_y * mirror_high_x,
                165: high_y * mirror_low_x,
            }
            filters += [band / sqrt(8) for band in oriented.values()]
            labels += [f"Dual tree {angle}°, level {level}" for angle in oriented]
        smooth = _tree(down, levels, second=False)[0] * _tree(along, levels, second=False)[0]
        super().__init__([smooth.abs() + 0j, *filters], ["Dual tree approximation", *labels])


def _complex_pair(frequency: Tensor, level: int) -> tuple[Tensor, Tensor]:
    """The scaling function and the wavelet, each tree a + i·tree b, on positive frequencies."""
    low_a, high_a = _tree(frequency, level, second=False)
    low_b, high_b = _tree(frequency, level, second=True)
    return low_a + 1j * low_b, high_a + 1j * high_b


def _tree(frequency: Tensor, level: int, *, second: bool) -> tuple[Tensor, Tensor]:
    """The low-pass and high-pass responses of one tree, centred on the pixel."""
    taps = torch.tensor(Q_SHIFT, dtype=torch.float64) / sqrt(2)
    places = torch.arange(len(taps))

    def split(low_pass: Tensor, step: int, centre: float) -> tuple[Tensor, Tensor]:
        phases = torch.exp(-1j * frequency[..., None] * (places - centre) * step)
        return (phases * low_pass).sum(-1), (phases * low_pass.flip(0) * (-1) ** places).sum(-1)

    # At the first level the trees share their filters and are one whole sample apart.
    low, high = split(taps, 1, 4 if second else 5)
    for coarser in range(1, level):
        next_low, next_high = split(taps.flip(0) if second else taps, 2**coarser, 4.5)
        low, high = low * next_low, low * next_high
    return low, high
