"""The shipped network: the first three stages of ConvNeXt (Liu et al., 2022) on the sub-bands.

Its parts are named so that the weights of `timm/convnext_atto.d2_in1k` load.
"""

from collections import OrderedDict
from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.functional import conv2d, pixel_unshuffle

from circwave.networks.evidence import EvidenceNetwork
from circwave.networks.fused import channel_norm, gelu
from circwave.networks.parts import Pointwise

EXPANSION = 4  # of the channels within a block, as published
RIDGE = 1e-3  # keeps bands that are nearly alike from getting large, opposed weights


class ConvNext(EvidenceNetwork):
    pretrained_parts = ("stem", "stages")

    def __init__(
        self,
        bands: int,
        classes: int,
        widths: Sequence[int] = (40, 80, 160),
        blocks: Sequence[int] = (2, 2, 6),
        channels: int = 32,
        skipping: float = 0.1,
        outlines: bool = False,
        expansion: int = EXPANSION,
    ) -> None:
        super().__init__(bands, classes, widths, channels, outlines)
        self.stem = nn.Sequential(nn.Conv2d(bands, widths[0], 2, 2), _ChannelNorm(widths[0]))
        self.stages = nn.ModuleList(
            _stage(before, after, count, skipping * place / 2, expansion)
            for place, (before, after, count) in enumerate(
                zip((widths[0], *widths), widths, blocks, strict=False)
            )
        )
        self.coarse_norm = nn.BatchNorm2d(widths[-1])

    def scales(self, bands: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        fine = self.stages[0](self.stem(bands))
        middle = self.stages[1](fine)
        return fine, middle, self.coarse_norm(self.stages[2](middle)).relu_()

    @torch.no_grad()
    def imitate_stem(self, colour_filters: Tensor, images: Tensor, bands: Tensor) -> None:
        """Make the first layer answer to an image's bands as pretrained filters do to the image,
        as nearly as least squares can."""
        grey_filters = colour_filters.float().sum(1, keepdim=True)
        answers = conv2d(_standardised(images[:, None]), grey_filters, stride=4)
        given, wanted = (
            maps.permute(0, 2, 3, 1).flatten(0, 2).double()
            for maps in (pixel_unshuffle(_standardised(bands), 2), answers)
        )
        spread = given.T @ given + RIDGE * len(given) * torch.eye(given.shape[1])
        filters = self.get_parameter("stem.0.weight")
        filters.copy_(torch.linalg.solve(spread, given.T @ wanted).T.reshape(filters.shape))


class _ChannelNorm(nn.LayerNorm):
    def __init__(self, width: int) -> None:
        super().__init__(width, eps=1e-6)

    def forward(self, input: Tensor) -> Tensor:
        return channel_norm(input, self.weight, self.bias, self.eps)


class _Gelu(nn.GELU):
    def forward(self, input: Tensor) -> Tensor:
        return gelu(input)


class Block(nn.Module):
    """In training, each image skips the block with the chance `skipping` (stochastic depth)."""

    def __init__(self, width: int, skipping: float, expansion: int) -> None:
        super().__init__()
        self.kept = 1 - skipping
        self.conv_dw = nn.Conv2d(width, width, 7, padding=3, groups=width)
        self.norm = _ChannelNorm(width)
        self.mlp = nn.Sequential(
            OrderedDict(
                fc1=Pointwise(width, expansion * width),
                gelu=_Gelu(),
                fc2=Pointwise(expansion * width, width),
            )
        )
        self.gamma = nn.Parameter(torch.full((width,), 0.1))

    def forward(self, maps: Tensor) -> Tensor:
        gain = self.gamma[:, None, None]
        if self.training:
            gain = gain * gain.new_empty(len(maps), 1, 1, 1).bernoulli_(self.kept) / self.kept
        return maps.addcmul(self.mlp(self.norm(self.conv_dw(maps))), gain.to(maps.dtype))


class FoldedBlock(nn.Module):
    """A block for inference, with its gain in its weights. It works on the maps in place."""

    def __init__(self, block: Block) -> None:
        super().__init__()
        self.conv_dw, self.norm, self.mlp = block.conv_dw, block.norm, block.mlp
        weight, bias = self.mlp[-1].parameters()
        weight.mul_(block.gamma[:, None, None, None])
        bias.mul_(block.gamma)

    def forward(self, maps: Tensor) -> Tensor:
        return maps.add_(self.mlp(self.norm(self.conv_dw(maps))))


def _stage(before: int, after: int, blocks: int, skipping: float, expansion: int) -> nn.Sequential:
    """Halves the resolution when it widens."""
    parts: OrderedDict[str, nn.Module] = OrderedDict()
    if before != after:
        parts["downsample"] = nn.Sequential(_ChannelNorm(before), nn.Conv2d(before, after, 2, 2))
    parts["blocks"] = nn.Sequential(*(Block(after, skipping, expansion) for _ in range(blocks)))
    return nn.Sequential(parts)


def _standardised(maps: Tensor) -> Tensor:
    spread, mean = torch.std_mean(maps, (0, 2, 3), keepdim=True)
    return (maps - mean) / (spread.square() + 1e-5).sqrt()
