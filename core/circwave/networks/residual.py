"""A small residual trunk, which learns well without pretrained weights."""

from collections.abc import Sequence

from torch import Tensor, nn

from circwave.networks.evidence import EvidenceNetwork
from circwave.networks.parts import normalised
from circwave.networks.resnet import residual_stage


class ResidualNetwork(EvidenceNetwork):
    def __init__(
        self,
        bands: int,
        classes: int,
        widths: Sequence[int] = (32, 64, 128),
        blocks: Sequence[int] = (1, 2, 2),
        channels: int = 32,
        outlines: bool = False,
    ) -> None:
        super().__init__(bands, classes, widths, channels, outlines)
        fine, middle, coarse = widths
        self.stem = normalised(nn.Conv2d(bands, fine, 4, 2, 1, bias=False))
        self.layer1 = residual_stage(fine, fine, blocks[0])
        self.layer2 = residual_stage(fine, middle, blocks[1])
        self.layer3 = residual_stage(middle, coarse, blocks[2])

    def scales(self, bands: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        fine = self.layer1(self.stem(bands).relu_())
        middle = self.layer2(fine)
        return fine, middle, self.layer3(middle)
