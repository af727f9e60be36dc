import numpy as np
import pytest

from circwave.phantom import make_bscan, make_volume, sample_volume
from circwave.scan import Eye, Patient


def test_a_seed_fixes_the_pixels():
    first, again, other = (make_bscan("drusen", seed=seed).scan.pixels for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_the_sample_is_marked_synthetic_and_names_nobody():
    scan = sample_volume()
    assert scan.synthetic
    assert scan.patient == Patient()
    assert scan.acquired is None
    assert scan.fundus.lines.shape == scan.positions.shape == (len(scan), 2, 2)


def test_the_true_lines_lie_on_the_edges_in_the_pixels():
    phantom = make_bscan(noise=0)
    pixels, columns = phantom.scan.pixels[0].astype(int), np.arange(512)
    ilm, bruch = (np.rint(line[0]).astype(int) for line in (phantom.ilm, phantom.bruch))
    assert (pixels[ilm + 2, columns] - pixels[ilm - 2, columns]).min() > 30
    assert (pixels[bruch - 2, columns] - pixels[bruch + 2, columns]).min() > 30


def test_lesions_are_where_their_masks_say():
    assert not make_bscan("normal").lesions.any()
    dme, drusen = make_bscan("dme"), make_bscan("drusen")
    assert dme.cysts.sum() > 1000
    assert dme.scan.pixels[dme.cysts].mean() < 40
    assert drusen.drusen.sum(axis=1) == pytest.approx(drusen.bruch - drusen.rpe, abs=1)
    assert (drusen.bruch - drusen.rpe).max() > 15


@pytest.mark.parametrize(("eye", "nasal", "temporal"), [(Eye.RIGHT, -1, 0), (Eye.LEFT, 0, -1)])
def test_the_retina_is_thicker_towards_the_nose(eye, nasal, temporal):
    phantom = make_bscan(eye=eye)
    thickness = (phantom.bruch - phantom.ilm)[0]
    assert thickness[nasal] > thickness[temporal] + 5


def test_the_pit_lies_at_the_stated_fovea():
    phantom = make_volume(bscans=7, shape=(200, 128), axial=8, fovea=(600, -1000), fundus=False)
    bscan, column = np.unravel_index(np.argmin(phantom.bruch - phantom.ilm), phantom.ilm.shape)
    place = np.linspace(*phantom.scan.positions[bscan], 128)[column]
    assert place == pytest.approx(phantom.fovea, abs=80)
