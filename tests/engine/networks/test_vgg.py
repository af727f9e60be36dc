import pytest
import safetensors.torch
import torch

from circwave.errors import CircWaveError
from circwave.networks import build_network
from circwave.networks.vgg import has_batch_norm, read_weights


@pytest.mark.parametrize(
    ("name", "parameters", "last"), [("vgg16", 14_714_688, 28), ("vgg19", 20_024_384, 34)]
)
def test_the_layers_are_the_published_ones(name, parameters, last):
    network = build_network(name, 3, 3, batch_norm=False)
    assert sum(p.numel() for p in network.features.parameters()) == parameters
    assert list(network.features.state_dict())[-1] == f"{last}.bias"


@pytest.mark.parametrize(
    ("file", "save"), [("w.pth", torch.save), ("w.safetensors", safetensors.torch.save_file)]
)
def test_colour_weights_answer_to_equal_bands_as_they_did_to_grey(tmp_path, file, save):
    colour = build_network("vgg16", 3, 2, batch_norm=False).eval()
    for layer in colour.features:
        if isinstance(layer, torch.nn.Conv2d):
            torch.nn.init.kaiming_normal_(layer.weight)  # or the input would fade out
    save(colour.state_dict(), tmp_path / file)
    weights = read_weights(tmp_path / file)
    network = build_network("vgg16", 7, 2, batch_norm=has_batch_norm(weights)).eval()
    network.use_as_feature_extractor(weights)
    grey = torch.rand(1, 1, 64, 64)
    expected = colour(grey.repeat(1, 3, 1, 1)).features
    torch.testing.assert_close(
        network(grey.repeat(1, 7, 1, 1)).features, expected, atol=1e-3, rtol=0
    )
    learning = [name for name, p in network.features.named_parameters() if p.requires_grad]
    assert learning == ["0.weight", "0.bias"]


def test_other_files_are_refused(tmp_path):
    (tmp_path / "notes.pth").write_text("not weights")
    torch.save(torch.nn.Linear(1, 1), tmp_path / "code.pth")
    for name in ("notes.pth", "code.pth"):
        with pytest.raises(CircWaveError, match="not a file of plain network weights"):
            read_weights(tmp_path / name)
    with pytest.raises(CircWaveError, match="torchvision VGG16"):
        build_network("vgg16", 1, 2).use_as_feature_extractor({"0.weight": torch.ones(64, 3, 3, 3)})
