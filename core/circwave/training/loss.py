"""What training minimises."""

import torch
from torch import Tensor
from torch.nn.functional import (
    adaptive_max_pool2d,
    binary_cross_entropy_with_logits,
    cross_entropy,
    max_pool2d,
    one_hot,
    softplus,
)

from circwave.networks.base import Activations, Network
from circwave.networks.evidence import EvidenceNetwork
from circwave.training.batches import Batch
from circwave.training.lesson import ABNORMAL

SMOOTHING = 0.03  # a few of the labels are wrong
NO_EVIDENCE = -5.0  # log-odds of a lesion where the maps are zero


def training_loss(network: Network, seen: Activations, logits: Tensor, batch: Batch) -> Tensor:
    """Cross-entropy; for an evidence network also outlines, findings and faults."""
    if not isinstance(network, EvidenceNetwork) or seen.faults is None or seen.findings is None:
        return cross_entropy(logits, batch.target.clamp(min=-1), ignore_index=-1)
    readable, other = batch.fault == 0, batch.target == ABNORMAL
    target = batch.target.clamp(min=0)
    assert batch.masks is not None
    lesion_cut_off = (batch.outlined > 0) & (target > 0) & (batch.masks.amax((1, 2)) < 0.15)
    named = cross_entropy(logits, target, reduction="none", label_smoothing=SMOOTHING)
    not_normal = softplus(logits[:, 0] - logits[:, 1:].logsumexp(1))
    wet, odd = binary_cross_entropy_with_logits(
        seen.findings.float(),
        torch.stack([batch.neovascular > 0, other], 1) * 0.98 + 0.01,
        reduction="none",
    ).T
    return (
        _mean_of(torch.where(other, not_normal, named), readable & ~lesion_cut_off)
        + 0.3 * _mean_of(wet, batch.neovascular >= 0)
        + 0.5 * _mean_of(odd, readable)
        + 0.5 * cross_entropy(seen.faults.float(), batch.fault, label_smoothing=0.01)
        + _outline_loss(network, seen.maps.float(), target, batch)
    )


def _outline_loss(network: EvidenceNetwork, maps: Tensor, target: Tensor, batch: Batch) -> Tensor:
    """Evidence for the scan's own disease lies inside its outlines, and health leaves no trace."""
    assert batch.masks is not None
    outlined = batch.outlined > 0
    healthy = outlined & (batch.masks.amax((1, 2)) == 0) & (target == 0)
    logits = network.disease_maps(maps) + NO_EVIDENCE
    lesions = adaptive_max_pool2d(batch.masks[:, None], maps.shape[-2:])
    own = one_hot(target, logits.shape[1] + 1)[:, 1:, None, None]
    errors = binary_cross_entropy_with_logits(logits, lesions * own, reduction="none")
    # Outlines are loose, so their rim is not judged.
    rim = (max_pool2d(lesions, 3, 1, 1) > 0.3) & (lesions < 0.3)
    errors = (errors * ~rim * (1 + 4 * lesions * own)).mean((1, 2, 3))
    # The hottest point is what a doctor looks at first: the map's weight belongs on a lesion.
    shares = (logits * own).sum(1).flatten(1).log_softmax(1)
    inside = (lesions > 0.3).flatten(1)
    pointing = -shares.masked_fill(~inside, -30).logsumexp(1)
    return (
        4 * _mean_of(errors, outlined)
        + 0.1 * _mean_of(pointing, outlined & inside.any(1) & (target > 0))
        + _mean_of(maps.mean((1, 2, 3)), healthy)
    )


def _mean_of(values: Tensor, counted: Tensor) -> Tensor:
    return (values * counted).sum() / counted.sum().clamp(min=1)
