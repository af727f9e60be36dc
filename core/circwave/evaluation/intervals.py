"""Intervals that resample patients: B-scans of one patient are not independent evidence."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from circwave.evaluation.metrics import Floats, Integers, Predictions


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


def bootstrap(
    statistic: Callable[[Floats], Mapping[str, float]],
    truth: Integers,
    groups: Integers,
    *,
    resamples: int = 1000,
    seed: int = 0,
) -> dict[str, Estimate]:
    """95% percentile intervals of `statistic(weights)`, a weight being how often a scan is drawn.

    Patients are drawn among those with the same rarest class, which keeps every class present.
    Finer strata would leave some patients alone in theirs, and their errors would never vary.
    """
    _, group_of = np.unique(groups, return_inverse=True)
    has_class = np.zeros((group_of.max() + 1, np.max(truth) + 1), bool)
    has_class[group_of, truth] = True
    rarest = np.where(has_class, has_class.sum(0), np.inf).argmin(1)
    _, stratum_of, sizes = np.unique(rarest, return_inverse=True, return_counts=True)
    members = np.argsort(stratum_of, kind="stable")
    first = (np.cumsum(sizes) - sizes)[stratum_of]
    random = np.random.default_rng(seed)

    def draw() -> Floats:
        drawn = members[first + random.integers(sizes[stratum_of])]
        return np.bincount(drawn, minlength=len(members))[group_of].astype(float)

    values = statistic(np.ones(len(truth)))
    samples = [list(statistic(draw()).values()) for _ in range(resamples)]
    lows, highs = np.nanpercentile(samples, [2.5, 97.5], axis=0).tolist()
    return dict(zip(values, map(Estimate, values.values(), lows, highs), strict=True))


def score_with_intervals(
    predictions: Predictions, groups: Integers, *, resamples: int = 1000, seed: int = 0
) -> dict[str, Estimate]:
    return bootstrap(predictions.scores, predictions.truth, groups, resamples=resamples, seed=seed)


def paired_difference(
    first: Predictions, second: Predictions, groups: Integers, *, resamples: int = 1000
) -> Estimate:
    """Balanced accuracy of `first` minus that of `second`, on the same scans."""
    gain = (first.predicted == first.truth).astype(float) - (second.predicted == second.truth)
    _, class_of = np.unique(first.truth, return_inverse=True)

    def difference(weights: Floats) -> dict[str, float]:
        by_class = np.bincount(class_of, weights * gain) / np.bincount(class_of, weights)
        return {"difference": float(by_class.mean())}

    return bootstrap(difference, first.truth, groups, resamples=resamples)["difference"]
