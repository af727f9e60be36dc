from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import Qt

from circwave.phantom import make_volume
from circwave.scan import Scan
from circwave.transforms import TRANSFORMS
from circwave_gui.research.explorer import DETAIL, Explorer

PATIENCE_MS = 60_000


@pytest.fixture
def explorer(qtbot, state, engine):
    explorer = Explorer(state, engine)
    qtbot.addWidget(explorer)
    state.show_scan(make_volume("dme", bscans=3, fundus=False).scan)
    explorer.resize(700, 380)
    explorer.show()
    settle(qtbot, explorer)
    return explorer


def settle(qtbot, explorer):
    qtbot.waitUntil(lambda: not explorer._worker.busy, timeout=PATIENCE_MS)


def test_with_every_band_on_the_model_sees_what_it_always_does(explorer):
    assert len(explorer.gallery.pictures) == 19
    assert explorer.shown.altered.probabilities == pytest.approx(explorer.shown.whole.probabilities)
    assert explorer.heat.image is not None


def test_a_right_click_switches_a_band_off_and_on(qtbot, explorer):
    whole, sheet = explorer.rebuilt.image.image.copy(), explorer.gallery.sheet

    def click():
        qtbot.mouseClick(
            sheet, Qt.MouseButton.RightButton, pos=sheet.tiles()[0].frame.center().toPoint()
        )
        settle(qtbot, explorer)
        return explorer.rebuilt.image.image

    assert click().std() < 0.7 * whole.std()
    assert "1 of 19 off" in explorer.caption.text()
    assert "not a verdict" in explorer.caption.text()
    assert np.array_equal(click(), whole)


def test_the_menu_can_switch_all_bands_off(qtbot, explorer):
    explorer.menu.aboutToShow.emit()
    next(action for action in explorer.menu.actions() if action.text() == "None").trigger()
    settle(qtbot, explorer)
    assert np.ptp(explorer.shown.rebuilt) == 0


def test_every_transform_and_level_on_offer_rebuilds_the_same_scan(qtbot, explorer):
    whole = explorer.shown.rebuilt
    for name in TRANSFORMS:
        explorer.toggle(0)  # which must not carry over to other bands
        explorer.transform.setCurrentIndex(explorer.transform.findData(name))
        counts = set()
        for place in range(len(DETAIL.get(name, "1"))):
            explorer.detail.setCurrentIndex(place)
            explorer.detail.activated.emit(place)
            settle(qtbot, explorer)
            counts.add(len(explorer.gallery.pictures))
            assert np.array_equal(explorer.shown.rebuilt, whole)
        assert len(counts) == len(DETAIL.get(name, "1"))


def test_it_rests_while_hidden_and_never_shows_the_last_patient(qtbot, explorer, state):
    explorer.hide()
    state.show_scan(make_volume("normal", bscans=3, fundus=False).scan)
    assert explorer.shown is None
    assert not explorer._worker.busy
    explorer.show()
    settle(qtbot, explorer)
    assert explorer.shown is not None


def test_junk_gets_no_heat_map_and_no_probability(qtbot, explorer, state):
    state.show_scan(Scan(np.random.default_rng(0).integers(0, 200, (1, 300, 300), np.uint8)))
    settle(qtbot, explorer)
    assert explorer.heat.image is None
    assert explorer.caption.text().startswith("No heat map.")


def test_a_scan_of_the_disc_gets_no_heat_map(qtbot, explorer, state):
    state.show_scan(replace(state.scan, other_site="optic disc"))
    settle(qtbot, explorer)
    assert explorer.heat.image is None
    assert "optic disc" in explorer.caption.text()
