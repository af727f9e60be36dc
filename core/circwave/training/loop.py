"""Train a network through its own head."""

from collections.abc import Callable, Iterator
from copy import deepcopy
from dataclasses import dataclass
from math import cos, inf, pi
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn.functional import nll_loss

from circwave.devices import has_fast_bfloat16
from circwave.errors import Cancelled
from circwave.model.extractor import Extractor
from circwave.networks.base import Activations, Network
from circwave.results import NORMAL
from circwave.training.batches import Batches
from circwave.training.checkpoint import Checkpoint
from circwave.training.loss import training_loss
from circwave.training.prepared import PreparedSet
from circwave.training.recipes import Recipe

SETTLING_STEPS = 10  # ends on a momentum of 0.1, which is torch's own
WARM_UP = 0.05  # the share of the training over which the learning rate rises


@dataclass(frozen=True)
class Epoch:
    number: int  # from 1
    total: int
    loss: float
    validation_loss: float | None = None
    validation_accuracy: float | None = None  # balanced


def train_network(
    extractor: Extractor,
    prepared: PreparedSet,
    recipe: Recipe,
    train: NDArray[Any],
    validation: NDArray[Any] | None = None,
    *,
    seed: int = 0,
    on_epoch: Callable[[Epoch], None] | None = None,
    cancelled: Callable[[], bool] | None = None,
    checkpoint: Checkpoint | None = None,
) -> None:
    """Train in place, on the extractor's device. `train` and `validation` number examples.

    With the recipe's `patience`, the epoch with the least validation loss is kept; without,
    validation is only reported.
    """
    network, device = extractor.network, next(extractor.parameters()).device
    batches = Batches(extractor, prepared, train, recipe, device, seed)
    optimiser = _optimiser(network, recipe)
    steps = recipe.epochs * batches.steps
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: 1.0 if recipe.patience else _annealing(step / steps, 1 / steps)
    )
    halved = recipe.augment and has_fast_bfloat16(device)
    untrained = [m for m in network.modules() if getattr(m, "num_batches_tracked", None) == 0]
    best_loss, best_epoch, best_weights = inf, 0, None
    normal = prepared.classes.index(NORMAL) if NORMAL in prepared.classes else None
    parts: dict[str, Any] = {"network": network, "optimiser": optimiser, "schedule": schedule}
    done = 0
    if checkpoint and (state := checkpoint.load()):
        for name, part in parts.items():
            part.load_state_dict(state[name])
        done, (best_loss, best_epoch, best_weights) = state["epoch"], state["best"]
    for number in range(done + 1, recipe.epochs + 1):
        if recipe.patience and best_weights and number - 1 - best_epoch >= recipe.patience:
            break
        torch.manual_seed(seed * 100_003 + number)  # for dropout, the same after resuming
        network.train()
        total = torch.zeros((), device=device)
        for batch in batches.epoch(number):
            if cancelled and cancelled():
                raise Cancelled("Training was cancelled.")
            _settle_statistics(untrained, schedule.last_epoch + 1)
            with torch.autocast(device.type if halved else "cpu", torch.bfloat16, halved):
                seen = network(batch.bands)
            loss = training_loss(network, seen, network.head(seen.features.float()), batch, normal)
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            schedule.step()
            total += loss.detach()
        network.eval()
        scores = () if validation is None else _validate(extractor, prepared, validation)
        if recipe.patience and scores and scores[0] < best_loss:
            best_loss, best_epoch, best_weights = scores[0], number, deepcopy(network.state_dict())
        if checkpoint:
            states = {name: part.state_dict() for name, part in parts.items()}
            checkpoint.save(
                states | {"epoch": number, "best": (best_loss, best_epoch, best_weights)}
            )
        if on_epoch:
            on_epoch(Epoch(number, recipe.epochs, float(total) / batches.steps, *scores))
    if best_weights:
        network.load_state_dict(best_weights)


@torch.no_grad()
def activations_of(
    extractor: Extractor, prepared: PreparedSet, rows: NDArray[Any]
) -> Iterator[Activations]:
    device = next(extractor.parameters()).device
    size = 16 if device.type == "cpu" else 128
    for start in range(0, len(rows), size):
        images = prepared.read("images", rows[start : start + size])
        yield extractor(torch.from_numpy(images).to(device))


@torch.no_grad()
def features_of(
    extractor: Extractor, prepared: PreparedSet, rows: NDArray[Any]
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """The SVM's features (row, feature), and the own head's probabilities (row, class)."""
    features = torch.cat([seen.features for seen in activations_of(extractor, prepared, rows)])
    return features.cpu().numpy(), extractor.network.head(features).softmax(1).cpu().numpy()


def _validate(extractor: Extractor, prepared: PreparedSet, rows: NDArray[Any]) -> tuple[float, ...]:
    probabilities = features_of(extractor, prepared, rows)[1]
    truth = prepared.labels["target"][rows].astype(np.int64)
    loss = nll_loss(torch.tensor(probabilities).clamp(min=1e-9).log(), torch.tensor(truth))
    right = probabilities.argmax(1) == truth
    return float(loss), float(np.mean([right[truth == k].mean() for k in np.unique(truth)]))


def _optimiser(network: Network, recipe: Recipe) -> torch.optim.Optimizer:
    """Adam, with any weight decay kept off biases and normalisation."""
    groups: dict[tuple[float, float], list[torch.Tensor]] = {}
    for name, weights in network.named_parameters():
        pace = recipe.pretrained_pace if name.startswith(network.pretrained_parts) else 1
        decay = recipe.weight_decay if weights.ndim > 1 else 0
        groups.setdefault((pace * recipe.learning_rate, decay), []).append(weights)
    return torch.optim.AdamW(
        [
            {"params": weights, "lr": rate, "weight_decay": decay}
            for (rate, decay), weights in groups.items()
        ],
        fused=True,
    )


def _settle_statistics(normalisations: list[Any], step: int) -> None:
    """Average the first batches evenly, or a short training keeps the arbitrary initial values."""
    if step <= SETTLING_STEPS:
        for normalisation in normalisations:
            normalisation.momentum = 1 / step


def _annealing(progress: float, step: float) -> float:
    return min((progress + step) / WARM_UP, 1) * (1 + cos(pi * progress)) / 2
