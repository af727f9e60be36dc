"""Scores of a classifier. `truth` holds class numbers; `probabilities` has a column per class.

A class with no true example is left out of every average, and its own scores are NaN.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]

METRICS = {
    "accuracy": "Accuracy",
    "balanced_accuracy": "Balanced accuracy",
    "paper_acc": "The paper's ACC",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "precision": "Precision",
    "f1": "F1",
    "roc_auc": "ROC area",
    "pr_auc": "PR area",
}


def confusion_matrix(
    truth: Integers, predicted: Integers, classes: int, weights: Floats | None = None
) -> NDArray[Any]:
    """Rows are true classes, columns predicted ones."""
    cells = np.asarray(truth, np.intp) * classes + predicted
    return np.bincount(cells, weights, classes**2).reshape(classes, classes)


class Ranking:
    """One class against the rest. Sorted once, so that resamples cost only a running sum."""

    def __init__(self, positive: NDArray[np.bool_], scores: Floats) -> None:
        self._order = np.argsort(-scores, kind="stable")
        self._positive = positive[self._order]
        self._cuts = np.append(np.flatnonzero(np.diff(scores[self._order])), len(scores) - 1)

    def curves(self, weights: Floats | None = None) -> tuple[Floats, Floats, Floats]:
        """False positive rate, recall and precision at each threshold, from the strictest."""
        ordered = np.ones(len(self._order)) if weights is None else weights[self._order]
        hits = np.append(0, np.cumsum(ordered * self._positive)[self._cuts])
        alarms = np.append(0, np.cumsum(ordered * ~self._positive)[self._cuts])
        precision = _ratio(hits, hits + alarms, 1)
        return _ratio(alarms, alarms[-1]), _ratio(hits, hits[-1]), precision

    def areas(self, weights: Floats | None = None) -> tuple[float, float]:
        """The ROC area, and the PR area as average precision."""
        false_rate, recall, precision = self.curves(weights)
        return float(np.trapezoid(recall, false_rate)), float(np.diff(recall) @ precision[1:])


class Predictions:
    """A classifier's answers. `predicted` defaults to the likeliest class; an SVM's is its vote."""

    def __init__(
        self, truth: Integers, probabilities: Floats, predicted: Integers | None = None
    ) -> None:
        self.truth = np.asarray(truth)
        self.probabilities = np.asarray(probabilities)
        self.predicted = self.probabilities.argmax(axis=1) if predicted is None else predicted
        self.classes = self.probabilities.shape[1]
        self.rankings = [
            Ranking(self.truth == k, self.probabilities[:, k]) for k in range(self.classes)
        ]

    def confusion(self, weights: Floats | None = None) -> NDArray[Any]:
        return confusion_matrix(self.truth, self.predicted, self.classes, weights)

    def by_class(self, weights: Floats | None = None) -> dict[str, Floats]:
        """Each class against the rest."""
        matrix = self.confusion(weights)
        hits, actual, called = np.diag(matrix), matrix.sum(axis=1), matrix.sum(axis=0)
        others = matrix.sum() - actual
        rates = _ratio(matrix, actual[:, None], 0)
        errors = rates.sum(axis=0) + rates.sum(axis=1) - 2 * np.diag(rates)
        roc, pr = np.array([ranking.areas(weights) for ranking in self.rankings]).T
        scores = {
            "paper_acc": 1 - errors / rates.sum(),
            "sensitivity": _ratio(hits, actual),
            "specificity": _ratio(others - (called - hits), others),
            "precision": _ratio(hits, called, 0),
            "f1": _ratio(2 * hits, actual + called),
            "roc_auc": roc,
            "pr_auc": pr,
        }
        return {name: np.where(actual > 0, values, np.nan) for name, values in scores.items()}

    def scores(self, weights: Floats | None = None) -> dict[str, float]:
        """Every metric of METRICS; all but accuracy are unweighted means over the classes."""
        means = {name: _mean(values) for name, values in self.by_class(weights).items()}
        accuracy = float(np.average(self.truth == self.predicted, weights=weights))
        return {"accuracy": accuracy, "balanced_accuracy": means["sensitivity"], **means}


@dataclass(frozen=True)
class ReliabilityBin:
    low: float
    high: float
    count: int
    confidence: float
    accuracy: float


def reliability(truth: Integers, probabilities: Floats, bins: int = 10) -> list[ReliabilityBin]:
    """How often the likeliest class is right, by its probability. Empty bins are left out."""
    confidence, right = probabilities.max(axis=1), probabilities.argmax(axis=1) == truth
    place = np.minimum((confidence * bins).astype(int), bins - 1)
    return [
        ReliabilityBin(
            low=k / bins,
            high=(k + 1) / bins,
            count=int((place == k).sum()),
            confidence=float(confidence[place == k].mean()),
            accuracy=float(right[place == k].mean()),
        )
        for k in np.unique(place).tolist()
    ]


def expected_calibration_error(truth: Integers, probabilities: Floats, bins: int = 10) -> float:
    filled = reliability(truth, probabilities, bins)
    return sum(b.count * abs(b.confidence - b.accuracy) for b in filled) / len(truth)


def _ratio(top: NDArray[Any], bottom: Any, undefined: float = np.nan) -> Floats:
    return np.divide(top, bottom, out=np.full(top.shape, undefined, float), where=bottom > 0)


def _mean(values: Floats) -> float:
    defined = values[~np.isnan(values)]
    return float(defined.mean()) if len(defined) else np.nan
