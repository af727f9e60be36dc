"""The CNN and MLP of Arian et al. (2023)."""

from itertools import pairwise

from torch import Tensor, nn
from torch.nn.functional import max_pool2d

from circwave.networks.base import Activations, Network


class PaperNetwork(Network):
    input_shape = (64, 64)

    def __init__(self, bands: int, classes: int) -> None:
        super().__init__()
        layers: list[nn.Module] = []
        for before, after in pairwise((bands, 25, 50, 100, 200)):
            convolution = nn.Conv2d(before, after, 3, padding=1)
            layers += [convolution, nn.ReLU(inplace=True), nn.BatchNorm2d(after), nn.MaxPool2d(2)]
        self.blocks = nn.Sequential(*layers[:-1])  # Grad-CAM looks before the last pooling
        self.head = paper_mlp(200 * 4 * 4, classes)

    def forward(self, bands: Tensor) -> Activations:
        maps = self.blocks(bands)
        return Activations(maps, max_pool2d(maps, 2).flatten(1))


def paper_mlp(features: int, classes: int) -> nn.Sequential:
    layers: list[nn.Module] = []
    sizes = pairwise((features, 1000, 100, 10))
    for (before, after), dropout in zip(sizes, (0.7, 0.6, 0.6), strict=True):
        layers += [nn.Linear(before, after), nn.ReLU(), nn.BatchNorm1d(after), nn.Dropout(dropout)]
    return nn.Sequential(*layers, nn.Linear(10, classes))
