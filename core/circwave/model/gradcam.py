"""Grad-CAM (Selvaraju et al., 2017) of a classifier's scores."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor

from circwave.networks.base import Activations


def grad_cam(
    activations: Activations,
    classifier: Callable[[Tensor], Tensor],
    classes: Sequence[int],
    steps: int = 1,
) -> Tensor:
    """Maps (image, class, row, column) in units of the score, never stretched to fill a range.

    A channel's weight is the sum of the score's gradient over its map. Pooling passes each
    feature's gradient on undiminished, so that sum is found without going back through the maps.

    With several `steps`, the gradient is averaged on the way from no evidence to the image's own.
    An RBF kernel is level in the midst of a class, so the gradient at the end alone leaves
    the plainest disease without a map.
    """
    count, channels = activations.maps.shape[:2]
    own = activations.features.detach().float()
    shares = torch.arange(1, steps + 1, device=own.device) / steps
    with torch.enable_grad():
        features = (
            (shares[:, None, None] * own).flatten(0, 1).repeat(len(classes), 1).requires_grad_()
        )
        scores = classifier(features).view(len(classes), steps * count, -1)
        wanted = torch.stack([scores[place, :, k].sum() for place, k in enumerate(classes)])
        (gradient,) = torch.autograd.grad(wanted.sum(), features)
    weights = gradient.view(len(classes), steps, count, channels, -1).sum(4).mean(1)
    return torch.einsum("knc,nchw->nkhw", weights, activations.maps.detach().float()).relu_()
