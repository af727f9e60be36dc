"""Volumes from given masks: the arithmetic, not the model."""

from dataclasses import replace

import numpy as np
import pytest

from circwave.masks import Mask
from circwave.measurement import Adjustments, Strike
from circwave.measurement.fluid import Volume, measure_fluid
from circwave.measurement.layout import layout_in_micrometres
from circwave.results import BScanResult
from circwave.scan import Scan, Spacing

ROWS, COLUMNS = 100, 500
DISC_NL = np.pi * 400**2 * 20 * 4 / 1e6  # 400 µm in radius, 20 rows of 4 µm deep


def eye(bscans=49, centres=((0, 0),), value=1):
    """A raster of 6 mm, with a disc of fluid round each centre."""
    between = 6000 / (bscans - 1)
    scan = Scan(np.zeros((bscans, ROWS, COLUMNS), np.uint8), spacing=Spacing(4, 12, between))
    x, results = (np.arange(COLUMNS) - 249.5) * 12, []
    for index, y in enumerate(np.linspace(3000, -3000, bscans)):
        values = np.zeros((ROWS, COLUMNS), np.uint8)
        for at_x, at_y in centres:
            values[40:60, np.hypot(x - at_x, y - at_y) < 400] = value
        results.append(BScanResult(index, "dme", mask=Mask.of(values)))
    return scan, results


def fluid_of(scan, results, fovea=(0, 0), struck=()):
    return measure_fluid(scan, results, layout_in_micrometres(scan), fovea, struck)


@pytest.mark.parametrize("bscans", [25, 49, 128])
def test_each_circle_holds_its_own_pockets(bscans):
    nl = fluid_of(*eye(bscans, [(0, 0), (1000, 0), (0, 2250), (2550, -2500)])).nl
    counts = [nl["irf"][region] / DISC_NL for region in ("1mm", "3mm", "6mm", "total")]
    assert counts == pytest.approx([1, 2, 3, 4], rel=0.07)
    assert set(nl["srf"].values()) == set(nl["ped"].values()) == {0}


def test_the_circles_follow_the_fovea():
    nl = fluid_of(*eye(centres=[(1000, -1000)], value=2), fovea=(1000, -1000)).nl["srf"]
    assert nl["1mm"] == pytest.approx(DISC_NL, rel=0.05)
    assert nl["6mm"] is None  # a third of that circle was not scanned


def test_without_a_fovea_only_the_total_is_given():
    fluid = fluid_of(*eye(), fovea=None)
    assert list(fluid.nl["irf"].values()) == [None, None, None, pytest.approx(DISC_NL, rel=0.05)]
    assert "fovea" in fluid.reason


@pytest.mark.parametrize(
    ("bscans", "spacing", "why"),
    [(49, Spacing(), "unknown"), (49, Spacing(None, 12, 125), "unknown"), (7, None, "apart")],
)
def test_no_nanolitres_are_made_up(bscans, spacing, why):
    scan, results = eye(bscans)
    fluid = fluid_of(replace(scan, spacing=spacing or scan.spacing), results)
    assert {nl for regions in fluid.nl.values() for nl in regions.values()} == {None}
    assert why in fluid.reason
    assert fluid.bscans_with("irf")


@pytest.mark.parametrize("gap", [None, BScanResult(5, "ungradable"), "poor"])
def test_an_ungraded_stretch_is_never_none(gap):
    scan, results = eye()
    results[5] = replace(results[5], poor=True) if gap == "poor" else gap
    fluid = fluid_of(scan, results)
    assert (fluid.volumes["srf"]["total"], fluid.volumes["srf"]["3mm"]) == (Volume(None), Volume(0))
    assert fluid.volumes["irf"]["total"].at_least
    assert not fluid.volumes["irf"]["3mm"].at_least
    assert not fluid.all_graded


def test_a_missing_bscan_is_an_ungraded_stretch():
    scan, results = eye(centres=())
    fluid = fluid_of(replace(scan, pixels=scan.pixels[1:], missing=(24,)), results[1:])
    assert fluid.nl["irf"]["1mm"] is None


def test_the_volume_follows_a_strike():
    scan, results = eye(centres=[(0, 0), (1000, 0)])
    struck = [Strike(index, "irf", 50, 333) for index in range(21, 28)]
    assert fluid_of(scan, results, struck=struck).nl["irf"]["total"] == pytest.approx(
        DISC_NL, rel=0.05
    )
    of_another_finding = [replace(strike, finding="srf") for strike in struck]
    assert fluid_of(scan, results, struck=of_another_finding).nl == fluid_of(scan, results).nl


def test_strikes_are_stored_and_older_corrections_still_open():
    adjustments = Adjustments(struck=(Strike(3, "irf", 50, 333),))
    assert Adjustments.from_json(adjustments.to_json()) == adjustments
    released = (
        '{"version": 1, "corrections": [], "centre": [1, 2], "fovea": null, "superior_first": true}'
    )
    assert Adjustments.from_json(released) == Adjustments(centre=(1, 2), superior_first=True)
