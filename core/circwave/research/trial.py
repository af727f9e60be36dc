"""Train or adapt a model, and try it against the current one on the same held-out patients."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from joblib import parallel_config
from numpy.typing import NDArray

from circwave.analysis import Analyser
from circwave.analysis.bscan_verdict import spoken
from circwave.datasets import Example, LabelledData, patient_groups
from circwave.errors import Cancelled, CircWaveError
from circwave.evaluation import Estimate, Predictions, bootstrap, paired_difference
from circwave.model.storage import save_model
from circwave.pipeline.scoring import unseen_by
from circwave.readers import Series
from circwave.research.eye_labels import cases, telling_examples
from circwave.scan import Scan
from circwave.training.loop import Epoch
from circwave.training.recipes import RECIPES, Recipe, adapting
from circwave.training.start import Start
from circwave.training.train import TrainingRun, split_among_unseen, train_model

HELD_OUT = 0.25
FEW_PATIENTS = 10  # of a class; with fewer, a bootstrap interval is too narrow to trust
BALANCED = "balanced"


@dataclass(frozen=True)
class Request:
    data: LabelledData
    file: Path  # for the new model
    adapt: bool  # start from the current model, or from nothing
    epochs: int
    assume_independent: bool = False
    marked: Mapping[Series, Sequence[int]] = field(default_factory=dict)  # key B-scans of an eye
    device: str = "auto"


@dataclass(frozen=True)
class Trial:
    """Shares called right, under BALANCED and each class's number."""

    file: Path
    classes: tuple[str, ...]
    patients: tuple[int, ...]  # held out, of each class
    current: Mapping[str, Estimate]
    new: Mapping[str, Estimate]
    gain: Estimate
    cautions: tuple[str, ...]

    @property
    def enough_patients(self) -> bool:
        return min(self.patients) >= FEW_PATIENTS


def run_trial(
    request: Request,
    current: Analyser,
    on_progress: Callable[[str, int, int], None],
    on_epoch: Callable[[Epoch], None],
    cancelled: Callable[[], bool],
) -> Trial:
    def step(stage: str, done: int, total: int) -> None:
        if cancelled():
            raise Cancelled("Training was cancelled.")
        on_progress(stage, done, total)

    data = request.data
    groups = patient_groups(
        data.examples,
        assume_independent=request.assume_independent,
        on_progress=partial(step, "Finding patients"),
    )
    picking = partial(step, "Choosing B-scans")
    chosen = np.array(telling_examples(data.examples, current, request.marked, picking), int)
    taught = LabelledData(tuple(data.examples[place] for place in chosen))
    if len(taught.classes) < 2:
        raise CircWaveError(f"Training needs two classes or more, and found {taught.describe()}.")
    unseen = np.isin(chosen, unseen_by(current, data.examples, groups))
    split = split_among_unseen(taught.targets, groups[chosen], np.flatnonzero(unseen), HELD_OUT)
    start = Start.of(current.model, current.info) if request.adapt else None
    run = TrainingRun(request.device, 0, start, partial(step, "Preprocessing"), on_epoch, cancelled)
    with parallel_config(backend="threading"):  # a window starts no copies of itself
        model = train_model(taught, groups[chosen], split, _recipe(request, current), run)
    step("Saving", 0, 1)
    save_model(model, request.file)

    # An eye is judged whole, as in the clinic. The B-scans chosen above would favour their chooser.
    held_out = set(groups[chosen[split.test]])
    firsts = [
        places[0]
        for places in cases(data.examples)
        if groups[places[0]] in held_out and data.examples[places[0]].label in taught.classes
    ]
    tested = [data.examples[place] for place in firsts]
    truth, patients = np.array([taught.classes.index(e.label) for e in tested]), groups[firsts]
    before, after = (
        _answers(
            analyser, tested, truth, taught.classes, partial(step, f"Trying the {which} model")
        )
        for which, analyser in (
            ("current", current),
            ("new", Analyser(request.file, request.device)),
        )
    )
    counts = tuple(len(set(patients[truth == k])) for k in range(len(taught.classes)))
    return Trial(
        request.file,
        taught.classes,
        counts,
        _shares_right(before, patients),
        _shares_right(after, patients),
        paired_difference(after, before, patients),
        _cautions(request, current, taught.classes, counts, fair=unseen[split.test].all()),
    )


def _recipe(request: Request, current: Analyser) -> Recipe:
    """Small batches, since a clinic's scans are few and each epoch must still be several steps."""
    design = current.model.extractor.design
    recipe = adapting(design) if request.adapt else RECIPES["residual"]
    return replace(
        recipe,
        epochs=request.epochs,
        batch_size=min(recipe.batch_size, 32),
        variants=min(recipe.variants, 3),
    )


def _answers(
    analyser: Analyser,
    tested: Sequence[Example],
    truth: NDArray[Any],
    classes: Sequence[str],
    on_progress: Callable[[int, int], None],
) -> Predictions:
    """The likeliest class of each. A refusal, or a class that the data lack, is the last column."""
    called: list[int] = []
    for example in tested:
        on_progress(len(called), len(tested))
        scan = example.scan()
        if not example.whole_eye:
            scan = Scan(example.pixels()[None], spacing=scan.spacing)
        chances = analyser.analyse(scan, heatmaps=False).chances
        likeliest = max(chances, key=chances.__getitem__, default=None)
        called.append(classes.index(likeliest) if likeliest in classes else len(classes))
    return Predictions(truth, np.eye(len(classes) + 1)[called])


def _shares_right(answers: Predictions, patients: NDArray[Any]) -> dict[str, Estimate]:
    def shares(weights: NDArray[Any]) -> dict[str, float]:
        counts = answers.confusion(weights)[:-1]
        recalls = np.diag(counts) / counts.sum(1)
        return {BALANCED: recalls.mean(), **{str(k): share for k, share in enumerate(recalls)}}

    return bootstrap(shares, answers.truth, patients)


def _cautions(
    request: Request, current: Analyser, classes: Sequence[str], patients: Sequence[int], fair: Any
) -> tuple[str, ...]:
    cautions = []
    if lost := [spoken(name) for name in current.info.classes if name not in classes]:
        cautions.append(
            f"The new model can never answer {' or '.join(lost)}: these scans have no such class."
        )
    if min(patients) < FEW_PATIENTS:
        cautions.append(
            f"A class has fewer than {FEW_PATIENTS} held-out patients, so these figures say little."
        )
    if not fair:
        flattered = "both models" if request.adapt else "it"
        cautions.append(
            f"The current model has learnt from some held-out patients, which flatters {flattered}."
        )
    if any(example.patient is None for example in request.data.examples):
        cautions.append(
            "Scans without a patient number were counted as separate patients. If they are not, "
            "the new model looks better than it is."
        )
    return tuple(cautions)
