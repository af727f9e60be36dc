"""Grad-CAM (Selvaraju et al., 2017) of a classifier's scores."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor

from circwave.networks.base import Activations


def grad_cam(
    activations: Activations, classifier: Callable[[Tensor], Tensor], classes: Sequence[int]
) -> Tensor:
    """Maps (image, class, row, column) in units of the score, never stretched to fill a range.

    A channel's weight is the sum of the score's gradient over its map. Pooling passes each
    feature's gradient on undiminished, so that sum is found without going back through the maps.
    """
    count, channels = activations.maps.shape[:2]
    with torch.enable_grad():
        features = activations.features.detach().float().repeat(len(classes), 1).requires_grad_()
        scores = classifier(features).view(len(classes), count, -1)
        wanted = torch.stack([scores[place, :, k].sum() for place, k in enumerate(classes)])
        (gradient,) = torch.autograd.grad(wanted.sum(), features)
    weights = gradient.view(len(classes), count, channels, -1).sum(3)
    return torch.einsum("knc,nchw->nkhw", weights, activations.maps.detach().float()).relu_()
