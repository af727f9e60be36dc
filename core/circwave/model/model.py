"""Preprocessed images to probabilities and heat maps."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from circwave.model.extractor import Extractor
from circwave.model.gradcam import grad_cam
from circwave.model.svm import Svm
from circwave.networks.base import Activations
from circwave.results import NORMAL

TYPICAL_HEAT = 1.25  # its tanh is 0.85 of the colour scale


@dataclass(frozen=True)
class Calibration:
    sharpness: float = 1  # from the SVM's scores to log-odds
    heat_scale: float = 1  # the Grad-CAM peak of a typical diseased scan
    farthest: float = 1e30  # from the nearest support vector, for a scan to count as familiar
    knows_neovascular: bool = False  # its data told new vessels from drusen


class Readout(NamedTuple):
    """One row for each image."""

    probabilities: Tensor
    strangeness: Tensor  # above 1, unlike anything that the model was fitted to
    faults: Tensor | None  # probabilities of `FAULTS`
    findings: Tensor | None  # probabilities of `FINDINGS`
    heat: Tensor | None  # bytes: (image, disease, row, column)


class Model(nn.Module):
    def __init__(
        self,
        extractor: Extractor,
        svm: Svm,
        classes: Sequence[str],
        calibration: Calibration,
        provenance: Mapping[str, Any],
    ) -> None:
        super().__init__()
        self.extractor, self.svm = extractor, svm
        self.classes, self.calibration, self.provenance = tuple(classes), calibration, provenance
        self.diseases = tuple(name for name in classes if name != NORMAL)
        self.eval()

    @property
    def device(self) -> torch.device:
        return self.svm.vectors.device

    @torch.no_grad()
    def forward(self, images: Tensor, heatmaps: bool = False) -> Readout:
        activations: Activations = self.extractor(images)
        features = activations.features
        faults, findings, heat = activations.faults, activations.findings, None
        if heatmaps:
            # Faint evidence fades, and strong evidence is not clipped, so it keeps its peak.
            heat = self.evidence(activations).div_(self.calibration.heat_scale)
            heat = (
                (heat * heat.sqrt()).mul_(TYPICAL_HEAT).tanh_().mul_(255).round_().to(torch.uint8)
            )
        return Readout(
            (self.svm(features) * self.calibration.sharpness).softmax(1),
            self.distances(features) / self.calibration.farthest,
            None if faults is None else faults.softmax(1),
            None if findings is None else findings.sigmoid(),
            heat,
        )

    def evidence(self, activations: Activations) -> Tensor:
        return grad_cam(activations, self.svm, [self.classes.index(d) for d in self.diseases])

    def distances(self, features: Tensor) -> Tensor:
        return torch.cdist(features, self.svm.vectors).amin(1)
