"""Residual blocks (He et al., 2016) and ResNet-18, named so that ImageNet weights load."""

from torch import Tensor, nn
from torch.nn.functional import interpolate, max_pool2d

from circwave.networks.base import Activations, Network


class ResidualBlock(nn.Module):
    def __init__(self, before: int, after: int, stride: int) -> None:
        super().__init__()
        self.conv1 = nn.Conv2d(before, after, 3, stride, 1, bias=False)
        self.bn1 = nn.BatchNorm2d(after)
        self.conv2 = nn.Conv2d(after, after, 3, 1, 1, bias=False)
        self.bn2 = nn.BatchNorm2d(after)
        self.downsample: nn.Module = nn.Identity()
        if stride > 1:
            shortcut = nn.Conv2d(before, after, 1, stride, bias=False)
            self.downsample = nn.Sequential(shortcut, nn.BatchNorm2d(after))

    def forward(self, maps: Tensor) -> Tensor:
        change = self.bn2(self.conv2(self.bn1(self.conv1(maps)).relu_()))
        return change.add_(self.downsample(maps)).relu_()


def residual_stage(before: int, after: int, blocks: int) -> nn.Sequential:
    """Halves the resolution when it widens."""
    first = ResidualBlock(before, after, 1 if before == after else 2)
    return nn.Sequential(first, *(ResidualBlock(after, after, 1) for _ in range(blocks - 1)))


class ResNet18(Network):
    """The baseline that a user would pick instead, at its usual 224×224."""

    input_shape = (96, 256)

    def __init__(self, bands: int, classes: int) -> None:
        super().__init__()
        self.norm = nn.BatchNorm2d(bands, affine=False)
        self.conv1 = nn.Conv2d(bands, 64, 7, 2, 3, bias=False)
        self.bn1 = nn.BatchNorm2d(64)
        self.layer1, self.layer2 = residual_stage(64, 64, 2), residual_stage(64, 128, 2)
        self.layer3, self.layer4 = residual_stage(128, 256, 2), residual_stage(256, 512, 2)
        self.head = nn.Linear(512, classes)

    def forward(self, bands: Tensor) -> Activations:
        maps = self.norm(interpolate(bands, (224, 224), mode="bilinear"))
        maps = max_pool2d(self.bn1(self.conv1(maps)).relu_(), 3, 2, 1)
        maps = self.layer4(self.layer3(self.layer2(self.layer1(maps))))
        return Activations(maps, maps.mean((2, 3)))
