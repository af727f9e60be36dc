"""Every network by name. Torch is imported only when one is built."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from circwave.errors import CircWaveError

if TYPE_CHECKING:
    from circwave.networks.base import Network

NETWORKS = {
    "convnext": ("convnext", "ConvNext"),
    "paper": ("paper", "PaperNetwork"),
    "residual": ("residual", "ResidualNetwork"),
    "resnet18": ("resnet", "ResNet18"),
    "vgg16": ("vgg", "Vgg16"),
    "vgg19": ("vgg", "Vgg19"),
}


def build_network(name: str, bands: int, classes: int, **settings: Any) -> "Network":
    if name not in NETWORKS:
        raise CircWaveError(f"There is no network '{name}'. Choose from {', '.join(NETWORKS)}.")
    module, class_name = NETWORKS[name]
    return getattr(import_module(f"{__name__}.{module}"), class_name)(bands, classes, **settings)
