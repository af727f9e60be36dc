"""No patient, and no picture, is ever on both sides."""

import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from circwave.datasets import duplicates, hold_out, patient_folds, patient_groups, read_labelled
from circwave.errors import CircWaveError
from circwave.phantom import make_bscan


def grouped_names(root, **options):
    examples = read_labelled([root]).examples
    groups = patient_groups(examples, **options)
    names = np.array([example.path.stem for example in examples])
    return {frozenset(names[groups == group]) for group in groups}


@given(seed=st.integers(0, 999), folds=st.integers(2, 5))
def test_folds_test_each_scan_once_with_every_class_and_no_shared_patient(seed, folds):
    random = np.random.default_rng(seed)
    groups = np.repeat(np.arange(18), random.integers(1, 40, 18))
    labels = groups % 3
    splits = patient_folds(labels, groups, folds, seed)
    assert sorted(np.concatenate([split.test for split in splits])) == list(range(len(groups)))
    for train, test in [*splits, hold_out(labels, groups, 0.2, seed)]:
        assert len(train) + len(test) == len(groups)
        assert not set(groups[train]) & set(groups[test])
        assert set(labels[train]) == set(labels[test]) == {0, 1, 2}


def test_a_split_is_stratified_and_follows_its_seed():
    groups, labels = np.arange(600) // 2, np.repeat([0, 1, 2], [400, 150, 50])
    test = hold_out(labels, groups, 0.2, seed=1).test
    assert np.bincount(labels[test]) == pytest.approx([80, 30, 10], abs=2)
    assert np.array_equal(test, hold_out(labels, groups, 0.2, seed=1).test)
    assert not np.array_equal(test, hold_out(labels, groups, 0.2, seed=2).test)


def test_too_few_patients_is_said_by_class():
    with pytest.raises(CircWaveError, match="'dme' has 1 patient "):
        patient_folds(["amd", "amd", "dme", "dme"], [1, 2, 3, 3], folds=2)


def test_one_number_is_one_patient_in_any_folder_or_class(lay_out):
    root = lay_out("CNV/CNV-7-1.png", "DME/DME-007-2.png", "DME/7/a.png", "DME/DME-70-1.png")
    assert grouped_names(root) == {
        frozenset({"CNV-7-1", "DME-007-2", "a"}),
        frozenset({"DME-70-1"}),
    }


def test_patients_who_share_a_picture_are_one(tmp_path, monkeypatch):
    monkeypatch.setattr(duplicates, "BLOCK", 2)
    folder = tmp_path / "DME"
    folder.mkdir()
    first, other = (Image.fromarray(make_bscan("dme", seed=s).scan.pixels[0]) for s in (1, 2))
    first.save(folder / "DME-1-1.png")
    other.save(folder / "DME-2-1.png")
    shutil.copy(folder / "DME-1-1.png", folder / "DME-3-1.png")
    first.resize((400, 300)).point(lambda v: v * 0.8).save(folder / "DME-4-1.jpeg", quality=50)
    assert grouped_names(tmp_path) == {
        frozenset({"DME-1-1", "DME-3-1", "DME-4-1"}),
        frozenset({"DME-2-1"}),
    }


def test_scans_without_a_patient_are_split_only_on_request(lay_out):
    root = lay_out("AMD/AMD_1.png", "AMD/AMD_2.png")
    with pytest.raises(CircWaveError, match="2 of 2 B-scans have no patient number"):
        grouped_names(root)
    assert len(grouped_names(root, assume_independent=True)) == 2


def test_kermany_eyes_filed_under_two_numbers_are_found(real_data):
    examples = read_labelled([real_data / "kermany" / "CNV"]).examples
    group_of = dict(zip((e.patient for e in examples), patient_groups(examples), strict=True))
    assert group_of["346788"] == group_of["818474"]  # the same file
    assert group_of["6552587"] == group_of["9499888"]  # another visit
    assert len(set(group_of.values())) == len(group_of) - 5
