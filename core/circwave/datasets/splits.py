"""Seeded, stratified splits that keep each group of `patient_groups` on one side."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from circwave.errors import CircWaveError

Labels = Sequence[Any] | NDArray[Any]


class Split(NamedTuple):
    train: NDArray[np.intp]
    test: NDArray[np.intp]


def patient_folds(labels: Labels, groups: Labels, folds: int = 5, seed: int = 0) -> list[Split]:
    """Cross-validation folds. Each scan is tested once and each class is in every test fold."""
    if folds < 2:
        raise CircWaveError("Cross-validation needs at least 2 folds.")
    side = _deal(labels, groups, np.full(folds, 1 / folds), seed)
    return [Split(np.flatnonzero(side != k), np.flatnonzero(side == k)) for k in range(folds)]


def hold_out(labels: Labels, groups: Labels, fraction: float = 0.2, seed: int = 0) -> Split:
    """About `fraction` of each class for testing, and at least one patient of it on each side."""
    if not 0 < fraction < 1:
        raise CircWaveError("The held-out share must lie between 0 and 1.")
    side = _deal(labels, groups, np.array([1 - fraction, fraction]), seed)
    return Split(np.flatnonzero(side == 0), np.flatnonzero(side == 1))


def _deal(labels: Labels, groups: Labels, shares: NDArray[np.float64], seed: int) -> NDArray[Any]:
    """Give each group, largest first, to the side that most lacks its classes."""
    classes, class_of = np.unique(np.asarray(labels), return_inverse=True)
    names, group_of = np.unique(np.asarray(groups), return_inverse=True)
    counts = np.zeros((len(names), len(classes)))
    np.add.at(counts, (group_of, class_of), 1)
    for name, patients in zip(classes, np.count_nonzero(counts, axis=0), strict=True):
        if patients < len(shares):
            raise CircWaveError(
                f"Class '{name}' has {patients} patient{'s' * int(patients != 1)} to split, and "
                f"this split needs {len(shares)}. (Patients who share a picture count as one.)"
            )
    weights = counts / counts.sum(axis=0)
    # Jitter in the order lets the seed move large patients too, not only break ties.
    jitter = np.random.default_rng(seed).uniform(0.5, 1, len(names))
    held = np.zeros((len(shares), len(classes)))
    side_of = np.empty(len(names), np.intp)
    for group in np.argsort(-weights.sum(axis=1) * jitter):
        fullness = held / shares[:, None]
        still_absent = ((held == 0) & (counts[group] > 0)).sum(axis=1)
        side_of[group] = np.lexsort((-shares, fullness @ weights[group], -still_absent))[0]
        held[side_of[group]] += weights[group]
    for name in classes[(held == 0).any(axis=0)]:
        raise CircWaveError(f"Too few patients of class '{name}' to put one on every side.")
    return side_of[group_of]
