"""An SVM's settings, by grid search over folds of the training patients."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from circwave.datasets import Split, patient_folds
from circwave.evaluation import confusion_matrix
from circwave.model.svm import DEGREE
from circwave.training.recipes import Recipe

INNER_FOLDS = 5
MOST_SEARCHED = 3000  # rows; the search's cost grows with their square


def inner_folds(targets: NDArray[Any], groups: NDArray[Any], seed: int) -> list[Split]:
    """Five folds by patient, or as many as the rarest class has patients."""
    return patient_folds(targets, groups, max(2, min(INNER_FOLDS, _rarest(targets, groups))), seed)


def best_settings(
    features: NDArray[Any],
    targets: NDArray[Any],
    groups: NDArray[Any],
    recipe: Recipe,
    seed: int = 0,
) -> tuple[float, float]:
    """The cost and gamma for `fit_svm` with the best balanced accuracy; of equals, the smoothest.

    The kernel's matrix is computed once for each gamma and shared by every cost and fold.
    """
    from sklearn.metrics.pairwise import pairwise_kernels
    from sklearn.svm import SVC

    some = np.sort(np.random.default_rng(seed).permutation(len(targets))[:MOST_SEARCHED])
    features, targets, groups = features[some], targets[some], groups[some]
    variance = max(float(features.var(0).sum()), 1e-12)
    costs, gammas = recipe.costs, recipe.gammas
    if recipe.kernel == "linear":  # it has no gamma to take the features' scale out
        costs, gammas = tuple(cost / variance for cost in costs), (1,)
    if len(costs) * len(gammas) == 1 or _rarest(targets, groups) < 2:
        return costs[len(costs) // 2], gammas[len(gammas) // 2]

    folds, scores = inner_folds(targets, groups, seed), {}
    for gamma in gammas:
        shape = {"gamma": gamma / variance, "degree": DEGREE, "coef0": 0}
        matrix = pairwise_kernels(features, metric=recipe.kernel, filter_params=True, **shape)
        for cost in costs:
            machine = SVC(kernel="precomputed", C=cost, class_weight="balanced")
            called = np.empty_like(targets)
            for train, test in folds:
                machine.fit(matrix[np.ix_(train, train)], targets[train])
                called[test] = machine.predict(matrix[np.ix_(test, train)])
            counts = confusion_matrix(targets, called, int(targets.max()) + 1)
            present = np.unique(targets)
            scores[cost, gamma] = np.mean(counts[present, present] / counts[present].sum(1))
    return max(scores, key=scores.__getitem__)


def _rarest(targets: NDArray[Any], groups: NDArray[Any]) -> int:
    return min(len(np.unique(groups[targets == k])) for k in np.unique(targets))
