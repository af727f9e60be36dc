"""Runs of torch's operations, each with a kernel that stands in for it in inference on a CPU.

On maps as narrow as ours, torch takes two to four times as long over them.
Maps are (image, channel, row, column), and fastest with their channels last in memory.
"""

import torch
from torch import Tensor
from torch.nn.functional import gelu, layer_norm

from circwave import map_kernels
from circwave.networks.parts import doubled


def biased_gelu(rows: Tensor, bias: Tensor) -> Tensor:
    """May overwrite `rows`."""
    if not _kernels_suit(rows, bias):
        return gelu(rows + bias)
    map_kernels.biased_gelu(rows.numpy(), bias.numpy())
    return rows


def channel_norm(maps: Tensor, weight: Tensor, bias: Tensor, eps: float) -> Tensor:
    cells = maps.permute(0, 2, 3, 1)
    if not _kernels_suit(cells, weight, bias):
        return layer_norm(cells, weight.shape, weight, bias, eps).permute(0, 3, 1, 2)
    normed = torch.empty_like(cells)
    rows, out = (each.numpy().reshape(-1, len(weight)) for each in (cells, normed))
    map_kernels.layer_norm(rows, weight.numpy(), bias.numpy(), eps, out)
    return normed.permute(0, 3, 1, 2)


def joined(fine: Tensor, coarse: Tensor) -> Tensor:
    """The ReLU of the sum of maps and others of half their size. Overwrites `fine`."""
    cells = fine.permute(0, 2, 3, 1), coarse.permute(0, 2, 3, 1)
    count, channels, rows, columns = coarse.shape
    if fine.shape != (count, channels, 2 * rows, 2 * columns) or not _kernels_suit(*cells):
        return fine.add_(doubled(coarse)).relu_()
    map_kernels.join(*(each.numpy() for each in cells))
    return fine


def channels_last(maps: Tensor) -> Tensor:
    if not _kernels_suit(maps):
        return maps.contiguous(memory_format=torch.channels_last)
    cells = torch.empty_like(maps, memory_format=torch.channels_last)
    map_kernels.channels_last(maps.numpy(), cells.permute(0, 2, 3, 1).numpy())
    return cells


def _kernels_suit(*tensors: Tensor) -> bool:
    return all(
        each.is_cpu and each.dtype == torch.float32 and each.is_contiguous()
        and not each.requires_grad
        for each in tensors
    )  # fmt: skip
