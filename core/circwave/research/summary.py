"""Folds pooled into one score per arm and classifier, and those scores as a table."""

import csv
import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from circwave.evaluation import Estimate, Predictions, paired_difference, score_with_intervals
from circwave.research.outcome import FoldOutcome
from circwave.research.plan import MLP, Arm, svm_name

RESAMPLES = 1000


@dataclass(frozen=True, eq=False)
class Score:
    predictions: Predictions  # for every scan, from the fold that did not train on its patient
    metrics: Mapping[str, Estimate]
    gain: Estimate | None  # in balanced accuracy, over the original image


@dataclass(frozen=True, eq=False)
class ArmResult:
    arm: Arm
    folds: Sequence[FoldOutcome]
    scores: Mapping[str, Score]  # by classifier

    @property
    def headline(self) -> list[str]:
        """The MLP and the paper's SVM. Picking the best kernel here would be tuning on the test."""
        rbf = svm_name("rbf")
        return [MLP, rbf] if rbf in self.scores else list(self.scores)[:2]


def summarise(
    outcomes: Sequence[tuple[Arm, Sequence[FoldOutcome]]],
    truth: NDArray[np.int64],
    groups: NDArray[np.intp],
) -> list[ArmResult]:
    pooled = [_pool(folds, truth) for _, folds in outcomes]
    baselines = {
        arm.network: answers
        for (arm, _), answers in zip(outcomes, pooled, strict=True)
        if arm.transform == "original"
    }
    results = []
    for (arm, folds), answers in zip(outcomes, pooled, strict=True):
        baseline = baselines.get(arm.network) if arm.transform != "original" else None
        scores = {
            name: Score(
                predictions,
                score_with_intervals(predictions, groups, resamples=RESAMPLES),
                paired_difference(predictions, baseline[name], groups, resamples=RESAMPLES)
                if baseline
                else None,
            )
            for name, predictions in answers.items()
        }
        results.append(ArmResult(arm, folds, scores))
    return results


def _pool(folds: Sequence[FoldOutcome], truth: NDArray[np.int64]) -> dict[str, Predictions]:
    order = np.argsort(np.concatenate([fold.test for fold in folds]))
    probabilities = np.concatenate([fold.probabilities for fold in folds], axis=1)[:, order]
    return {
        name: Predictions(truth, probabilities[k]) for k, name in enumerate(folds[0].classifiers)
    }


def results_csv(results: Sequence[ArmResult], classes: Sequence[str]) -> str:
    """A row for each arm and classifier. Scores are fractions; `_low` and `_high` bound 95%."""
    rows = []
    for result in results:
        for classifier, score in result.scores.items():
            numbers: dict[str, float] = {}
            gain = {"gain_over_original": score.gain or Estimate(np.nan, np.nan, np.nan)}
            for name, (value, low, high) in {**score.metrics, **gain}.items():
                numbers |= {name: value, f"{name}_low": low, f"{name}_high": high}
            recalls = score.predictions.by_class()["sensitivity"]
            numbers |= {f"accuracy_on_{c}": r for c, r in zip(classes, recalls, strict=True)}
            rows.append(
                {
                    "transform": result.arm.transform,
                    "classifier": classifier,
                    "settings": result.arm.settings_text,
                    "network": result.arm.network,
                    **{key: "" if np.isnan(n) else f"{n:.4f}" for key, n in numbers.items()},
                }
            )
    return as_csv(rows)


def as_csv(rows: Sequence[Mapping[str, object]]) -> str:
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]))
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()
