"""From a label on an eye to labels on B-scans. Most B-scans of a sick eye look healthy."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import groupby

import numpy as np

from circwave.analysis import Analyser
from circwave.datasets import Example
from circwave.readers import Series
from circwave.results import NORMAL

FROM_HEALTHY_EYE, FROM_SICK_EYE = 9, 3


def cases(examples: Sequence[Example]) -> Iterator[list[int]]:
    """The places of the examples under each label that was given: an eye's, or a B-scan's."""

    def case(place: int) -> object:
        return examples[place].origin if examples[place].whole_eye else place

    return (list(places) for _, places in groupby(range(len(examples)), case))


def telling_examples(
    examples: Sequence[Example],
    analyser: Analyser,
    marked: Mapping[Series, Sequence[int]],
    on_progress: Callable[[int, int], None],
) -> list[int]:
    """The places of the examples that can carry their label.

    A healthy eye is healthy throughout, and gives a spread of B-scans. A sick eye gives those that
    the doctor marked or, failing that, the few that look most like its disease to `analyser`.
    """
    chosen: list[int] = []
    for places in cases(examples):
        first = examples[places[0]]
        if not first.whole_eye:
            chosen += places
        elif first.label == NORMAL:
            spread = np.linspace(0, len(places) - 1, FROM_HEALTHY_EYE).round().astype(int)
            chosen += [places[k] for k in np.unique(spread)]
        elif keys := marked.get(first.origin):
            chosen += [place for place in places if examples[place].index in keys]
        else:
            chosen += [places[k] for k in _most_diseased(first, analyser)]
        on_progress(places[-1] + 1, len(examples))
    return chosen


def _most_diseased(eye: Example, analyser: Analyser) -> list[int]:
    chances = {
        result.index: result.chances.get(eye.label, 1 - result.chances.get(NORMAL, 0))
        for result in analyser.analyse(eye.scan(), heatmaps=False).bscans
        if result and result.probabilities
    }
    ranked = sorted(chances, key=chances.__getitem__, reverse=True)[:FROM_SICK_EYE]
    # Where one B-scan stands out, its runners-up are healthy retina.
    return sorted(index for index in ranked if chances[index] >= chances[ranked[0]] / 2)
