"""Preprocessed images to probabilities and heat maps."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from circwave.findings import OUTLINED
from circwave.foreground import give_way
from circwave.model.extractor import Extractor
from circwave.model.gradcam import grad_cam
from circwave.model.svm import Svm
from circwave.networks.base import SIGNS, Activations
from circwave.networks.fused import pixel_chances
from circwave.results import NORMAL

TYPICAL_HEAT = 1.25  # its tanh is 0.85 of the colour scale
THRESHOLDS = dict.fromkeys((*SIGNS, *OUTLINED), 0.5)


@dataclass(frozen=True)
class Calibration:
    sharpness: float = 1  # from the SVM's scores to log-odds
    heat_scale: float = 1  # the Grad-CAM peak of a typical diseased scan
    farthest: float = 1e30  # from the nearest support vector, for a scan to count as familiar
    heat_steps: int = 1  # see `grad_cam`
    taught: tuple[str, ...] = ()  # the findings that real scans in its data showed it
    # The chance from which a finding counts, on a B-scan or in a pixel.
    thresholds: Mapping[str, float] = field(default_factory=lambda: dict(THRESHOLDS))
    clear_from: float = 0.9  # a less likely finding is faint
    sure_of_disease: float = 0.65
    sure_of_normal: float = 0.8  # higher, since a missed disease costs more than a second look
    doubt_from: float = 0.25  # chance of a fault
    refuse_from: float = 0.6


class ModelOutput(NamedTuple):
    """One row for each image."""

    probabilities: Tensor
    ood_score: Tensor  # above 1, unlike anything that the model was fitted to
    faults: Tensor | None  # probabilities of `FAULTS`
    signs: Tensor | None  # probabilities of `SIGNS`
    heat: Tensor | None  # bytes: (image, disease, row, column)
    lesions: Tensor | None  # chances as bytes: (image, one of `OUTLINED`, row, column)
    lines: Tensor | None  # in rows: (image, ILM or Bruch's membrane, depth or spread, column)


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
    def forward(self, images: Tensor, heatmaps: bool = False) -> ModelOutput:
        """`images` are preprocessed: (image, row, column), as bytes or from 0 to 1."""
        activations: Activations = self.extractor(images)
        features = activations.features
        faults, signs, heat = activations.faults, activations.signs, None
        if heatmaps:
            # Faint evidence fades, and strong evidence is not clipped, so it keeps its peak.
            heat = self.evidence(activations).div_(self.calibration.heat_scale)
            heat = (
                (heat * heat.sqrt()).mul_(TYPICAL_HEAT).tanh_().mul_(255).round_().to(torch.uint8)
            )
        return ModelOutput(
            (self.svm(features) * self.calibration.sharpness).softmax(1),
            self.distances(features) / self.calibration.farthest,
            None if faults is None else faults.softmax(1),
            None if signs is None else signs.sigmoid(),
            heat,
            *_outlines(activations),
        )

    def evidence(self, activations: Activations) -> Tensor:
        """Grad-CAM (image, disease, row, column), in units of the SVM's score."""
        places = [self.classes.index(name) for name in self.diseases]
        return grad_cam(activations, self.svm, places, self.calibration.heat_steps)

    def distances(self, features: Tensor) -> Tensor:
        """From each of (image, feature) to the nearest support vector."""
        return torch.cdist(features, self.svm.vectors).amin(1)


def _outlines(activations: Activations) -> tuple[Tensor | None, Tensor | None]:
    if activations.lesions is None or activations.layers is None:
        return None, None
    give_way()
    lesions = pixel_chances(activations.lesions)
    under = activations.layers.sigmoid()
    rows_in_cell = lesions.shape[2] / under.shape[2]
    lines = torch.stack([(1 - under).sum(2), (under * (1 - under)).sum(2)], 2) * rows_in_cell
    return lesions, lines
