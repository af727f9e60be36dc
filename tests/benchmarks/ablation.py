"""What the sub-bands add: `python -m tests.benchmarks.ablation DATA_FOLDER WEIGHTS`.

The shipped network learns outlines from each input in turn, starting from ImageNet. It is scored
on a third of the outlined training patients, so the model card's held-out patients play no part.
"""

import argparse
import tempfile
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import numpy as np
import torch

from circwave.analysis import Analyser
from circwave.analysis.outlines import outline
from circwave.datasets import LabelledData, patient_folds, patient_groups, read_labelled
from circwave.datasets.masks import read_mask, read_outlines
from circwave.devices import choose_device
from circwave.evaluation import bootstrap
from circwave.findings import IRF, PED
from circwave.pipeline.scoring import unseen_by
from circwave.preprocessing.pipeline import preprocess
from circwave.training.prepared import prepare
from circwave.training.recipes import RECIPES
from circwave.training.start import CONVNEXT_WEIGHTS, read_start
from circwave.training.train import TrainingRun, fit_model
from circwave.transforms.base import Transform
from circwave.transforms.circwave import CircWave
from tests.quality import findings

INPUTS = {  # whether the plain image is given, and which of CircWave's bands
    "plain image": (True, slice(0)),
    "wavelets": (False, slice(7)),
    "plain image and circlets": (True, slice(7, 19)),
    "wavelets and circlets": (False, slice(19)),
}


class SomeBands(Transform):
    """The plain image comes as four half-size channels, so that it loses nothing."""

    def __init__(self, plain, chosen, shape, **settings):
        super().__init__()
        self.plain, self.chosen, self.circwave = plain, chosen, CircWave(shape, **settings)
        self.labels = ("plain",) * 4 * plain + self.circwave.labels[chosen]

    def resized_bands(self, images, shape):
        parts = [torch.pixel_unshuffle(images[:, None], 2)] if self.plain else []
        if self.chosen.stop:
            source = self.circwave.wavelet if self.chosen.stop == 7 else self.circwave
            parts.append(source.resized_bands(images, shape)[:, self.chosen])
        return torch.cat(parts, 1)


def overlaps(model, pairs, finding):
    """For each scan, twice the shared area and the sum of both."""
    areas = []
    for pixels, truth in pairs:
        window = preprocess(pixels)
        seen = model(torch.from_numpy(window.image[None]))
        chances, bruch = seen.lesions[0].numpy(), seen.lines[0, 1, 0].numpy()
        mask = outline(chances, bruch, window.geometry, model.calibration.thresholds).mask
        areas.append(findings.overlap(mask.on_scan(), truth, finding))
    return np.array(areas)


def dice_and_gain(areas, plain, patients):
    def scores(weights):
        ours, theirs = (np.divide(*(weights @ each)) for each in (areas, plain))
        return {"dice": ours, "gain": ours - theirs}

    dice, gain = bootstrap(scores, np.zeros(len(areas), int), patients).values()
    return f"{dice.value:.3f}, {gain.value:+.3f} ({gain.low:+.3f} to {gain.high:+.3f})"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("weights", type=Path, help=CONVNEXT_WEIGHTS)
    parser.add_argument("--epochs", type=int, default=20)
    arguments = parser.parse_args()
    folder = arguments.data
    examples = read_labelled([folder / "kermany", folder / "kermany-lesions"]).examples
    groups = patient_groups(examples)
    trained = np.setdiff1d(np.arange(len(examples)), unseen_by(Analyser(), examples, groups))
    healthy = [k for k in trained if examples[k].label == "normal"]
    kept = [k for k in trained if read_outlines(examples[k])] + healthy[::12]
    data, groups = LabelledData(tuple(examples[k] for k in kept)), groups[kept]
    split = patient_folds(data.targets, groups, 3)[0]
    scored = [k for k in split.test if read_mask(data.examples[k]) is not None]
    kermany, cirrus = (
        findings.outlined(data.examples[k] for k in scored),
        findings.cirrus_cysts(folder),
    )
    tests = {
        "cysts": (kermany, IRF, groups[scored]),
        "drusen and detachments": (kermany, PED, groups[scored]),
        "Cirrus cysts": (cirrus, IRF, np.arange(len(cirrus))),
    }
    print(f"{len(split.train)} scans to learn from, {len(kermany)} to score")
    recipe = replace(RECIPES["convnext"], epochs=arguments.epochs, batch_size=8, variants=0)
    run = TrainingRun(start=read_start(arguments.weights))
    plain = {}
    with tempfile.TemporaryDirectory() as scratch:
        prepared = prepare(data.examples, data.classes, recipe, Path(scratch))
        for name, choice in INPUTS.items():

            def build(_, shape, choice=choice, **settings):
                return SomeBands(*choice, shape, **settings)

            with patch("circwave.model.extractor.build_transform", build):
                model = fit_model(prepared, groups, split, recipe, run, choose_device())
            for test, (pairs, finding, patients) in tests.items():
                areas = overlaps(model.cpu(), pairs, finding)
                scores = dice_and_gain(areas, plain.setdefault(test, areas), patients)
                print(f"{name:<26}{test:<24}Dice, and gain over plain: {scores}", flush=True)


if __name__ == "__main__":
    main()
