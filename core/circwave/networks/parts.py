"""Small layers that the networks share."""

from torch import Tensor, nn
from torch.nn.functional import interpolate


class Pointwise(nn.Conv2d):
    """A 1×1 convolution that oneDNN runs. Torch's other routines, matrix products among them, are
    less than half as fast on AMD's processors with AVX-512."""

    def __init__(self, before: int, after: int, bias: bool = True) -> None:
        # Dilation changes nothing at this size, but makes torch choose oneDNN for a small batch.
        super().__init__(before, after, 1, dilation=2, bias=bias)

    def forward(self, input: Tensor) -> Tensor:
        if len(input) > 1:
            return super().forward(input)
        rows = input.permute(0, 2, 3, 1)[0, :, None].permute(0, 3, 1, 2)  # as a batch, likewise
        return super().forward(rows).permute(2, 0, 3, 1).permute(0, 3, 1, 2)


def normalised(convolution: nn.Conv2d) -> nn.Sequential:
    return nn.Sequential(convolution, nn.BatchNorm2d(convolution.out_channels))


def mixing(before: int, after: int) -> nn.Sequential:
    return normalised(Pointwise(before, after, bias=False))


def doubled(maps: Tensor) -> Tensor:
    return interpolate(maps, scale_factor=2, mode="bilinear")
