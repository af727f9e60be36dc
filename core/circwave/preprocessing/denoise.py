"""Non-local means (Buades, Coll and Morel, 2005), batched on the model's device."""

from math import e, log2, sqrt

import torch
from torch import Tensor
from torch.nn.functional import mse_loss, pad

from circwave.foreground import give_way

# Half of a search window 3 rows by 5 columns, since layers run along the rows. Each offset
# serves its opposite too.
OFFSETS = ((0, 1), (0, 2), (1, -2), (1, -1), (1, 0), (1, 1), (1, 2))
MARGIN = 3  # the farthest offset, and half a patch


def non_local_means(images: Tensor, strength: float) -> Tensor:
    """Average each pixel with the neighbours whose 3×3 patches differ by less than `strength`.

    Images are (image, row, column), and `strength` is on their grey scale.
    """
    scale = sqrt(log2(e) / 9) / strength  # a pair's weight is then 2 to the minus its distance
    padded = pad(images, (MARGIN,) * 4, mode="reflect").mul_(scale)
    # As one long line, on which a row is a fixed step. The margins keep rows and images apart.
    line, row = padded.view(-1), padded.shape[-1]
    total, weights = line.clone(), torch.ones_like(line)
    for down, across in OFFSETS:
        give_way()
        step = down * row + across
        distance = mse_loss(line[:-step], line[step:], reduction="none")
        distance = (distance[: -2 * row] + distance[row:-row]).add_(distance[2 * row :])
        distance = (distance[:-2] + distance[1:-1]).add_(distance[2:])
        weight = distance.clamp_(max=29).neg_().exp2_()  # denormal numbers would be very slow
        here, there = (slice(at, at + len(weight)) for at in (row + 1, row + 1 + step))
        for own, other in ((here, there), (there, here)):
            total[own].addcmul_(weight, line[other])
            weights[own].add_(weight)
    denoised = total.div_(weights.mul_(scale)).view_as(padded)
    return denoised[:, MARGIN:-MARGIN, MARGIN:-MARGIN]
