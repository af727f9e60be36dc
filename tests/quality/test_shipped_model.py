"""The shipped model on real scans of patients and scanners that it never trained on.

The bounds guard the model card's figures against changes to the engine. Each leaves room for
about two more wrong scans than the card has, so that rounding on another processor fails none.
"""

import numpy as np
import pytest

from circwave.datasets import read_labelled
from circwave.pipeline.scoring import grade_examples, score_results
from circwave.readers import read_scan
from tests.quality import measures
from tests.quality.alterations import HARMLESS, RUINOUS, SCANNERS, blanks, photographs
from tests.quality.measures import grade, likeliest


@pytest.fixture(scope="module")
def sample(analyser, held_out):
    pictures = [example.pixels() for example in held_out[0][::3]]
    return pictures, grade(analyser, pictures)


def scores_of(analyser, examples, groups):
    labels = [example.label for example in examples]
    return score_results(
        grade_examples(analyser, examples), labels, groups, analyser.model.classes, 2
    )


def test_unseen_patients(analyser, held_out):
    scores = scores_of(analyser, *held_out)
    assert scores["bscans"] > 200
    assert scores["balanced_accuracy"] >= 0.96
    assert scores["disease_called_normal"] <= 0.02
    assert scores["uncertain"] + scores["ungradable"] <= 0.1
    assert scores["calibration_error"] <= 0.045


@pytest.mark.parametrize(
    ("folder", "least", "declined"), [("octid", 0.94, 0.06), ("noor", 0.76, 0.11)]
)
def test_other_scanners_and_hospitals(analyser, real_data, folder, least, declined):
    examples = read_labelled([real_data / folder]).examples
    scores = scores_of(analyser, examples, np.arange(len(examples)))
    assert scores["balanced_accuracy"] >= least
    assert scores["uncertain"] + scores["ungradable"] <= declined


@pytest.mark.parametrize(
    ("folder", "verdict"),
    [("heyex/healthy", "normal"), ("heyex/amd", "amd"), ("drusen-volume/bscans", "amd")],
)
def test_whole_eyes(analyser, real_data, folder, verdict):
    assert analyser.analyse(read_scan(real_data / folder), heatmaps=False).verdict == verdict


def test_missed_retinas_are_found_again_alike_alone_and_among_others(analyser, real_data):
    scans = [read_scan(file) for file in sorted(real_data.glob("octdl/AMD/*"))[:96]]
    together = [analysis.bscans[0] for analysis in analyser.analyse_all(scans)]
    assert sum(result.relocated is not None for result in together) >= 6
    for scan, result in zip(scans, together, strict=True):
        (alone,) = analyser.analyse(scan).bscans
        assert (alone.verdict, bool(alone.relocated)) == (result.verdict, bool(result.relocated))
        if result.relocated:
            assert result.relocated.baseline == pytest.approx(alone.relocated.baseline, abs=0.1)


@pytest.mark.parametrize("change", [*HARMLESS, *SCANNERS])
def test_no_shortcuts(analyser, sample, change):
    pictures, before = sample
    after = grade(analyser, map((HARMLESS | SCANNERS)[change], pictures))
    pairs = list(zip(before, after, strict=True))
    assert np.mean([likeliest(a) == likeliest(b) for a, b in pairs]) >= 0.96
    assert np.mean([a.verdict == b.verdict for a, b in pairs]) >= (
        0.95 if change in HARMLESS else 0.88
    )


@pytest.mark.parametrize("ruin", RUINOUS)
def test_ruined_scans_are_refused(analyser, sample, ruin):
    results = grade(analyser, map(RUINOUS[ruin], sample[0]))
    assert np.mean([result.verdict == "ungradable" for result in results]) >= 0.9
    assert np.mean([result.reason is not None for result in results]) >= 0.97


def test_what_is_no_scan_is_refused(analyser):
    pictures = photographs() + blanks()
    assert len(pictures) > 20
    assert {result.verdict for result in grade(analyser, pictures)} == {"ungradable"}


def test_fundus_images_and_circle_scans_are_refused_as_bare_pictures(analyser, real_data):
    files = ("heyex/healthy", "heyex/amd", "formats/line.vol")
    pictures = [np.atleast_3d(read_scan(real_data / name).fundus.pixels)[..., 0] for name in files]
    pictures.append(read_scan(real_data / "formats/circle.vol").pixels[0])
    assert {result.verdict for result in grade(analyser, pictures)} == {"ungradable"}


def test_the_hottest_point_is_on_a_lesion(analyser, held_out):
    hits = measures.pointing(analyser, held_out[0])
    assert len(hits) > 20
    assert hits.mean() >= 0.85


def test_healthy_scans_show_no_hot_spot(analyser, held_out):
    healthy = [example.pixels() for example in held_out[0] if example.label == "normal"]
    results = grade(analyser, healthy, heatmaps=True)
    peaks = [max(heat.max() for heat in result.evidence.flattened.values()) for result in results]
    assert np.quantile(peaks, 0.9) < 64


def test_masking_the_hottest_region_costs_more_than_a_random_one(analyser, held_out):
    hottest, random = measures.score_drops(analyser.model, held_out[0])
    assert hottest.mean() > max(3 * random.mean(), 0.1)


def test_random_weights_destroy_the_map(analyser, held_out):
    assert measures.likeness_to_random_weights(analyser.model, held_out[0][::4]).mean() < 0.2
