"""What every network offers."""

from typing import NamedTuple

from torch import Tensor, nn

from circwave.findings import HOLE, MEMBRANE, NEOVASCULAR, OCCLUSION

# What a screening network says of a picture. The first means that it can be graded.
FAULTS = (
    "none", "not_a_bscan", "upside_down", "blurred", "noisy", "out_of_frame", "circle", "disc",
)  # fmt: skip
# And of a retina, each yes or no. A network that draws no outlines gives only the first two, and
# lacks the last fault.
UNKNOWN_DISEASE = "unknown_disease"
SIGNS = (NEOVASCULAR, UNKNOWN_DISEASE, MEMBRANE, HOLE, OCCLUSION)


class Activations(NamedTuple):
    maps: Tensor  # (image, channel, row, column): the layer that Grad-CAM weighs
    # (image, feature) for the SVM. Channel by channel, the same number for each, and each an
    # entry, a maximum or a mean of that channel's map: Grad-CAM relies on this.
    features: Tensor
    faults: Tensor | None = None  # logits
    signs: Tensor | None = None  # logits
    # Logits of a mask's values, which `pixel_shuffle` takes from the bands' size to the image's.
    lesions: Tensor | None = None
    # Logits of lying under the ILM and under Bruch's membrane, at the size of the bands.
    layers: Tensor | None = None


class Network(nn.Module):
    """Built from (bands, classes, **settings). Maps (image, band, row, column) to `Activations`."""

    input_shape: tuple[int, int]
    head: nn.Module  # features to class logits: trains the network, and is the paper's MLP
    pretrained_parts: tuple[str, ...] = ()  # children that come with ImageNet's weights
