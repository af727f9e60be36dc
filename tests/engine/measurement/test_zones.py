from dataclasses import replace

import numpy as np
import pytest

from circwave.errors import CircWaveError
from circwave.measurement import Adjustments, Correction, Line, measure
from circwave.phantom import make_volume
from circwave.scan import Eye, Pattern, Spacing

SMALL = {"shape": (400, 256), "fundus": False}


@pytest.fixture(scope="module")
def healthy():
    return measure(make_volume(**SMALL).scan)


def thickened(measurement, where):
    """The ILM lifted by 100 µm in the B-scans' parts whose positions satisfy `where(x, y)`."""
    scan, rows = measurement.scan, measurement.layers.ilm.rows
    x, y = np.linspace(scan.positions[:, 0], scan.positions[:, 1], rows.shape[1]).T
    lifted = rows - where(x, y) * 100 / scan.spacing.axial
    corrections = tuple(Correction(i, Line.ILM, 0, tuple(r)) for i, r in enumerate(lifted))
    return measurement.adjusted(Adjustments(corrections))


def true_zones(condition):
    """From the phantom's own lines, by a plain statement of the grid for a right eye."""
    phantom = make_volume(condition, bscans=121, shape=(8, 240), fundus=False)
    x, y = np.linspace(*phantom.scan.positions.swapaxes(0, 1), 240).T
    thickness, radius = (phantom.bruch - phantom.ilm) * 3.87, np.hypot(x, y)
    sides = {"N": x > abs(y), "T": -x > abs(y), "S": -y > abs(x), "I": y > abs(x)}
    rings = {1: (radius > 500) & (radius < 1500), 2: (radius > 1500) & (radius < 3000)}
    return {"C0": thickness[radius < 500].mean()} | {
        f"{letter}{ring}": thickness[side & band].mean()
        for letter, side in sides.items()
        for ring, band in rings.items()
    }


@pytest.mark.parametrize("condition", ["normal", "drusen", "dme"])
@pytest.mark.parametrize(("pattern", "bscans"), [(Pattern.RASTER, 25), (Pattern.RADIAL, 12)])
def test_zones_match_the_phantom(condition, pattern, bscans):
    scan = make_volume(condition, pattern=pattern, bscans=bscans, shape=(420, 256)).scan
    assert measure(scan).etdrs_um == pytest.approx(true_zones(condition), abs=8)


@pytest.mark.parametrize("pattern", [Pattern.RASTER, Pattern.RADIAL])
@pytest.mark.parametrize(("eye", "on_the_right"), [(Eye.RIGHT, "N"), (Eye.LEFT, "T")])
@pytest.mark.parametrize("stored", ["as made", "backwards", "mirrored"])
def test_sides_follow_the_positions_and_the_eye(pattern, eye, on_the_right, stored):
    scan = make_volume(eye=eye, pattern=pattern, bscans=15, **SMALL).scan
    if stored == "backwards":
        scan = replace(scan, pixels=scan.pixels[::-1], positions=scan.positions[::-1])
    elif stored == "mirrored":
        scan = replace(scan, pixels=scan.pixels[..., ::-1], positions=scan.positions[:, ::-1])
    plain = measure(scan)
    for letter, where in ((on_the_right, lambda x, y: x > abs(y)), ("S", lambda x, y: -y > abs(x))):
        zones = thickened(plain, where).etdrs_um
        risen = {name for name, mean in zones.items() if mean > plain.etdrs_um[name] + 60}
        assert risen == {f"{letter}1", f"{letter}2"}


def test_a_vertical_raster_gives_the_same_zones_turned(healthy):
    turned = replace(healthy.scan, positions=healthy.scan.positions[..., ::-1] * (-1, 1))
    assert measure(turned).etdrs_um["I2"] == pytest.approx(healthy.etdrs_um["N2"], abs=0.5)


def test_without_an_eye_nothing_is_nasal_or_temporal(healthy):
    zones = measure(replace(healthy.scan, eye=None)).etdrs_um
    assert {name for name, mean in zones.items() if mean} == {"C0", "S1", "S2", "I1", "I2"}


def test_without_positions_the_user_says_which_end_is_superior(healthy):
    unplaced = measure(replace(healthy.scan, positions=None))
    assert {name for name, mean in unplaced.etdrs_um.items() if mean is None} == {
        "S1",
        "S2",
        "I1",
        "I2",
    }
    told = unplaced.adjusted(Adjustments(superior_first=False))
    assert told.map.values == pytest.approx(healthy.map.values, abs=0.01, nan_ok=True)
    assert told.etdrs_um == pytest.approx(healthy.etdrs_um)
    flipped = unplaced.adjusted(Adjustments(superior_first=True))
    assert flipped.map.values[::-1] == pytest.approx(healthy.map.values, abs=0.01, nan_ok=True)


@pytest.mark.parametrize("spacing", [Spacing(), Spacing(3.87), Spacing(None, 23.4, 250)])
def test_without_a_scale_there_are_lines_but_no_micrometres(healthy, spacing):
    result = measure(replace(healthy.scan, spacing=spacing, positions=None))
    assert result.layers.reliable.all()
    assert (result.map, result.central_um, set(result.etdrs_um.values())) == (None, None, {None})
    assert "unknown" in result.reason


@pytest.mark.parametrize(("cut", "has_value"), [(2, True), (3, False)])
def test_a_zone_needs_seventy_percent_coverage(healthy, cut, has_value):
    scan = healthy.scan
    short = measure(replace(scan, pixels=scan.pixels[cut:], positions=scan.positions[cut:]))
    (zone,) = (zone for zone in short.grid_at((0, 0)).zones if zone.name == "I2")
    # The ring's quadrant less the circular segment beyond the last B-scan.
    edge = scan.positions[cut, 0, 1]
    segment = 3000**2 * np.arccos(edge / 3000) - edge * np.sqrt(3000**2 - edge**2)
    assert zone.coverage == pytest.approx(1 - segment / (np.pi / 4 * (3000**2 - 1500**2)), abs=0.01)
    assert (zone.mean is not None) == has_value


def test_unreliable_or_missing_bscans_leave_their_zone_without_a_value(healthy):
    scan, middle = healthy.scan, [11, 12, 13]
    blinked = scan.pixels.copy()
    blinked[middle] = np.random.default_rng(0).integers(0, 60, blinked[middle].shape)
    gone = replace(
        scan, pixels=np.delete(scan.pixels, middle, 0), positions=None, missing=(11, 12, 13)
    )
    for damaged in (replace(scan, pixels=blinked), gone):
        result = measure(damaged, Adjustments(superior_first=False))
        assert result.etdrs_um["C0"] is None
        assert result.central_um is None
        assert result.etdrs_um["S2"] == pytest.approx(healthy.etdrs_um["S2"])


def test_a_sparse_raster_does_not_pretend_to_cover_the_macula():
    assert set(measure(make_volume(bscans=7, **SMALL).scan).etdrs_um.values()) == {None}


@pytest.mark.parametrize("condition", ["normal", "drusen", "dme"])
def test_the_fovea_is_found_off_centre(condition):
    phantom = make_volume(condition, fovea=(-500, 380), shape=(420, 256), fundus=False)
    result = measure(phantom.scan)
    assert result.fovea == pytest.approx(phantom.fovea, abs=100)
    assert result.central_um == pytest.approx(true_zones(condition)["C0"], abs=10)


def test_no_fovea_is_made_up_for_a_scan_that_misses_it():
    result = measure(make_volume(fovea=(4000, 0), **SMALL).scan)
    assert result.etdrs_um["C0"] is not None
    assert (result.fovea, result.central_um) == (None, None)


def test_a_stroke_moves_the_line_onto_it_and_eases_back():
    correction = Correction.from_stroke(0, Line.ILM, np.full(200, 50.0), {90: 30, 100: 40})
    line = np.full(200, 50.0)
    line[correction.columns] = correction.rows
    assert line[[80, 85, 90, 95, 100, 105, 110]] == pytest.approx([50, 40, 30, 35, 40, 45, 50])


def test_correcting_one_line_does_not_vouch_for_the_other(healthy):
    pixels = healthy.scan.pixels.copy()
    pixels[12] = 0
    blank = measure(replace(healthy.scan, pixels=pixels))
    both = tuple(Correction(12, line, 0, tuple(healthy.layers[line].rows[12])) for line in Line)
    assert not blank.adjusted(Adjustments(both[1:])).layers.reliable[12].any()
    assert blank.adjusted(Adjustments(both)).etdrs_um == pytest.approx(healthy.etdrs_um)


def test_adjustments_survive_storage():
    made = Adjustments((Correction(3, Line.BRUCH, 7, (1.5, 2.0)),), (10.0, -5.0), (0.0, 0.0), False)
    assert Adjustments.from_json(made.to_json()) == made
    assert made
    assert not Adjustments.from_json(Adjustments().to_json())


@pytest.mark.parametrize(("text", "cause"), [('{"version": 2}', "newer"), ("[", "damaged")])
def test_adjustments_that_cannot_be_read_say_why(text, cause):
    with pytest.raises(CircWaveError, match=cause):
        Adjustments.from_json(text)


def test_a_scan_of_the_disc_has_no_macular_zones(healthy):
    disc = measure(replace(healthy.scan, other_site="optic disc"))
    assert set(disc.etdrs_um.values()) == {disc.central_um} == {None}
    assert disc.reason == "A scan of the optic disc has no macular thickness map."
