"""Score a model on labelled B-scans, through the same pipeline that users get."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from circwave.analysis.analyser import Analyser
from circwave.datasets import Example
from circwave.errors import CircWaveError
from circwave.evaluation import Predictions, bootstrap, expected_calibration_error
from circwave.model.provenance import TRAINED_PICTURES, picture_digest
from circwave.pipeline.pipeline import Pipeline
from circwave.results import NORMAL, UNCERTAIN, UNGRADABLE, BScanResult
from circwave.scan import Scan


def unseen_by(
    analyser: Analyser, examples: Sequence[Example], groups: NDArray[Any]
) -> NDArray[Any]:
    """The places of the examples whose patient gave the model no training picture."""
    trained = set(analyser.model.provenance.get(TRAINED_PICTURES, ()))
    seen = [picture_digest(example.pixels()) in trained for example in examples]
    return np.flatnonzero(~np.isin(groups, groups[seen]))


def grade_examples(
    analyser: Analyser,
    examples: Sequence[Example],
    *,
    on_progress: Callable[[int, int], None] | None = None,
) -> list[BScanResult]:
    """One for each example, without its heat maps, which would fill the memory."""
    results: list[BScanResult] = []
    for start in range(0, len(examples), 64):
        scans = [
            Scan(e.pixels()[None], spacing=e.scan().spacing) for e in examples[start : start + 64]
        ]
        for outcome in Pipeline(analyser).run_all(scans):
            if isinstance(outcome, Exception):
                raise outcome
            results += [replace(r, evidence=None) for r in outcome.analysis.bscans if r]
        if on_progress:
            on_progress(len(results), len(examples))
    return results


def score_results(
    results: Sequence[BScanResult],
    labels: Sequence[str],
    groups: NDArray[Any],
    classes: Sequence[str],
    resamples: int = 1000,
) -> dict[str, Any]:
    """Every B-scan counts, by its likeliest class; an ungradable one counts as wrong."""
    if unknown := sorted(set(labels) - set(classes)):
        raise CircWaveError(f"The model knows {', '.join(classes)}, but not {', '.join(unknown)}.")
    truth = np.array([classes.index(label) for label in labels])
    verdicts = np.array([result.verdict for result in results])
    graded = verdicts != UNGRADABLE
    even = dict.fromkeys(classes, 1 / len(classes))
    chances = np.array([[(r.chances or even).get(name, 0) for name in classes] for r in results])
    right = graded & (chances.argmax(1) == truth)
    present = np.unique(truth)

    def shares(weights: NDArray[Any]) -> dict[str, float]:
        def share(hit: NDArray[Any], among: NDArray[Any]) -> float:
            return float(weights[hit & among].sum() / weights[among].sum())

        everyone, sick = np.ones(len(truth), bool), np.array(labels) != NORMAL
        recalls = {f"recall_{classes[k]}": share(right, truth == k) for k in present}
        return {
            "balanced_accuracy": float(np.mean(list(recalls.values()))),
            "accuracy": share(right, everyone),
            **recalls,
            **({"disease_called_normal": share(verdicts == NORMAL, sick)} if sick.any() else {}),
            "uncertain": share(verdicts == UNCERTAIN, everyone),
            "ungradable": share(~graded, everyone),
        }

    estimates = bootstrap(shares, truth, groups, resamples=resamples)
    scores: dict[str, Any] = {name: estimate.value for name, estimate in estimates.items()}
    scores["intervals"] = {name: [e.low, e.high] for name, e in estimates.items()}
    called = np.where(graded, chances.argmax(1), len(classes))
    scores["confusion"] = {
        classes[k]: {
            name: int(((truth == k) & (called == j)).sum())
            for j, name in enumerate((*classes, UNGRADABLE))
        }
        for k in present
    }
    if graded.any():
        scores["calibration_error"] = expected_calibration_error(truth[graded], chances[graded])
    if len(present) > 1:
        scores["roc_auc"] = Predictions(truth, chances).scores()["roc_auc"]
    return {"bscans": len(truth), "patients": len(np.unique(groups)), **scores}
