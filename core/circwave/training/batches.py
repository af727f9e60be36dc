"""Batches of sub-bands and labels for the training loop."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from circwave.model.extractor import Extractor
from circwave.training.augment import Augmenter
from circwave.training.lesson import Kind
from circwave.training.prepared import CANVAS, PreparedSet
from circwave.training.recipes import Recipe

KIND_SHARES = {
    Kind.REAL: 0.42,
    Kind.RESCANNED: 0.16,
    Kind.HEALTHY: 0.14,
    Kind.DISEASED: 0.13,
    Kind.OTHER: 0.05,
    Kind.JUNK: 0.10,
}
TAUGHT = ("target", "fault", "neovascular", "outlined")
HOST_BUDGET = 600e6  # bytes of ready pictures kept in memory when there is no GPU


class Batch(NamedTuple):
    bands: Tensor
    masks: Tensor | None
    target: Tensor
    fault: Tensor
    neovascular: Tensor
    outlined: Tensor


class Batches:
    """An epoch is as many draws as there are real scans."""

    def __init__(
        self,
        extractor: Extractor,
        prepared: PreparedSet,
        examples: NDArray[Any],
        recipe: Recipe,
        device: torch.device,
        seed: int,
    ) -> None:
        self.extractor, self.prepared, self.device = extractor, prepared, device
        self.rows = prepared.with_variants(examples) if recipe.variants else np.asarray(examples)
        self.size = min(recipe.batch_size, len(self.rows))
        self.steps = max(len(examples) // self.size, 1)
        self.random = np.random.default_rng(seed)
        self.augmenter = Augmenter(device, seed) if recipe.augment else None
        labels = prepared.labels[self.rows]
        self.chances = balanced_chances(labels)
        self.labels = torch.tensor(np.array([labels[name] for name in TAUGHT], int), device=device)
        self.kept: list[Tensor] | None = None
        if self._bytes_per_row() * len(self.rows) < _budget(device):
            parts = np.array_split(self.rows, -(-len(self.rows) // 64))
            self.kept = [torch.cat(pieces) for pieces in zip(*map(self._read, parts), strict=True)]

    def __iter__(self) -> Iterator[Batch]:
        draws = self.steps * self.size
        if self.augmenter:
            order = self.random.choice(len(self.rows), draws, p=self.chances)
        else:
            order = self.random.permutation(len(self.rows))[:draws]
        order = order.reshape(self.steps, -1)
        for places, on_device in zip(order, torch.tensor(order, device=self.device), strict=True):
            held = (
                [part[on_device] for part in self.kept]
                if self.kept
                else self._read(self.rows[places])
            )
            bands, masks = held[0], None
            if self.augmenter:
                images, masks = self.augmenter(*held)
                bands = self.extractor.bands(images)
            yield Batch(bands, masks, *self.labels[:, on_device])

    def _read(self, rows: NDArray[Any]) -> list[Tensor]:
        """All that stays the same from one epoch to the next."""
        names = ("canvases", "masks") if self.augmenter else ("images",)
        held = [torch.from_numpy(self.prepared.read(name, rows)).to(self.device) for name in names]
        return held if self.augmenter else [self.extractor.bands(held[0])]

    def _bytes_per_row(self) -> int:
        if self.augmenter:
            return CANVAS[0] * CANVAS[1]
        rows, columns = self.extractor.network.input_shape
        return 4 * rows * columns * len(self.extractor.transform.labels)


def balanced_chances(labels: NDArray[Any]) -> NDArray[np.float64]:
    """Each kind gets its share, and within a kind each class an equal one."""
    chances = np.zeros(len(labels))
    for kind, share in KIND_SHARES.items():
        rows = labels["kind"] == kind
        _, place, counts = np.unique(
            labels["target"][rows], return_inverse=True, return_counts=True
        )
        chances[rows] = share / (len(counts) * counts[place])
    return chances / chances.sum()


def _budget(device: torch.device) -> float:
    return torch.cuda.mem_get_info(device)[0] / 4 if device.type == "cuda" else HOST_BUDGET
