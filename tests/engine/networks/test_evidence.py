import numpy as np
import pytest
import torch
from torch.nn.functional import conv2d

from circwave.model.extractor import Extractor
from circwave.networks import build_network
from circwave.phantom import make_bscan
from circwave.preprocessing.pipeline import preprocess
from circwave.training.recipes import RECIPES


def features_with_weights_by_name(name):
    network = build_network(name, 19, 3).eval()
    for key, weights in network.state_dict().items():
        values = torch.tensor(np.random.default_rng(list(key.encode())).random(weights.shape))
        fan_in = weights[0].numel() if weights.ndim > 1 else 0
        weights.copy_((values - 0.5) * 3 / fan_in**0.5 if fan_in else values * 0.5 + 0.25)
    bands = np.random.default_rng(0).random((1, 19, 48, 128), np.float32)
    return network(torch.from_numpy(bands)).features[0].view(4, -1).mean(1).tolist()


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("residual", [0.2501, 0.3195, 0.2256, 0.2117]),
        ("convnext", [0.4804, 0.4673, 0.3592, 0.3311]),
    ],
)
def test_stored_weights_keep_their_names_and_meaning(name, expected):
    assert features_with_weights_by_name(name) == pytest.approx(expected, rel=1e-3)


def test_convnext_first_answers_to_the_bands_as_it_did_to_the_picture():
    torch.manual_seed(0)
    windows = [preprocess(make_bscan("dme", seed=k).scan.pixels[0]).image for k in range(4)]
    images = torch.from_numpy(np.stack(windows))
    extractor, filters = Extractor(RECIPES["convnext"].design, 3), torch.randn(40, 3, 4, 4)
    network, pictures = extractor.network, extractor.denoised(images)
    network.imitate_stem(filters, pictures[:2], extractor.bands(images[:2]))

    answers = network.stem[0](network.norm(extractor.bands(images[2:])))
    wanted = conv2d(pictures[2:, None].expand(-1, 3, -1, -1), filters, stride=4)
    pairs = torch.stack([answers, wanted]).transpose(1, 2).flatten(2).unbind(1)
    assert np.median([torch.corrcoef(pair.detach())[0, 1] for pair in pairs]) > 0.97
