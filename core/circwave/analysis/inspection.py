"""B-scans through preprocessing and one model, with a second try where the retina was missed."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from circwave.analysis import screening
from circwave.analysis.relocation import MOST_ASTRAY, relocated, share_astray
from circwave.analysis.runner import Prediction, Runner
from circwave.preprocessing.pipeline import ADAPTIVE, Preprocessed, cut_window, overview
from circwave.preprocessing.retina import Retina, locate_retina
from circwave.scan import Pattern, Scan

Place = tuple[Scan, int]  # one B-scan


class Inspection(NamedTuple):
    window: Preprocessed
    prediction: Prediction


def locate(places: Sequence[Place]) -> list[Retina | None]:
    return [locate_retina(scan.pixels[index]) for scan, index in places]


def inspect(
    places: Sequence[Place], runner: Runner, retinas: Sequence[Retina | None] = ()
) -> list[Inspection | str]:
    """For each B-scan the model's prediction, or why it was not asked.

    `retinas` are those of `locate`, if that was done already.
    """
    pairs = zip(places, retinas or locate(places), strict=True)
    windows = [_window(scan, retina, runner) for (scan, _), retina in pairs]
    seen = iter(_read([window for window in windows if not isinstance(window, str)], runner))
    firsts = [window if isinstance(window, str) else next(seen) for window in windows]
    return [
        first if isinstance(first, str) else _second_try(first, scan, runner)
        for first, (scan, _) in zip(firsts, places, strict=True)
    ]


def _window(scan: Scan, retina: Retina | None, runner: Runner) -> Preprocessed | str:
    if scan.pattern == Pattern.CIRCLE:
        return screening.CIRCLE
    if scan.other_site:
        return screening.OTHER_SITE.format(scan.other_site)
    if retina is None:
        return screening.BLANK
    method = runner.model.extractor.design.preprocessing
    done = cut_window(retina, scan.spacing.axial, method)
    fault = screening.plain_fault(done) if method in ADAPTIVE else None
    return fault or done


def _read(windows: Sequence[Preprocessed], runner: Runner) -> list[Inspection]:
    predictions = runner.read(np.stack([window.image for window in windows])) if windows else ()
    return [
        Inspection(window, screening.with_clues(prediction, window))
        for window, prediction in zip(windows, predictions, strict=True)
    ]


def _second_try(first: Inspection, scan: Scan, runner: Runner) -> Inspection:
    """Kept only if the retina then sits better. What was refused gets no second chance."""
    lines = first.prediction.lines
    if (
        lines is None
        or share_astray(lines) <= MOST_ASTRAY
        or screening.refusal(first.prediction, runner.model)
    ):
        return first
    whole = overview(first.window.retina)
    (seen,) = runner.read(whole.image[None], second_look=False)
    assert seen.lines is not None
    retina = relocated(whole.retina, seen.lines, whole.geometry)
    method = runner.model.extractor.design.preprocessing
    (second,) = _read([cut_window(retina, scan.spacing.axial, method)], runner)
    assert second.prediction.lines is not None
    better = share_astray(second.prediction.lines) < share_astray(lines)
    return second if better and not screening.refusal(second.prediction, runner.model) else first
