"""What becomes of a disease that training never showed, neither real nor drawn.

`python -m tests.benchmarks.unknown_disease DATA_FOLDER WEIGHTS` trains briefly on OCTDL without
two of its classes, then grades those with that model alone.
"""

import argparse
from collections import Counter
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

from circwave.analysis.bscan_verdict import judge_bscan, settled
from circwave.analysis.inspection import inspect
from circwave.analysis.runner import Runner
from circwave.datasets import LabelledData, parse_merges, patient_groups, read_labelled
from circwave.datasets.masks import with_masks
from circwave.devices import choose_device
from circwave.findings import HOLE, OCCLUSION
from circwave.training.recipes import RECIPES
from circwave.training.start import CONVNEXT_WEIGHTS, read_start
from circwave.training.synthetic import other_diseases
from circwave.training.train import TrainingRun, held_out_split, train_model

LEFT_OUT = (HOLE, OCCLUSION)


def verdicts(runner, examples):
    for example in examples:
        (seen,) = inspect([(example.scan(), 0)], runner)
        if isinstance(seen, str):
            yield "ungradable"
        else:
            yield settled(judge_bscan(0, seen.prediction, runner.model, seen.window.geometry)).label


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("weights", type=Path, help=CONVNEXT_WEIGHTS)
    parser.add_argument("--epochs", type=int, default=6)
    arguments = parser.parse_args()
    octdl = read_labelled([arguments.data / "octdl"], merges=parse_merges(["rvo=dme"]))
    examples = with_masks(octdl, [arguments.data / "masks/octdl"]).examples
    data = LabelledData(tuple(e for e in examples if e.label not in LEFT_OUT))
    groups = patient_groups(data.examples)
    split = held_out_split(data, groups)
    recipe = replace(RECIPES["convnext"], epochs=arguments.epochs, batch_size=12, variants=1)
    drawings = [pair for pair in other_diseases.DRAWINGS if pair[1] not in LEFT_OUT]
    with patch.object(other_diseases, "DRAWINGS", drawings):
        model = train_model(
            data, groups, split, recipe, TrainingRun(start=read_start(arguments.weights))
        )
    runner = Runner(model, choose_device())
    unseen = [data.examples[k] for k in split.test] + [e for e in examples if e.label in LEFT_OUT]
    for label in (*LEFT_OUT, "normal"):
        print(label, dict(Counter(verdicts(runner, [e for e in unseen if e.label == label]))))


if __name__ == "__main__":
    main()
