import pytest
import torch
from torch.nn.functional import one_hot, pixel_unshuffle

from circwave.networks import build_network
from circwave.networks.base import SIGNS
from circwave.networks.fused import pixel_chances
from circwave.training import pixel_labels as bits
from circwave.training.batches import Batch
from circwave.training.loss import layer_loss, lesion_loss, training_loss
from circwave.training.sample import ABNORMAL, OutlineQuality


def sure_of(values):
    logits = pixel_unshuffle(20.0 * one_hot(values.long(), 4).permute(0, 3, 1, 2), 2)
    return logits.contiguous(memory_format=torch.channels_last)


def test_the_lesions_that_training_rewards_are_those_that_are_drawn():
    values = torch.randint(4, (2, 6, 8), generator=torch.Generator().manual_seed(0)).byte()
    logits, outlines = sure_of(values), torch.tensor([OutlineQuality.MASK] * 2)
    assert lesion_loss(logits, values | bits.LESION_KNOWN, outlines) < 0.01
    assert pixel_chances(logits).equal(255 * torch.stack([values == k for k in (1, 2, 3)], 1))


def test_lesions_are_judged_only_where_the_labels_know():
    values = torch.zeros(1, 96, 256, dtype=torch.uint8)
    values[:, 30:60, :100], values[:, 60:70, :100], values[:, 70:80, :100] = 1, 2, 3
    outlines, labels = torch.tensor([OutlineQuality.MASK]), values | bits.LESION_KNOWN
    more = values.clone()
    more[:, 30:60, 150:] = 1
    assert lesion_loss(sure_of(values), labels, outlines) < 0.01
    assert lesion_loss(sure_of(more), labels, outlines) > 1
    labels[:, :, 150:] = 0
    assert lesion_loss(sure_of(more), labels, outlines) < 0.01


def test_an_unknown_line_teaches_nothing():
    labels = torch.zeros(1, 96, 256, dtype=torch.uint8)
    labels[:, :, :128] = bits.BRUCH_KNOWN
    logits = torch.zeros(1, 2, 48, 128, requires_grad=True)
    layer_loss(logits, labels).backward()
    assert (logits.grad[0, 1, :, :64] > 0).all()
    assert not logits.grad[0, 0].any()
    assert not logits.grad[0, 1, :, 64:].any()


@pytest.mark.parametrize("normal", [0, 2])
def test_an_unknown_disease_is_pushed_away_from_normal_wherever_that_class_stands(normal):
    network, bands = build_network("residual", 2, 3, outlines=True), torch.rand(2, 2, 48, 128)
    zeros, logits = torch.zeros(2, dtype=int), torch.zeros(2, 3, requires_grad=True)
    labels, signs = (
        torch.zeros(2, 96, 256, dtype=torch.uint8),
        torch.zeros(2, len(SIGNS), dtype=int),
    )
    batch = Batch(bands, labels, zeros + ABNORMAL, zeros, zeros, zeros, signs)
    training_loss(network, network(bands), logits, batch, normal).backward()
    assert (logits.grad[0] > 0).tolist() == [place == normal for place in range(3)]
