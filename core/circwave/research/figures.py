"""The comparison's figures."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from circwave.evaluation import Predictions
from circwave.evaluation.metrics import Floats
from circwave.research.summary import ArmResult

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#000000", "#F0E442")
MARKERS = "os^Dv<>P"
STYLE: Any = {
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "text.parse_math": False,  # class names are the user's text
}
WIDTH = 11
HALVES = ("All bands", "Coarser half of the bands", "Finer half of the bands")


def overview(results: Sequence[ArmResult], classes: Sequence[str]) -> Figure:
    """Balanced accuracy with its interval, beside the accuracy on each class."""
    figure = _figure(1.3 + 0.42 * len(results))
    overall, by_class = figure.subplots(1, 2, sharey=True)
    rows, headline = np.arange(len(results)), results[0].headline
    for k, name in enumerate(headline):
        value, low, high = 100 * np.array(
            [result.scores[name].metrics["balanced_accuracy"] for result in results]
        ).T  # fmt: skip
        heights = rows + 0.24 * (k - (len(headline) - 1) / 2)
        overall.hlines(heights, low, high, color=COLOURS[k])
        overall.plot(value, heights, MARKERS[k], color=COLOURS[k], label=name)
    recalls = [r.scores[headline[-1]].predictions.by_class()["sensitivity"] for r in results]
    for k, name in enumerate(classes):
        by_class.plot(100 * np.array(recalls)[:, k], rows, ls="", label=name, **_look(k))
    overall.set_yticks(rows, [result.arm.title for result in results])
    overall.set(xlabel="Balanced accuracy, % (95% interval)", ylim=(len(results) - 0.5, -0.5))
    by_class.set(xlabel=f"Accuracy on each class, % ({headline[-1]})")
    for axes in (overall, by_class):
        axes.grid(color="0.92")
        axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=4)
    return figure


def confusions_and_features(result: ArmResult, classes: Sequence[str]) -> Figure:
    figure = _figure(3.3)
    *matrices, scatter = figure.subplots(1, len(result.headline) + 1)
    for axes, name in zip(matrices, result.headline, strict=True):
        counts = result.scores[name].predictions.confusion()
        shares = counts / counts.sum(axis=1, keepdims=True)
        axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
        for (row, column), share in np.ndenumerate(shares):
            text, ink = f"{share:.0%}\n{counts[row, column]}", "white" if share > 0.6 else "black"
            axes.text(column, row, text, ha="center", va="center", color=ink)
        axes.set_xticks(range(len(classes)), classes)
        axes.set_yticks(range(len(classes)), classes)
        axes.set(title=f"Confusion, {name}", xlabel="Called", ylabel="True")
    x, y, truth = result.folds[0].embedding.T
    for k, name in enumerate(classes):
        scatter.plot(x[truth == k], y[truth == k], ls="", ms=3, alpha=0.8, label=name, **_look(k))
    scatter.set(title="Features of fold 1's test scans (PCA, t-SNE)", xticks=[], yticks=[])
    scatter.legend(loc="upper center", bbox_to_anchor=(0.5, 0), ncols=4)
    return figure


def curves(result: ArmResult, classes: Sequence[str]) -> Figure:
    figure = _figure(2.9)
    panels = figure.subplots(1, 4)
    chosen = result.headline[-1]
    predictions = result.scores[chosen].predictions
    by_class = {name: (predictions, [k]) for k, name in enumerate(classes)}
    _draw_curves(panels[:2], f"by class, {chosen}", by_class)
    every = list(range(len(classes)))
    by_kernel = {name: (score.predictions, every) for name, score in result.scores.items()}
    _draw_curves(panels[2:], "by kernel, class mean", by_kernel)
    return figure


def rebuilt_scans(result: ArmResult, classes: Sequence[str]) -> Figure:
    rebuilt = result.folds[0].rebuilt
    _, halves, _, rows, columns = rebuilt.shape
    figure = _figure(0.4 + len(classes) * WIDTH / 6.2 * rows / columns)
    grid = figure.subplots(len(classes), len(HALVES))
    for (k, half), axes in np.ndenumerate(grid):
        if half >= halves:
            axes.set_axis_off()
            continue
        picture, heat = rebuilt[k, half]
        heat = np.hstack([np.zeros_like(heat), heat])
        axes.imshow(np.hstack([picture, picture]), cmap="gray")
        axes.imshow(heat, cmap="inferno", vmin=0, vmax=255, alpha=0.7 * np.sqrt(heat / 255))
        axes.set(
            xticks=[], yticks=[], title=HALVES[half] * (k == 0), ylabel=classes[k] * (not half)
        )
    return figure


def _draw_curves(
    panels: Sequence[Axes], subject: str, lines: Mapping[str, tuple[Predictions, list[int]]]
) -> None:
    roc, pr = panels
    grid = np.linspace(0, 1, 501)
    for k, (name, (predictions, members)) in enumerate(lines.items()):
        rankings = [predictions.rankings[member] for member in members]
        sampled = np.mean([_on_grid(grid, *ranking.curves()) for ranking in rankings], axis=0)
        areas = np.mean([ranking.areas() for ranking in rankings], axis=0)
        for axes, curve, area in zip(panels, sampled, areas, strict=True):
            axes.plot(grid, curve, color=_look(k)["color"], lw=1.2, label=f"{name} {area:.3f}")
    roc.set(title=f"ROC {subject}", xlabel="1 − specificity", ylabel="Sensitivity", ylim=(0, 1.02))
    pr.set(title=f"PR {subject}", xlabel="Sensitivity", ylabel="Precision", ylim=(0, 1.02))
    roc.legend(loc="lower right", fontsize=8)
    pr.legend(loc="lower left", fontsize=8)


def _on_grid(grid: Floats, false_rate: Floats, recall: Floats, precision: Floats) -> list[Floats]:
    # Precision is a step function of recall; a straight line between its points would flatter it.
    return [np.interp(grid, false_rate, recall), precision[np.searchsorted(recall, grid)]]


def _look(k: int) -> dict[str, str]:
    return {"color": COLOURS[k % len(COLOURS)], "marker": MARKERS[k % (len(MARKERS) - 1)]}


def _figure(height: float) -> Figure:
    return Figure(figsize=(WIDTH, height), layout="constrained")
