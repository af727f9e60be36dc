"""Networks that end in fine maps of lesion evidence, and screen the picture too."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.functional import interpolate

from circwave.networks.base import FAULTS, FINDINGS, Activations, Network
from circwave.networks.pointwise import pointwise


class EvidenceNetwork(Network):
    """Coarse context is brought back to a quarter of the image's resolution, where one druse
    still differs from the next. The features are each map's peak and mean, so a lesion counts
    the same wherever it lies."""

    input_shape = (48, 128)
    head: nn.Linear

    def __init__(self, bands: int, classes: int, widths: Sequence[int], channels: int) -> None:
        super().__init__()
        fine, middle, coarse = widths
        self.norm = nn.BatchNorm2d(bands, affine=False)
        self.from_coarse = _mixing(coarse, 2 * channels)
        self.from_middle = _mixing(middle, 2 * channels)
        self.merge = normalised(nn.Conv2d(2 * channels, channels, 3, padding=1, bias=False))
        self.from_fine = _mixing(fine, channels)
        self.evidence = _mixing(channels, channels)
        self.head = nn.Linear(2 * channels, classes)
        self.screen = nn.Linear(2 * coarse, len(FAULTS) + len(FINDINGS))

    def scales(self, bands: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The trunk's maps at a half, a quarter and an eighth of the bands' size."""
        raise NotImplementedError

    def forward(self, bands: Tensor) -> Activations:
        fine, middle, coarse = self.scales(self.norm(bands))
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


def normalised(convolution: nn.Conv2d) -> nn.Sequential:
    return nn.Sequential(convolution, nn.BatchNorm2d(convolution.out_channels))


def _mixing(before: int, after: int) -> nn.Sequential:
    return normalised(pointwise(before, after, bias=False))


def _doubled(maps: Tensor) -> Tensor:
    return interpolate(maps, scale_factor=2, mode="bilinear")


def _peak_and_mean(maps: Tensor) -> Tensor:
    return torch.stack([maps.amax((2, 3)), maps.mean((2, 3))], 2).flatten(1)
