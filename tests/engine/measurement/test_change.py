from dataclasses import replace
from datetime import date

import numpy as np
import pytest

from circwave.measurement import Adjustments, measure
from circwave.measurement.change import beyond_error, matching_bscan, mismatches, zone_changes
from circwave.phantom import make_volume
from circwave.scan import Eye, Patient, Scan


def measured(condition="normal", **options):
    return measure(make_volume(condition, shape=(420, 256), fundus=False, **options).scan)


def changes(before, after):
    return {each.after.name: each.change for each in zone_changes(before, after)}


@pytest.mark.parametrize("condition", ["normal", "dme"])
def test_an_unchanged_eye_shows_no_change_however_it_was_centred(condition):
    before, after = measured(condition), measured(condition, fovea=(-400, -300), bscans=31)
    assert abs(before.etdrs_um["C0"] - after.etdrs_um["C0"]) > 15
    assert set(changes(before, after).values()) == {0}


def test_a_swelling_that_settles_shows_as_thinner():
    found = changes(measured("dme"), measured("dme", severity=0.5))
    assert found["C0"] == pytest.approx(-131, abs=8)
    assert found["N2"] == 0


def test_a_fellow_eye_is_compared_nasal_with_nasal():
    right, left = measured(), measured(eye=Eye.LEFT)
    assert right.etdrs_um["N2"] > right.etdrs_um["T2"] + 15
    assert set(changes(right, left).values()) == {0}


def test_sides_are_not_compared_when_one_eye_is_unknown():
    known = measured()
    found = zone_changes(measure(replace(known.scan, eye=None)), known)
    assert {each.after.side for each in found if each.change is None} == {"left", "right"}


def test_nothing_is_compared_until_both_foveas_are_known():
    here, elsewhere = measured(), measured(fovea=(4000, 0))
    assert zone_changes(here, elsewhere) is None
    assert zone_changes(here, elsewhere.adjusted(Adjustments(fovea=(0.0, 0.0))))


@pytest.mark.parametrize(
    ("before", "after", "shown"), [(280, 290, 0), (280, 269, -11), (600, 615, 0), (600, 620, 20)]
)
def test_a_change_within_the_measuring_error_is_none(before, after, shown):
    assert beyond_error(before, after) == shown


def test_bscans_are_matched_by_their_distance_from_the_fovea():
    coarse, fine = measured(), measured(bscans=49, fovea=(0, 500))
    backwards = measure(
        replace(fine.scan, pixels=fine.scan.pixels[::-1], positions=fine.scan.positions[::-1])
    )
    index, distance = matching_bscan(coarse, 14, fine)  # 500 µm superior to the fovea
    assert (index, matching_bscan(coarse, 14, backwards)[0]) == (24, 24)
    assert matching_bscan(coarse, 16, backwards)[0] == 20
    assert distance < 60
    assert matching_bscan(coarse, 0, fine)[1] == pytest.approx(500, abs=60)


BASE = Scan(np.zeros((1, 1, 1), np.uint8), eye=Eye.RIGHT, scanner="A", patient=Patient("Test", "1"))


@pytest.mark.parametrize(
    ("difference", "marks"),
    [
        ({"acquired": date(2020, 1, 1), "patient": Patient("TEST", "1")}, ()),
        ({"patient": Patient("Test", "2")}, ("Different patients",)),
        ({"patient": Patient("Other", "1")}, ("Different patients",)),
        ({"patient": Patient()}, ("Patient unknown",)),
        ({"eye": Eye.LEFT, "scanner": "B"}, ("Different eyes", "Different scanners")),
        ({"eye": None, "scanner": None}, ("Eye unknown", "Scanner unknown")),
    ],
)
def test_what_differs_or_is_unknown_is_named(difference, marks):
    assert mismatches(BASE, replace(BASE, **difference)) == marks
