"""The shipped network: a small residual CNN that ends in fine maps of lesion evidence."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.functional import interpolate

from circwave.networks.base import FAULTS, FINDINGS, Activations, Network
from circwave.networks.resnet import residual_stage


class LesionNetwork(Network):
    """Coarse context is brought back to a quarter of the image's resolution, where one druse
    still differs from the next. The features are each map's peak and mean, so a lesion counts
    the same wherever it lies."""

    input_shape = (48, 128)
    head: nn.Linear

    def __init__(
        self,
        bands: int,
        classes: int,
        widths: Sequence[int] = (32, 64, 128),
        blocks: Sequence[int] = (1, 2, 2),
        channels: int = 32,
    ) -> None:
        super().__init__()
        fine, middle, coarse = widths
        self.norm = nn.BatchNorm2d(bands, affine=False)
        self.stem = _convolution(bands, fine, size=4, stride=2)
        self.layer1 = residual_stage(fine, fine, blocks[0])
        self.layer2 = residual_stage(fine, middle, blocks[1])
        self.layer3 = residual_stage(middle, coarse, blocks[2])
        self.from_coarse = _convolution(coarse, 2 * channels)
        self.from_middle = _convolution(middle, 2 * channels)
        self.merge = _convolution(2 * channels, channels, size=3)
        self.from_fine = _convolution(fine, channels)
        self.evidence = _convolution(channels, channels)
        self.head = nn.Linear(2 * channels, classes)
        self.screen = nn.Linear(2 * coarse, len(FAULTS) + len(FINDINGS))

    def forward(self, bands: Tensor) -> Activations:
        fine = self.layer1(self.stem(self.norm(bands)).relu_())
        middle = self.layer2(fine)
        coarse = self.layer3(middle)
        maps = self.from_middle(middle).add_(_doubled(self.from_coarse(coarse))).relu_()
        maps = self.from_fine(fine).add_(_doubled(self.merge(maps))).relu_()
        maps = self.evidence(maps).relu_()
        faults, findings = self.screen(_peak_and_mean(coarse)).split(len(FAULTS), 1)
        return Activations(maps, _peak_and_mean(maps), faults, findings)

    def disease_maps(self, maps: Tensor) -> Tensor:
        """What the head's Grad-CAM shows for each class against the first. Training fits these
        to lesion outlines, and the SVM, which weighs the same features, inherits that."""
        weights = self.head.weight.view(len(self.head.weight), -1, 2).sum(2)
        return torch.einsum("kc,nchw->nkhw", weights[1:] - weights[0], maps)


def _convolution(before: int, after: int, size: int = 1, stride: int = 1) -> nn.Sequential:
    convolution = nn.Conv2d(before, after, size, stride, (size - 1) // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(after))


def _doubled(maps: Tensor) -> Tensor:
    return interpolate(maps, scale_factor=2, mode="bilinear")


def _peak_and_mean(maps: Tensor) -> Tensor:
    return torch.stack([maps.amax((2, 3)), maps.mean((2, 3))], 2).flatten(1)
