from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from circwave.datasets import examples_of
from circwave.readers.series import Series, header
from circwave.research.eye_labels import telling_examples
from circwave.results import BScanResult
from circwave.training.train import split_among_unseen


def taught(label, chances, keys=()):
    """The B-scans that an eye teaches, when the model gives each this chance of DME."""
    series = Series(Path("eye"), "test", header((len(chances), 8, 8)), lambda scan: scan)
    results = [
        BScanResult(k, "", probabilities=p and {"normal": 1 - p, "dme": p})
        for k, p in enumerate(chances)
    ]
    analyser = SimpleNamespace(analyse=lambda *_, **__: SimpleNamespace(bscans=results))
    return telling_examples(examples_of(series, label), analyser, {series: keys}, lambda *_: None)


@pytest.mark.parametrize("label", ["dme", "a disease new to the model"])
def test_a_sick_eye_teaches_only_its_sickest_bscans(label):
    assert taught(label, [0.01, 0.8, 0.9, None, 0.99, 0.7, 0.01]) == [1, 2, 4]
    assert taught(label, [0.01, 0.02, 0.9, 0.01]) == [2]


def test_the_doctors_key_bscans_overrule_the_model():
    assert taught("dme", [0.9, 0.9, 0.01, 0.9], keys=(2,)) == [2]


def test_a_healthy_eye_teaches_a_spread_whatever_the_model_thinks():
    assert taught("normal", [0.9] * 49, keys=(3,)) == list(range(0, 49, 6))


def test_patients_that_the_current_model_learnt_from_are_not_held_out():
    groups, targets = np.arange(80), np.arange(80) % 2
    train, test = split_among_unseen(targets, groups, np.arange(50, 80), 0.25)
    assert test.min() >= 50
    assert len(test) == pytest.approx(20, abs=2)
    assert sorted([*train, *test]) == list(groups)
