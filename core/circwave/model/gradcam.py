"""Grad-CAM (Selvaraju et al., 2017) of a classifier's scores."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor

from circwave.foreground import give_way
from circwave.model.svm import Svm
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
    give_way()
    count, channels = activations.maps.shape[:2]
    own = activations.features.detach().float()
    path = own[:, None] * (torch.arange(1, steps + 1, device=own.device)[:, None] / steps)
    if isinstance(classifier, Svm):
        gradients = classifier.mean_gradients(path).unbind(1)
    else:
        with torch.enable_grad():
            scores = classifier(path.requires_grad_().flatten(0, 1)).sum(0)
            gradients = tuple(
                torch.autograd.grad(score, path, retain_graph=True)[0].mean(1) for score in scores
            )
    wanted = torch.stack([gradients[k] for k in classes], 1)
    weights = wanted.view(count, len(classes), channels, -1).sum(3)
    return torch.einsum("nkc,nchw->nkhw", weights, activations.maps.detach().float()).relu_()
