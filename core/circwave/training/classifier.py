"""Fit the SVM to a trained network's features, and calibrate it on other patients."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from circwave.errors import CircWaveError
from circwave.findings import OUTLINED, by_urgency
from circwave.model.extractor import Extractor
from circwave.model.model import Calibration, Model
from circwave.model.svm import Svm, fit_svm
from circwave.networks.base import SIGNS
from circwave.results import NORMAL
from circwave.training.kernel_search import best_settings
from circwave.training.loop import activations_of, features_of
from circwave.training.prepared import PreparedSet
from circwave.training.recipes import Recipe
from circwave.training.sample import SampleKind, Sign

MOST_ROWS = 12_000  # an SVM's cost grows with the square of this
FEWEST_TO_TEACH = 10  # scans of a finding; with fewer, the shipped model goes on finding it
# A scan is unfamiliar from so many times the distance that this share of held-out ones keep within.
FAMILIAR_MARGIN, FAMILIAR_SHARE = 2, 0.99


def classed_rows(prepared: PreparedSet, examples: NDArray[Any]) -> NDArray[np.intp]:
    """These examples and those of their variants that have a class, thinned if too many."""
    rows = prepared.with_variants(examples)
    rows = rows[prepared.labels["target"][rows] >= 0]
    return np.sort(np.random.default_rng(0).permutation(rows)[:MOST_ROWS])


def tuned_svms(
    extractor: Extractor,
    prepared: PreparedSet,
    groups: NDArray[Any],
    examples: NDArray[Any],
    recipe: Recipe,
    kernels: Sequence[str],
    seed: int = 0,
) -> Iterator[tuple[Svm, float]]:
    """For each kernel an SVM and its cost: grid search by cross-validation over these examples'
    patients, then one fit to all of them."""
    rows = classed_rows(prepared, examples)
    features, labels = features_of(extractor, prepared, rows)[0], prepared.labels[rows]
    if not np.isfinite(features).all():
        raise CircWaveError(f"Training on {recipe.design.transform} diverged.")
    targets, patients = labels["target"], groups[labels["parent"]]
    for kernel in kernels:
        cost, gamma = best_settings(
            features, targets, patients, replace(recipe, kernel=kernel), seed
        )
        yield fit_svm(features, targets, kernel, cost, gamma), cost


@torch.no_grad()
def calibrate(model: Model, prepared: PreparedSet, examples: NDArray[Any]) -> Calibration:
    """From patients that neither the network nor the SVM has seen. No class changes rank."""
    rows = classed_rows(prepared, examples)
    labels = prepared.labels[rows]
    features = torch.from_numpy(features_of(model.extractor, prepared, rows)[0]).to(model.device)
    measured = labels["kind"] <= SampleKind.RESCANNED  # drawn lesions say nothing of real odds
    scores = model.svm(features).cpu()[measured]
    calibration = replace(
        model.calibration,
        sharpness=fit_sharpness(scores, torch.tensor(labels["target"][measured]).long()),
        farthest=FAMILIAR_MARGIN * float(model.distances(features).quantile(FAMILIAR_SHARE)) + 1e-6,
    )
    sick = (labels["kind"] == SampleKind.REAL) & (
        np.array(model.classes)[labels["target"]] != NORMAL
    )
    seen = activations_of(model.extractor, prepared, rows[sick])
    peaks = torch.cat([model.evidence(batch).amax((1, 2, 3)) for batch in seen])
    return replace(calibration, heat_scale=max(float(peaks.median()), 1e-6))


def taught_findings(prepared: PreparedSet, examples: NDArray[Any]) -> tuple[str, ...]:
    """Those that enough real scans showed. Drawn ones do not count."""
    labels = prepared.labels[examples]
    counts = dict(zip(SIGNS, (labels["signs"] == Sign.PRESENT).sum(0), strict=True))
    counts |= dict(zip(OUTLINED, labels["lesions"].sum(0), strict=True))
    return by_urgency([name for name, count in counts.items() if count >= FEWEST_TO_TEACH])


def fit_sharpness(scores: torch.Tensor, targets: torch.Tensor) -> float:
    """The likeliest factor from scores to log-odds. As in Platt's scaling, the targets allow for
    one unseen mistake, so a few flawless patients do not prove certainty."""
    factors = torch.logspace(-1.5, 1.5, 301)
    losses = [
        torch.nn.functional.cross_entropy(
            scores * factor, targets, label_smoothing=2 / (len(scores) + 2)
        )
        for factor in factors
    ]
    return float(factors[torch.stack(losses).argmin()])
