"""VGG16 and VGG19 (Simonyan and Zisserman, 2015) under the paper's MLP."""

from pathlib import Path
from pickle import UnpicklingError

import safetensors.torch
import torch
from torch import Tensor, nn
from torch.nn.functional import max_pool2d

from circwave.errors import CircWaveError
from circwave.networks.base import Activations, Network
from circwave.networks.paper import paper_mlp

WIDTHS = (64, 128, 256, 512, 512)


class Vgg(Network):
    """Layers are numbered as in torchvision. From scratch it learns only with `batch_norm`."""

    input_shape = (64, 64)
    depths: tuple[int, ...]

    def __init__(self, bands: int, classes: int, batch_norm: bool = True) -> None:
        super().__init__()
        self.norm = nn.BatchNorm2d(bands, affine=False)
        layers: list[nn.Module] = []
        before = bands
        for width, depth in zip(WIDTHS, self.depths, strict=True):
            for _ in range(depth):
                layers.append(nn.Conv2d(before, width, 3, padding=1))
                layers += [nn.BatchNorm2d(width)] if batch_norm else []
                layers.append(nn.ReLU(inplace=True))
                before = width
            layers.append(nn.MaxPool2d(2))
        self.features = nn.Sequential(*layers[:-1])  # Grad-CAM looks before the last pooling
        self.head = paper_mlp(512 * 2 * 2, classes)

    def forward(self, bands: Tensor) -> Activations:
        maps = self.features(self.norm(bands))
        return Activations(maps, max_pool2d(maps, 2).flatten(1))

    def use_as_feature_extractor(self, weights: dict[str, Tensor]) -> None:
        """Take pretrained layers and hold them still. The first, which saw colours and now sees
        bands, starts from its answer to grey and goes on learning."""
        bands = self.norm.num_features
        try:
            grey = weights["0.weight"].sum(1, keepdim=True)
            self.features.load_state_dict(
                weights | {"0.weight": grey.repeat(1, bands, 1, 1) / bands}
            )
        except (KeyError, IndexError, RuntimeError) as error:
            name = type(self).__name__.upper()
            raise CircWaveError(f"The weights file does not hold a torchvision {name}.") from error
        self.features[1:].requires_grad_(False)


class Vgg16(Vgg):
    depths = (2, 2, 3, 3, 3)


class Vgg19(Vgg):
    depths = (2, 2, 4, 4, 4)


def read_weights(path: Path) -> dict[str, Tensor]:
    """The convolutional layers in a .safetensors or .pth file. Reading it never runs code."""
    try:
        if path.suffix.lower() == ".safetensors":
            stored = safetensors.torch.load_file(path)
        else:
            stored = torch.load(path, "cpu", weights_only=True)
        return {
            name.removeprefix("features."): tensor
            for name, tensor in stored.items()
            if name.startswith("features.")
        }
    except OSError as error:
        raise CircWaveError(f"{path} cannot be read: {error}.") from error
    except (
        safetensors.SafetensorError,
        UnpicklingError,
        AttributeError,
        EOFError,
        LookupError,
        RuntimeError,
    ) as error:
        raise CircWaveError(f"{path} is not a file of plain network weights.") from error


def has_batch_norm(weights: dict[str, Tensor]) -> bool:
    return "1.running_mean" in weights
