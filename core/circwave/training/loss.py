"""What training minimises."""

import torch
from torch import Tensor
from torch.nn.functional import (
    adaptive_avg_pool2d,
    avg_pool2d,
    binary_cross_entropy_with_logits,
    cross_entropy,
    max_pool2d,
    one_hot,
    pixel_shuffle,
    softplus,
)

from circwave.networks.base import SIGNS, Activations, Network
from circwave.networks.evidence import EvidenceNetwork
from circwave.training import pixel_labels as bits
from circwave.training.batches import Batch
from circwave.training.sample import ABNORMAL, OutlineQuality, SampleKind, Sign

SMOOTHING = 0.03  # a few of the labels are wrong
NO_EVIDENCE = -5.0  # log-odds of a lesion where the maps are zero
SIGN_WEIGHTS = {Sign.UNKNOWN: 0, Sign.ABSENT: 1, Sign.UNLIKELY: 0.3, Sign.PRESENT: 2}
POLYGON_WEIGHT = 2  # against a mask, in the Dice score
DICE_SLACK = 50  # pixels; keeps a batch without some lesion from ruling the gradient
CUT_OFF = 0.1  # if no cell of the map has this share of lesion, the window has lost it
IN_LESION = 0.3  # the target from which a cell of the map counts as lesion


def training_loss(
    network: Network, seen: Activations, logits: Tensor, batch: Batch, normal: int | None
) -> Tensor:
    """Cross-entropy; for an evidence network also heat maps, signs, faults and outlines.

    `normal` is that class's place among the classes, if it is one of them.
    """
    if not isinstance(network, EvidenceNetwork) or seen.faults is None or seen.signs is None:
        return cross_entropy(logits, batch.target.clamp(min=-1), ignore_index=-1)
    assert batch.labels is not None
    target = batch.target.clamp(min=0)
    healthy = batch.target == normal if normal is not None else torch.zeros_like(target).bool()
    rows, columns = seen.maps.shape[-2:]
    evidence = adaptive_avg_pool2d(_has(batch.labels, bits.EVIDENCE), (rows, columns))
    lesion_cut_off = (batch.outlines > 0) & ~healthy & (evidence.amax((1, 2, 3)) < CUT_OFF)
    named = cross_entropy(logits, target, reduction="none", label_smoothing=SMOOTHING)
    judged = (batch.target >= 0) & ~lesion_cut_off
    loss = _sign_loss(seen.signs.float(), batch.signs) + 0.5 * _fault_loss(
        seen.faults.float(), batch
    )
    if normal is not None:
        diseases = logits.index_fill(1, target.new_tensor([normal]), -torch.inf)
        abnormal = batch.target == ABNORMAL
        named = torch.where(abnormal, softplus(logits[:, normal] - diseases.logsumexp(1)), named)
        judged = judged | abnormal
        loss = loss + _heat_loss(network, seen.maps.float(), evidence, batch, normal)
    if seen.lesions is not None and seen.layers is not None:
        loss = loss + lesion_loss(seen.lesions.float(), batch.labels, batch.outlines)
        loss = loss + 4 * layer_loss(seen.layers.float(), batch.labels)
    return loss + _mean_of(named, judged)


def lesion_loss(logits: Tensor, labels: Tensor, outlines: Tensor) -> Tensor:
    """Cross-entropy, and one Dice score over the batch for each lesion, where labels know.

    `logits` are as `Activations.lesions`, and `labels` (image, row, column).
    """
    logits = pixel_shuffle(logits.contiguous(), 2)
    known = _has(labels, bits.LESION_KNOWN)
    values = torch.arange(logits.shape[1], dtype=labels.dtype, device=labels.device)
    truth = ((labels & bits.LESION)[:, None] == values[:, None, None]) * known
    log_chances = logits.log_softmax(1)
    chances, inside = log_chances[:, 1:].exp() * known, truth[:, 1:]
    weight = torch.where(outlines == OutlineQuality.POLYGONS, POLYGON_WEIGHT, 1.0)
    shared, total = (weight @ area.sum((2, 3)) for area in (chances * inside, chances + inside))
    dice = (2 * shared + DICE_SLACK) / (total + DICE_SLACK)
    return 3 * -(log_chances * truth).sum() / known.sum().clamp(min=1) + 1.5 * (1 - dice.mean())


def layer_loss(logits: Tensor, labels: Tensor) -> Tensor:
    """`logits` are (image, ILM or Bruch's membrane, row, column), at half the labels' size."""
    under, known = (
        avg_pool2d(torch.cat([_has(labels, bit) for bit in pair], 1), 2)
        for pair in ((bits.UNDER_ILM, bits.UNDER_BRUCH), (bits.ILM_KNOWN, bits.BRUCH_KNOWN))
    )
    return _mean_of(binary_cross_entropy_with_logits(logits, under, reduction="none"), known == 1)


def _sign_loss(logits: Tensor, signs: Tensor) -> Tensor:
    signs = signs[:, : logits.shape[1]]
    weights = logits.new_tensor([SIGN_WEIGHTS[sign] for sign in Sign])[signs]
    truth = (signs == Sign.PRESENT) * 0.98 + 0.01
    errors = binary_cross_entropy_with_logits(logits, truth, weights, reduction="none")
    return 2 / len(SIGNS) * errors.mean(0).sum()


def _fault_loss(logits: Tensor, batch: Batch) -> Tensor:
    known = (batch.fault < logits.shape[1]) & (batch.kind != SampleKind.OVERVIEW)
    errors = cross_entropy(logits, batch.fault * known, reduction="none", label_smoothing=0.01)
    return _mean_of(errors, known)


def _heat_loss(
    network: EvidenceNetwork, maps: Tensor, evidence: Tensor, batch: Batch, normal: int
) -> Tensor:
    """Evidence for the scan's own disease lies inside its outlines, and health leaves no trace."""
    by_class = network.class_maps(maps)
    logits = by_class - by_class[:, normal, None] + NO_EVIDENCE
    own = one_hot(batch.target.clamp(min=0), logits.shape[1])[..., None, None]
    lesions = (2 * evidence).clamp(max=1)
    errors = binary_cross_entropy_with_logits(logits, lesions * own, reduction="none")
    # Outlines are loose, so their rim is not judged.
    rim = (max_pool2d(lesions, 3, 1, 1) > IN_LESION) & (lesions < IN_LESION)
    errors = (errors * ~rim * (1 + 4 * lesions * own)).sum(1).mean((1, 2))
    # The hottest point is what a doctor looks at first: the map's weight belongs on a lesion.
    shares = (logits * own).sum(1).flatten(1).log_softmax(1)
    inside = (lesions > IN_LESION).flatten(1)
    pointing = -shares.masked_fill(~inside, -30).logsumexp(1)
    healthy = batch.target == normal
    return (
        2 * _mean_of(errors, batch.outlines >= OutlineQuality.MASK)
        + 0.1 * _mean_of(pointing, (batch.outlines > 0) & inside.any(1) & ~healthy)
        + _mean_of(maps.mean((1, 2, 3)), healthy)
    )


def _has(labels: Tensor, bit: int) -> Tensor:
    return ((labels & bit) > 0).float()[:, None]


def _mean_of(values: Tensor, counted: Tensor) -> Tensor:
    return (values * counted).sum() / counted.sum().clamp(min=1)
