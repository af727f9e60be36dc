import numpy as np
import pytest

from circwave.analysis.outlines import outline
from circwave.model.model import THRESHOLDS
from circwave.preprocessing.geometry import Geometry

# The window at twice its size, from row 100 and column 20 of the B-scan.
GEOMETRY = Geometry((400, 560), 20, 532, np.full(2, 243.5, np.float32), 144, 48)


def outlined(*patches):
    chances = np.zeros((3, 96, 256), np.uint8)
    for place, level in patches:
        chances[place] = level
    return outline(chances, np.full(128, 75, np.float32), GEOMETRY, THRESHOLDS)


def test_a_pocket_lands_on_the_bscan_as_acquired():
    mask, faint = outlined((np.s_[0, 40:50, 100:120], 255))
    assert (mask.corner, mask.box.shape, faint) == ((180, 220), (20, 40), set())
    assert np.isnan(mask.depths("irf")[[19, 532]]).all()


@pytest.mark.parametrize(
    ("patches", "findings"),
    [
        ([(np.s_[0, 40:42, 100:102], 255)], ()),
        ([(np.s_[0, 40:50, 100:120], 150)], ()),
        ([(np.s_[1, 60:70, 100:120], 255)], ("srf",)),
        ([(np.s_[1, 35:45, 100:120], 255)], ()),
        ([(np.s_[1, 35:45, 100:120], 255), (np.s_[2, 47:75, 90:130], 255)], ("srf", "ped")),
    ],
)
def test_specks_hints_and_floating_subretinal_fluid_are_left_out(patches, findings):
    assert outlined(*patches).mask.findings == findings
