"""Runs of torch's operations, each with a kernel that stands in for it in inference on a CPU.

On maps as narrow as ours, torch takes two to four times as long over them.
Maps are (image, channel, row, column), and fastest with their channels last in memory.
"""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from circwave import map_kernels
from circwave.map_kernels import Floats
from circwave.networks.parts import doubled


def gelu(maps: Tensor) -> Tensor:
    """May overwrite `maps`."""
    if not (arrays := _for_kernels(maps)):
        # oneDNN takes only what looks contiguous.
        return functional.gelu(maps.permute(0, 2, 3, 1)).permute(0, 3, 1, 2)
    map_kernels.gelu(arrays[0].reshape(-1))
    return maps


def channel_norm(maps: Tensor, weight: Tensor, bias: Tensor, eps: float) -> Tensor:
    if not (arrays := _for_kernels(maps, weight, bias)):
        cells = maps.permute(0, 2, 3, 1)
        return functional.layer_norm(cells, weight.shape, weight, bias, eps).permute(0, 3, 1, 2)
    (cells_in, *gains), normed = arrays, torch.empty_like(maps)
    rows, out = (each.reshape(-1, len(gains[0])) for each in (cells_in, _cells(normed)))
    map_kernels.layer_norm(rows, gains[0], gains[1], eps, out)
    return normed


def joined(fine: Tensor, coarse: Tensor) -> Tensor:
    """The ReLU of the sum of maps and others of half their size. Overwrites `fine`."""
    count, channels, rows, columns = coarse.shape
    fits = fine.shape == (count, channels, 2 * rows, 2 * columns)
    if not fits or not (arrays := _for_kernels(fine, coarse)):
        return fine.add_(doubled(coarse)).relu_()
    map_kernels.join(*arrays)
    return fine


def channels_last(maps: Tensor) -> Tensor:
    if not (_is_plain(maps) and maps.is_contiguous()):
        return maps.contiguous(memory_format=torch.channels_last)
    turned = torch.empty_like(maps, memory_format=torch.channels_last)
    map_kernels.channels_last(maps.numpy(), _cells(turned))
    return turned


def pixel_chances(logits: Tensor) -> Tensor:
    """Bytes for the chance of each value but the first, from logits before `pixel_shuffle`."""
    if not (arrays := _for_kernels(logits)):
        chances = functional.pixel_shuffle(logits, 2).softmax(1)
        return chances[:, 1:].mul(255).round_().to(torch.uint8)
    return torch.from_numpy(map_kernels.pixel_chances(arrays[0]))


def _for_kernels(*tensors: Tensor) -> list[Floats] | None:
    """Arrays on the same memory, with the channels of maps last, if all of them lie so."""
    if not all(map(_is_plain, tensors)):
        return None
    arrays = [_cells(each) if each.ndim == 4 else each.numpy() for each in tensors]
    return arrays if all(each.flags.c_contiguous for each in arrays) else None


def _is_plain(tensor: Tensor) -> bool:
    return tensor.is_cpu and tensor.dtype == torch.float32 and not tensor.requires_grad


def _cells(maps: Tensor) -> Floats:
    return np.transpose(maps.numpy(), (0, 2, 3, 1))  # unlike `permute`, it keeps Python's lock
