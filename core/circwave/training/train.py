"""From labelled scans to a calibrated model."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from circwave import __version__
from circwave.datasets import LabelledData, Split, hold_out
from circwave.devices import choose_device, on_device_or_cpu
from circwave.errors import CircWaveError
from circwave.model.extractor import Extractor
from circwave.model.model import Calibration, Model
from circwave.model.provenance import TRAINED_PICTURES
from circwave.training.classifier import calibrate, classed_rows, tuned_svm
from circwave.training.loop import Epoch, features_of, train_network
from circwave.training.prepared import PreparedSet, prepare
from circwave.training.recipes import Recipe

HELD_OUT = 0.15


@dataclass(frozen=True)
class Run:
    """How one training is carried out and watched."""

    device: str = "auto"
    seed: int = 0
    start: Mapping[str, torch.Tensor] = field(default_factory=dict)  # a network's weights
    on_progress: Callable[[int, int], None] | None = None  # of preprocessing; may raise to stop
    on_epoch: Callable[[Epoch], None] | None = None
    cancelled: Callable[[], bool] | None = None


def held_out_split(data: LabelledData, groups: NDArray[Any], seed: int = 0) -> Split:
    return hold_out(data.targets, groups, HELD_OUT, seed)


def train_model(
    data: LabelledData, groups: NDArray[Any], split: Split, recipe: Recipe, run: Run | None = None
) -> Model:
    """Learn from `split.train`. `split.test` only calibrates, so it still tests accuracy."""
    run = run or Run()
    if len(data.classes) < 2:
        raise CircWaveError(f"Training needs two classes or more, and found {data.describe()}.")
    with TemporaryDirectory(prefix="circwave-", ignore_cleanup_errors=True) as folder:
        try:
            prepared = prepare(
                data.examples, data.classes, recipe, Path(folder),
                seed=run.seed, on_progress=run.on_progress,
            )  # fmt: skip
        except OSError as error:
            raise CircWaveError(
                f"The training scans cannot be kept in {folder}: {error}."
            ) from error
        return on_device_or_cpu(
            choose_device(run.device),
            lambda device: fit_model(prepared, groups, split, recipe, run, device),
        )


def fit_model(
    prepared: PreparedSet,
    groups: NDArray[Any],
    split: Split,
    recipe: Recipe,
    run: Run,
    device: torch.device,
) -> Model:
    if np.intersect1d(groups[split.train], groups[split.test]).size:
        raise CircWaveError("A patient is on both sides of the split.")
    torch.manual_seed(run.seed)
    extractor = Extractor(recipe.design, len(prepared.classes))
    if run.start:
        load_matching(extractor.network, run.start)
    train, watched = split
    if recipe.patience:  # stopping is a choice, which must not be made on the held-out patients
        inner = hold_out(prepared.labels["target"][train], groups[train], HELD_OUT, run.seed)
        train, watched = train[inner.train], train[inner.test]
    train_network(
        extractor.to(device), prepared, recipe, train, watched,
        seed=run.seed, on_epoch=run.on_epoch, cancelled=run.cancelled,
    )  # fmt: skip

    rows = classed_rows(prepared, split.train)
    labels = prepared.labels[rows]
    features = features_of(extractor, prepared, rows)[0]
    svm = tuned_svm(features, labels["target"], groups[labels["parent"]], recipe)
    provenance = {
        "circwave": __version__,
        "recipe": asdict(recipe),
        "seed": run.seed,
        "pretrained": bool(run.start),
        "trained_on": {"bscans": len(split.train), "patients": len(set(groups[split.train]))},
        "held_out": {"bscans": len(split.test), "patients": len(set(groups[split.test]))},
        TRAINED_PICTURES: np.unique(prepared.labels["picture"][split.train]).tolist(),
    }
    model = Model(extractor, svm.to(device), prepared.classes, Calibration(), provenance)
    model.calibration = calibrate(model, prepared, split.test)
    return model.cpu()


def load_matching(network: torch.nn.Module, weights: Mapping[str, torch.Tensor]) -> None:
    """Take the weights whose names and shapes fit. Colour filters are summed for a grey input."""
    own, fitting = network.state_dict(), {}
    for name in own.keys() & weights.keys():
        weight = weights[name]
        if weight.ndim == 4 and (weight.shape[1], own[name].shape[1]) == (3, 1):
            weight = weight.sum(1, keepdim=True)
        if weight.shape == own[name].shape and weight.ndim:
            fitting[name] = weight
    if not fitting:
        raise CircWaveError("None of the starting weights fits this network.")
    network.load_state_dict(fitting, strict=False)
