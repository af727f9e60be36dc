"""B-scans through preprocessing and one model, with a second try where the retina was missed."""

from collections.abc import Mapping, Sequence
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
    fit = {at: window for at, window in enumerate(windows) if not isinstance(window, str)}
    found = _read(fit, runner)
    found |= _second_tries(found, places, runner)
    return [each if isinstance(each, str) else found[at] for at, each in enumerate(windows)]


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


def _read(
    windows: Mapping[int, Preprocessed], runner: Runner, second_look: bool = True
) -> dict[int, Inspection]:
    images = [window.image for window in windows.values()]
    predictions = runner.read(np.stack(images), second_look) if images else ()
    return {
        at: Inspection(window, screening.with_clues(prediction, window))
        for (at, window), prediction in zip(windows.items(), predictions, strict=True)
    }


def _second_tries(
    firsts: Mapping[int, Inspection], places: Sequence[Place], runner: Runner
) -> dict[int, Inspection]:
    """Those in which the retina sits better. What was refused gets no second chance."""
    model, windows = runner.model, {}
    wholes = {
        at: overview(first.window.retina)
        for at, first in firsts.items()
        if _astray(first) > MOST_ASTRAY and not screening.refusal(first.prediction, model)
    }
    for at, (whole, seen) in _read(wholes, runner, second_look=False).items():
        assert seen.lines is not None
        retina, (scan, _) = relocated(whole.retina, seen.lines, whole.geometry), places[at]
        windows[at] = cut_window(retina, scan.spacing.axial, model.extractor.design.preprocessing)
    return {
        at: second
        for at, second in _read(windows, runner).items()
        if _astray(second) < _astray(firsts[at]) and not screening.refusal(second.prediction, model)
    }


def _astray(seen: Inspection) -> float:
    return 0 if seen.prediction.lines is None else share_astray(seen.prediction.lines)
