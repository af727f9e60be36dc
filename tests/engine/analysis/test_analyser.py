from dataclasses import replace

import numpy as np
import pytest
import torch

from circwave.analysis import Analyser
from circwave.errors import CircWaveError
from circwave.phantom import make_bscan, make_volume, sample_volume
from circwave.scan import Pattern, Scan


@pytest.fixture(scope="module")
def volume():
    return make_volume("dme", bscans=13, fundus=False).scan


def chances(analysis):
    return np.array([list(result.probabilities.values()) for result in analysis.bscans])


def test_the_bscan_on_screen_comes_first_and_alone(analyser, volume):
    batches = []
    analyser.analyse(
        volume, first=6, on_results=lambda done: batches.append([r.index for r in done])
    )
    assert batches[0] == [6]
    assert sorted(index for batch in batches for index in batch) == list(range(13))


def test_a_cancelled_healthy_eye_is_not_normal(analyser):
    done = []
    healthy = make_volume("normal", bscans=13, fundus=False).scan
    analysis = analyser.analyse(
        healthy, first=6, on_results=done.extend, cancelled=lambda: bool(done)
    )
    assert (analysis.verdict, analysis.complete, analysis.graded) == ("uncertain", False, 1)
    assert analyser.analyse(healthy).verdict == "normal"


def test_company_in_a_batch_changes_nothing(analyser, volume):
    blank = Scan(np.zeros((1, 200, 200), np.uint8))
    first, middle, last = analyser.analyse_all([blank, volume, blank])
    assert first.verdict == last.verdict == "ungradable"
    np.testing.assert_allclose(
        chances(middle), chances(analyser.analyse(volume, first=3)), atol=0.01
    )


def test_the_sample_volume_shows_its_disease(analyser):
    assert analyser.analyse(sample_volume()).verdict == "dme"


@pytest.mark.parametrize(("condition", "disease"), [("drusen", "amd"), ("dme", "dme")])
def test_the_heat_map_lands_on_the_lesion_as_acquired(analyser, condition, disease):
    eye = make_bscan(condition, seed=5)
    heat = analyser.analyse(eye.scan).bscans[0].evidence.on_scan(disease)
    assert heat.shape == eye.lesions[0].shape
    hottest = np.unravel_index(heat.argmax(), heat.shape)
    assert np.hypot(*(np.argwhere(eye.lesions[0]) - hottest).T).min() < 10


def test_a_circle_scan_is_not_graded(analyser, volume):
    analysis = analyser.analyse(replace(volume, pattern=Pattern.CIRCLE))
    assert (analysis.verdict, analysis.probabilities) == ("ungradable", None)
    assert "circle" in analysis.reason


def test_every_stage_and_band_is_shown(analyser, volume):
    explanation = analyser.explain(volume, 6)
    labels = [stage.label for stage in explanation.stages]
    assert labels == ["Normalised", "Outer band", "Flattened", "Cropped", "Denoised"]
    assert len(explanation.bands) == 19
    assert all(picture.pixels.std() > 1 for picture in explanation.stages + explanation.bands)


def test_a_failing_gpu_costs_only_time(analyser, volume, monkeypatch):
    # The meta device takes all the work, and fails only when asked for the result.
    monkeypatch.setattr("circwave.analysis.analyser.choose_device", lambda _: torch.device("meta"))
    failing = Analyser()
    np.testing.assert_allclose(
        chances(failing.analyse(volume)), chances(analyser.analyse(volume)), atol=0.01
    )


def test_a_model_that_gives_no_numbers_says_so(monkeypatch):
    monkeypatch.setattr(
        "circwave.model.svm.Svm.margins",
        lambda svm, features: features[:, :1] * svm.intercepts * torch.nan,
    )
    with pytest.raises(CircWaveError, match="not numbers"):
        Analyser(device="cpu").analyse(make_bscan("normal").scan)


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a machine without CUDA")
def test_asking_for_an_absent_device_is_an_error():
    with pytest.raises(CircWaveError, match="no cuda device"):
        Analyser(device="cuda")


def test_a_scan_of_the_disc_gets_no_verdict_on_the_macula(analyser, volume):
    analysis = analyser.analyse(replace(volume, other_site="optic disc"))
    assert (analysis.verdict, analysis.graded) == ("ungradable", 0)
    assert "optic disc" in analysis.reason
