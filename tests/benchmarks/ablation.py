"""What the sub-bands add: `python -m tests.benchmarks.ablation DATA_FOLDER WEIGHTS`.

The shipped network learns from each input in turn. It is scored on a third of the training
patients, so the model card's held-out patients play no part.
"""

import argparse
import tempfile
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import numpy as np
import torch

from circwave.datasets import Split, patient_folds, patient_groups, read_labelled
from circwave.devices import choose_device
from circwave.evaluation import Predictions, paired_difference
from circwave.preprocessing.pipeline import preprocess
from circwave.training.prepared import prepare
from circwave.training.recipes import RECIPES
from circwave.training.start import CONVNEXT_WEIGHTS, read_start
from circwave.training.train import Run, fit_model, held_out_split
from circwave.transforms.base import Transform
from circwave.transforms.circwave import CircWave
from tests.quality.alterations import SCANNERS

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


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("weights", type=Path, help=CONVNEXT_WEIGHTS)
    parser.add_argument("--epochs", type=int, default=24)
    arguments = parser.parse_args()
    data = read_labelled([arguments.data / "kermany", arguments.data / "kermany-lesions"])
    groups = patient_groups(data.examples)
    kept = held_out_split(data, groups).train
    split = Split(*(kept[side] for side in patient_folds(data.targets[kept], groups[kept], 3)[0]))
    truth = data.targets[split.test]
    tests = {
        name: torch.from_numpy(
            np.stack([preprocess(change(data.examples[k].pixels())).image for k in split.test])
        )
        for name, change in ({"as they are": np.asarray} | SCANNERS).items()
    }
    recipe = replace(RECIPES["convnext"], epochs=arguments.epochs, variants=2)
    run = Run(start=read_start(arguments.weights))
    plain = {}
    with tempfile.TemporaryDirectory() as folder:
        prepared = prepare(data.examples, data.classes, recipe, Path(folder))
        for name, choice in INPUTS.items():

            def build(_, shape, choice=choice, **settings):
                return SomeBands(*choice, shape, **settings)

            with patch("circwave.model.extractor.build_transform", build):
                model = fit_model(prepared, groups, split, recipe, run, choose_device())
            for test, images in tests.items():
                chances = torch.cat([model(part).probabilities for part in images.split(16)])
                called = Predictions(truth, chances.numpy())
                gain = paired_difference(called, plain.setdefault(test, called), groups[split.test])
                print(
                    f"{name:<26}{test:<16}{called.scores()['balanced_accuracy']:7.1%}  "
                    f"over the plain image {gain.value:+.1%} ({gain.low:+.1%} to {gain.high:+.1%})",
                    flush=True,
                )


if __name__ == "__main__":
    main()
