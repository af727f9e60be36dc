"""Networks that end in fine maps of lesion evidence, and screen the picture too."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from circwave.networks.base import FAULTS, SIGNS, Activations, Network
from circwave.networks.fused import channels_last, joined
from circwave.networks.outliner import Outliner
from circwave.networks.parts import mixing, normalised

FIRST_FAULTS, FIRST_SIGNS = 7, 2  # those that need no outlining network


class EvidenceNetwork(Network):
    """Coarse context is brought back to a quarter of the image's resolution, where one druse
    still differs from the next. The features are each map's peak and mean, so a lesion counts
    the same wherever it lies."""

    input_shape = (48, 128)
    head: nn.Linear

    def __init__(
        self, bands: int, classes: int, widths: Sequence[int], channels: int, outlines: bool
    ) -> None:
        super().__init__()
        fine, middle, coarse = widths
        self.norm = nn.BatchNorm2d(bands, affine=False)
        self.from_coarse = mixing(coarse, 2 * channels)
        self.from_middle = mixing(middle, 2 * channels)
        self.merge = normalised(nn.Conv2d(2 * channels, channels, 3, padding=1, bias=False))
        self.from_fine = mixing(fine, channels)
        self.evidence = mixing(channels, channels)
        self.head = nn.Linear(2 * channels, classes)
        self.screen = nn.Linear(2 * coarse, FIRST_FAULTS + FIRST_SIGNS)
        self.outliner = Outliner(bands, fine, 2 * channels) if outlines else None
        if outlines:
            self.more_faults = nn.Linear(2 * coarse, len(FAULTS) - FIRST_FAULTS)
            self.more_signs = nn.Linear(2 * coarse, len(SIGNS) - FIRST_SIGNS)

    def scales(self, bands: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The trunk's maps at a half, a quarter and an eighth of the bands' size."""
        raise NotImplementedError

    def forward(self, bands: Tensor) -> Activations:
        bands = channels_last(self.norm(bands))
        fine, middle, coarse = self.scales(bands)
        context = joined(self.from_middle(middle), self.from_coarse(coarse))
        maps = self.evidence(joined(self.from_fine(fine), self.merge(context))).relu_()
        summary = _peak_and_mean(coarse)
        faults, signs = self.screen(summary).split(FIRST_FAULTS, 1)
        if self.outliner is None:
            return Activations(maps, _peak_and_mean(maps), faults, signs)
        faults = torch.cat([faults, self.more_faults(summary)], 1)
        signs = torch.cat([signs, self.more_signs(summary)], 1)
        outlines = self.outliner(bands, fine, context)
        return Activations(maps, _peak_and_mean(maps), faults, signs, *outlines)

    def class_maps(self, maps: Tensor) -> Tensor:
        """The head's Grad-CAM for each class. Training fits their differences to lesion outlines,
        and the SVM, which weighs the same features, inherits that."""
        weights = self.head.weight.view(len(self.head.weight), -1, 2).sum(2)
        return torch.einsum("kc,nchw->nkhw", weights, maps)


def _peak_and_mean(maps: Tensor) -> Tensor:
    return torch.stack([maps.amax((2, 3)), maps.mean((2, 3))], 2).flatten(1)
