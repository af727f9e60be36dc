"""A one-against-one SVM: fitted by scikit-learn, evaluated from plain arrays in torch."""

from itertools import combinations
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

KERNELS = ("linear", "poly", "rbf", "sigmoid")
DEGREE = 3


class Svm(nn.Module):
    vectors: Tensor  # (support vector, feature)
    weights: Tensor  # (support vector, pair of classes)
    intercepts: Tensor
    rivals: Tensor
    sides: Tensor

    def __init__(
        self, kernel: str, gamma: float, vectors: Tensor, weights: Tensor, intercepts: Tensor
    ) -> None:
        super().__init__()
        if kernel not in KERNELS:
            raise ValueError(f"there is no kernel '{kernel}'")
        self.kernel, self.gamma = kernel, gamma
        self.register_buffer("vectors", vectors.float())
        self.register_buffer("weights", weights.float())
        self.register_buffer("intercepts", intercepts.float())
        classes = round((1 + (1 + 8 * len(intercepts)) ** 0.5) / 2)
        pairs = list(combinations(range(classes), 2))
        rivals = [[p for p, pair in enumerate(pairs) if k in pair] for k in range(classes)]
        sides = [[1 if pairs[p][0] == k else -1 for p in rivals[k]] for k in range(classes)]
        self.register_buffer("rivals", torch.tensor(rivals), persistent=False)
        self.register_buffer("sides", torch.tensor(sides).float(), persistent=False)

    def margins(self, features: Tensor) -> Tensor:
        """(image, pair), for (0, 1), (0, 2), … (1, 2), …; positive votes for the first."""
        products = features @ self.vectors.T
        if self.kernel == "rbf":
            lengths = features.square().sum(1, keepdim=True) + self.vectors.square().sum(1)
            products = torch.exp(-self.gamma * (lengths - 2 * products))
        elif self.kernel == "poly":
            products = (self.gamma * products) ** DEGREE
        elif self.kernel == "sigmoid":
            products = torch.tanh(self.gamma * products)
        return products @ self.weights + self.intercepts

    def forward(self, features: Tensor) -> Tensor:
        """Each class's narrowest margin. It is positive only for a class that wins all its votes,
        and breaks a circular vote by the least defeat."""
        return (self.margins(features)[:, self.rivals] * self.sides).amin(2)


def fit_svm(
    features: NDArray[Any],
    targets: NDArray[Any],
    kernel: str = "rbf",
    cost: float = 1.0,
    gamma: float = 1.0,
) -> Svm:
    """From (sample, feature) and a class number for each sample. Classes weigh equally.

    `gamma` is in units of one over the features' total variance.
    """
    from sklearn.svm import SVC

    gamma /= max(float(features.var(0).sum()), 1e-12)
    machine = SVC(kernel=kernel, C=cost, gamma=gamma, degree=DEGREE, class_weight="balanced")
    return from_sklearn(machine.fit(features, targets))


def from_sklearn(machine: Any) -> Svm:
    ends = np.cumsum([0, *machine.n_support_])
    pairs = list(combinations(range(len(machine.classes_)), 2))
    weights = np.zeros((ends[-1], len(pairs)))
    for pair, (first, second) in enumerate(pairs):
        for own, row in ((first, second - 1), (second, first)):
            rows = slice(ends[own], ends[own + 1])
            weights[rows, pair] = machine.dual_coef_[row, rows]
    sign = -1 if len(pairs) == 1 else 1  # scikit-learn turns a lone pair round
    arrays = (machine.support_vectors_, sign * weights, sign * machine.intercept_)
    return Svm(machine.kernel, float(machine.gamma), *map(torch.tensor, arrays))
