"""The inner loop of the nested cross-validation: each kernel's settings, by grid search."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.svm import SVC

from circwave.datasets import Split
from circwave.evaluation import confusion_matrix
from circwave.model.svm import DEGREE

COSTS = (0.1, 1, 10, 100)
GAMMAS = (0.01, 0.1, 1)  # in units of one over the features' total variance, as for `fit_svm`


def best_settings(
    features: NDArray[Any], targets: NDArray[Any], folds: Sequence[Split], kernel: str
) -> tuple[float, float]:
    """The cost and gamma with the best balanced accuracy; of equals, the smoothest.

    The kernel's matrix is computed once for each gamma and shared by every cost and fold.
    """
    variance = max(float(features.var(0).sum()), 1e-12)
    scores = {}
    for gamma in GAMMAS if kernel != "linear" else (1,):
        matrix = pairwise_kernels(
            features,
            metric=kernel,
            filter_params=True,
            gamma=gamma / variance,
            degree=DEGREE,
            coef0=0,
        )
        for cost in COSTS:
            # The linear kernel has no gamma to take the features' scale out, so its cost does.
            cost = cost / variance if kernel == "linear" else cost
            machine = SVC(kernel="precomputed", C=cost, class_weight="balanced")
            called = np.empty_like(targets)
            for train, test in folds:
                machine.fit(matrix[np.ix_(train, train)], targets[train])
                called[test] = machine.predict(matrix[np.ix_(test, train)])
            counts = confusion_matrix(targets, called, int(targets.max()) + 1)
            scores[cost, gamma] = np.mean(np.diag(counts) / counts.sum(1))
    return max(scores, key=scores.__getitem__)
