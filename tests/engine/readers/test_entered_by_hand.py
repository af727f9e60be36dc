import numpy as np
import pytest

from circwave.errors import CircWaveError
from circwave.scan import Eye, Scan, Spacing
from tests.engine.readers import exports

BARE = Scan(exports.noise())


def test_what_is_entered_is_marked_and_can_be_corrected():
    scan = BARE.with_entered(eye=Eye.LEFT, axial=3).with_entered(eye=Eye.RIGHT, axial=4, lateral=11)
    assert (scan.eye, scan.spacing) == (Eye.RIGHT, Spacing(4, 11))
    assert scan.entered_by_hand == {"eye", "spacing"}
    assert scan.fingerprint == BARE.fingerprint


def test_what_the_file_states_stands():
    scan = Scan(BARE.pixels, eye=Eye.LEFT, spacing=Spacing(3.9, 11.7, 125))
    assert scan.with_entered(eye=Eye.LEFT, axial=5) is scan
    with pytest.raises(CircWaveError, match="the file says OS, but OD was entered"):
        scan.with_entered(eye=Eye.RIGHT)


def test_an_estimate_gives_way_and_takes_the_positions_with_it():
    lines = np.reshape(exports.raster(3, width=320, step=100), (3, 2, 2))
    scan = Scan(BARE.pixels, spacing=Spacing(3.9, 10, 100, estimated=True), positions=lines)
    assert scan.with_entered(lateral=11).spacing.estimated
    scan = scan.with_entered(lateral=11, between=120)
    assert scan.spacing == Spacing(3.9, 11, 120)
    assert np.diff(scan.positions[..., 0]) == pytest.approx(352)
    assert np.diff(scan.positions[:, 0, 1]) == pytest.approx(120)


@pytest.mark.parametrize("value", [0.0039, -4, 3900, float("nan")])
def test_a_spacing_in_another_unit_is_refused(value):
    with pytest.raises(CircWaveError, match="axial spacing must be from"):
        BARE.with_entered(axial=value)
