import numpy as np
import pytest

from circwave.measurement import measure
from circwave.measurement.tracing import trace
from circwave.readers import read_picture, read_scan
from tests.engine.measurement.references import drusen_eye, heyex_eye


@pytest.mark.parametrize("name", ["healthy", "amd"])
def test_zones_agree_with_the_scanner(real_data, name):
    scan, expected = heyex_eye(real_data, name)
    result = measure(scan)
    errors = [abs(result.etdrs_um[zone] - mean) for zone, mean in expected.items()]
    assert len(errors) == 9
    assert np.mean(errors) <= 6
    assert max(errors) <= 15
    assert result.central_um <= result.etdrs_um["C0"]


def test_bruchs_membrane_stays_under_drusen(real_data):
    scan, bruch, rpe = drusen_eye(real_data)
    errors = abs(measure(scan).layers.bruch.rows - bruch)
    assert np.nanmean(errors) < 1.6
    assert np.nanmean(errors[bruch - rpe > 10]) < 2


def test_swollen_retinas_are_traced_and_turned_ones_are_not(real_data):
    def share(pixels):
        lines = trace(pixels, 3.87, None)
        return (lines.ilm_reliable & lines.bruch_reliable).mean()

    pictures = [read_picture(path) for path in sorted((real_data / "kermany/DME").iterdir())[::7]]
    assert np.mean([share(pixels) for pixels in pictures]) > 0.9
    assert not any(share(pixels[::-1]) or share(pixels.T) for pixels in pictures)


def test_a_circle_scan_gets_no_zones(real_data):
    result = measure(read_scan(real_data / "formats" / "circle.vol"))
    assert set(result.etdrs_um.values()) == {None}
    assert "circle" in result.reason
