import numpy as np
import pytest
import torch

from circwave.model.extractor import Extractor
from circwave.model.svm import fit_svm
from circwave.research.band_cache import CachingExtractor
from circwave.research.comparison import recipe_for
from circwave.research.plan import Arm, Protocol, plan_arms
from circwave.research.rebuilding import coarse_and_fine, rebuild
from circwave.training.kernel_search import best_settings
from circwave.training.recipes import RECIPES
from circwave.transforms import TRANSFORMS, build_transform


def test_sweeps_multiply_within_a_transform():
    sweeps = ["dwt.levels=1,2,2", "DWT.wavelet=haar,db2", "contourlet.levels=2+3,4"]
    arms = plan_arms(["original", "dwt", "contourlet"], sweeps)
    assert [arm.settings for arm in arms] == [
        {},
        *({"levels": n, "wavelet": name} for n in (1, 2) for name in ("haar", "db2")),
        {"levels": [2, 3]},
        {"levels": [4]},
    ]
    assert arms[-2].title == "contourlet levels=2+3"


def test_our_own_network_keeps_the_products_recipe():
    residual = recipe_for(Arm("circwave", network="residual"), Protocol())
    assert (residual.design, residual.variants) == (
        RECIPES["residual"].design,
        RECIPES["residual"].variants,
    )
    assert recipe_for(Arm("circwave"), Protocol()) == RECIPES["paper"]
    design = recipe_for(Arm("dwt", network="vgg19"), Protocol(flattened=True)).design
    assert (design.network, design.preprocessing) == ("vgg19", "flattened")


@pytest.mark.parametrize("scale", [1, 1000])
def test_the_search_finds_settings_that_separate_a_ring_from_its_middle(scale):
    features = np.random.default_rng(0).normal(size=(400, 2)).astype(np.float32)
    targets, features = (np.hypot(*features.T) > 1.1).astype(int), features * scale
    settings = best_settings(features[:200], targets[:200], np.arange(200), RECIPES["paper"])
    svm = fit_svm(features[:200], targets[:200], "rbf", *settings)
    assert np.mean(svm(torch.from_numpy(features[200:])).argmax(1).numpy() == targets[200:]) > 0.95


@pytest.mark.parametrize("name", list(TRANSFORMS)[1:])
def test_the_two_halves_are_smooth_and_sharp_and_add_up_to_the_image(name):
    images = torch.rand(1, 32, 64, generator=torch.Generator().manual_seed(0))
    transform = build_transform(name, (32, 64))
    coarse, fine = coarse_and_fine(transform, images[0])
    assert len(coarse) - len(fine) in (0, 1)
    smooth, sharp = (rebuild(transform, images, off) - images.mean() for off in (fine, coarse))
    torch.testing.assert_close(smooth + sharp + images.mean(), images)
    roughness = [part.diff().std() / part.std() for part in (smooth, sharp)]
    assert roughness[0] < roughness[1]


def test_remembered_bands_are_those_of_the_design_and_the_picture():
    images = torch.randint(256, (3, 128, 256), generator=torch.Generator().manual_seed(0)).byte()
    for name in ("original", "dwt"):
        design = recipe_for(Arm(name), Protocol()).design
        caching = CachingExtractor(design, 2)
        for batch in (images[:2], images.flip(0)):
            torch.testing.assert_close(caching.bands(batch), Extractor(design, 2).bands(batch))
