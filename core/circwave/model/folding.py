"""A faster copy of a model, for inference only."""

from copy import deepcopy
from itertools import pairwise

from torch import nn
from torch.nn.utils.fusion import fuse_conv_bn_eval

from circwave.model.model import Model


def fold_batch_norm(model: Model) -> Model:
    """Merge each batch normalisation into the convolution declared, and run, just before it."""
    folded = deepcopy(model).eval().requires_grad_(False)
    for parent in list(folded.modules()):
        for (name, layer), (next_name, following) in pairwise(list(parent.named_children())):
            if isinstance(layer, nn.Conv2d) and isinstance(following, nn.BatchNorm2d):
                setattr(parent, name, fuse_conv_bn_eval(layer, following))
                setattr(parent, next_name, nn.Identity())
    return folded
