"""A 1×1 convolution that is fast on one core."""

from torch import nn


def pointwise(before: int, after: int, bias: bool = True) -> nn.Conv2d:
    # Dilation changes nothing at this size, but without it torch gives a small batch on one
    # thread to a routine less than half as fast as oneDNN's.
    return nn.Conv2d(before, after, 1, dilation=2, bias=bias)
