"""Batches of sub-bands and labels for the training loop."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from circwave.model.extractor import Extractor
from circwave.training.augment import Augmenter
from circwave.training.prepared import CANVAS, PreparedSet, class_chances
from circwave.training.recipes import Recipe
from circwave.training.sample import OutlineQuality, SampleKind

KIND_SHARES = {
    SampleKind.REAL: 0.40,
    SampleKind.RESCANNED: 0.15,
    SampleKind.WORSENED: 0.07,
    SampleKind.HEALTHY: 0.10,
    SampleKind.DISEASED: 0.09,
    SampleKind.OTHER: 0.06,
    SampleKind.JUNK: 0.08,
    SampleKind.OVERVIEW: 0.05,
}
TAUGHT = ("target", "kind", "fault", "outlines", "signs")
POLYGONS_FAVOURED = 3  # times, within their class
HOST_BUDGET = 600e6  # bytes of ready pictures kept in memory when there is no GPU


class Batch(NamedTuple):
    bands: Tensor
    labels: Tensor | None  # see `pixel_labels`
    target: Tensor
    kind: Tensor
    fault: Tensor
    outlines: Tensor
    signs: Tensor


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
        self.seed = seed
        self.augmenter = Augmenter(device, seed) if recipe.augment else None
        labels = prepared.labels[self.rows]
        self.chances = balanced_chances(labels)
        self.labels = [torch.tensor(labels[name].astype(int), device=device) for name in TAUGHT]
        self.kept: list[Tensor] | None = None
        if self._bytes_per_row() * len(self.rows) < _budget(device):
            parts = np.array_split(self.rows, -(-len(self.rows) // 64))
            self.kept = [torch.cat(pieces) for pieces in zip(*map(self._read, parts), strict=True)]

    def epoch(self, number: int) -> Iterator[Batch]:
        """The same for the same number, so that a resumed training goes on as it would have."""
        random = np.random.default_rng([self.seed, number])
        if self.augmenter:
            self.augmenter.generator.manual_seed(int(random.integers(2**62)))
        draws = self.steps * self.size
        if self.augmenter:
            order = random.choice(len(self.rows), draws, p=self.chances)
        else:
            order = random.permutation(len(self.rows))[:draws]
        order = order.reshape(self.steps, -1)
        for places, on_device in zip(order, torch.tensor(order, device=self.device), strict=True):
            held = (
                [part[on_device] for part in self.kept]
                if self.kept
                else self._read(self.rows[places])
            )
            bands, pixel_labels = held[0], None
            if self.augmenter:
                images, pixel_labels = self.augmenter(*held)
                bands = self.extractor.bands(images)
            yield Batch(bands, pixel_labels, *(column[on_device] for column in self.labels))

    def _read(self, rows: NDArray[Any]) -> list[Tensor]:
        """All that stays the same from one epoch to the next."""
        names = ("canvases", "pixel_labels") if self.augmenter else ("images",)
        held = [torch.from_numpy(self.prepared.read(name, rows)).to(self.device) for name in names]
        return held if self.augmenter else [self.extractor.bands(held[0])]

    def _bytes_per_row(self) -> int:
        if self.augmenter:
            return 2 * CANVAS[0] * CANVAS[1]
        rows, columns = self.extractor.network.input_shape
        return 4 * rows * columns * len(self.extractor.transform.labels)


def balanced_chances(labels: NDArray[Any]) -> NDArray[np.float64]:
    """Each kind gets its share, and within a kind the rare classes get more than their count."""
    chances = np.zeros(len(labels))
    favour = np.where(labels["outlines"] == OutlineQuality.POLYGONS, POLYGONS_FAVOURED, 1)
    for kind, share in KIND_SHARES.items():
        if (rows := labels["kind"] == kind).any():
            chances[rows] = share * class_chances(labels["target"][rows], favour[rows])
    return chances / chances.sum()


def _budget(device: torch.device) -> float:
    return torch.cuda.mem_get_info(device)[0] / 4 if device.type == "cuda" else HOST_BUDGET
