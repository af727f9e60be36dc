"""What every network offers."""

from typing import NamedTuple

from torch import Tensor, nn

# What a screening network says of a picture. The first means that it can be graded.
FAULTS = ("none", "not_a_bscan", "upside_down", "blurred", "noisy", "out_of_frame", "circle")
# And of a retina, each yes or no: new vessels; something abnormal outside the classes.
FINDINGS = ("neovascular", "other")


class Activations(NamedTuple):
    maps: Tensor  # (image, channel, row, column): the layer that Grad-CAM weighs
    # (image, feature) for the SVM. Channel by channel, the same number for each, and each an
    # entry, a maximum or a mean of that channel's map: Grad-CAM relies on this.
    features: Tensor
    faults: Tensor | None = None  # logits
    findings: Tensor | None = None  # logits


class Network(nn.Module):
    """Built from (bands, classes, **settings). Maps (image, band, row, column) to `Activations`."""

    input_shape: tuple[int, int]
    head: nn.Module  # features to class logits: trains the network, and is the paper's MLP
    pretrained_parts: tuple[str, ...] = ()  # children that come with ImageNet's weights
