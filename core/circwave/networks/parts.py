"""Small layers that the networks share."""

from torch import Tensor, nn
from torch.nn.functional import interpolate


def pointwise(before: int, after: int, bias: bool = True) -> nn.Conv2d:
    # Dilation changes nothing at this size, but without it torch gives a small batch on one
    # thread to a routine less than half as fast as oneDNN's.
    return nn.Conv2d(before, after, 1, dilation=2, bias=bias)


def normalised(convolution: nn.Conv2d) -> nn.Sequential:
    return nn.Sequential(convolution, nn.BatchNorm2d(convolution.out_channels))


def mixing(before: int, after: int) -> nn.Sequential:
    return normalised(pointwise(before, after, bias=False))


def doubled(maps: Tensor) -> Tensor:
    return interpolate(maps, scale_factor=2, mode="bilinear")
