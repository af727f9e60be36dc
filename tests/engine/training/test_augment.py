import numpy as np
import pytest
import torch

from circwave.phantom import make_bscan
from circwave.preprocessing.retina import locate_retina
from circwave.training import pixel_labels as bits
from circwave.training.augment import Augmenter
from circwave.training.prepared import CANVAS
from circwave.training.synthetic import lesions
from circwave.training.synthetic.tissue import Tissue


@pytest.fixture(scope="module")
def eye():
    return make_bscan("drusen", seed=2)


def test_picture_and_labels_move_together():
    canvas, labels = (torch.zeros(40, *CANVAS, dtype=torch.uint8) for _ in "12")
    canvas[:, 150:190, 120:200], labels[:, 150:190, 120:200] = 200, 1
    augmenter = Augmenter(torch.device("cpu"), 0)
    augmenter.covers.zero_()
    images, moved = augmenter(canvas, labels)
    bright, marked = images > 0.45, moved == 1
    assert (
        2 * (bright & marked).sum((1, 2)) / (bright.sum((1, 2)) + marked.sum((1, 2)))
    ).median() > 0.93
    assert len({int(row.nonzero().min()) for row in marked.any(1)}) > 10


def test_labels_put_bruchs_membrane_under_the_drusen(eye):
    labels = bits.pixel_labels(eye.scan.pixels[0], 3.87, eye.drusen[0] * np.uint8(3))
    known = labels[0] & bits.BRUCH_KNOWN > 0
    rows = (labels & bits.UNDER_BRUCH == 0).sum(0)
    assert known.mean() > 0.9
    assert abs(rows - eye.bruch[0])[known].max() < 5


def test_without_a_mask_only_what_is_outside_the_retina_is_known_to_be_empty(eye):
    known = bits.pixel_labels(eye.scan.pixels[0], 3.87, None)[:, 256] & bits.LESION_KNOWN > 0
    assert not known[int(eye.ilm[0, 256]) : int(eye.bruch[0, 256])].any()
    assert known[:100].all()


def test_drawn_fluid_is_dark_and_lies_over_bruchs_membrane():
    pixels = make_bscan(seed=1).scan.pixels[0]
    tissue = Tissue.of(locate_retina(pixels), bits.pixel_labels(pixels, 3.87, 0 * pixels))
    random = np.random.default_rng(0)
    lesions.detach(tissue, np.full(512, 30.0), random)
    picture, labels = tissue.as_acquired(random)
    fluid = labels & bits.LESION == 2
    assert fluid.sum(0).mean() == pytest.approx(30, abs=1)
    assert np.median(picture[fluid]) < 70
    assert not (labels[fluid] & bits.UNDER_BRUCH).any()
