from collections import Counter

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAction

from circwave.phantom import make_volume
from circwave_gui.base.commands import KeysDialog
from tests.gui.user import LEFT, RIGHT, User

READ_ONLY = ("other", "timeline", "headline")


def shown(view):
    return view.box.viewRect().getRect()


def test_keys_move_through_the_volume_and_stop_at_its_ends(browsing):
    state = browsing.state
    steps = {"Right": 7, "Up": 6, "Home": 0, "Left": 0, "Shift+Right": 10, "Shift+Down": 12, "C": 6}
    for key, index in (steps | {"End": 12}).items():
        browsing.press(key)
        assert state.index == index, key
        assert np.array_equal(browsing.space.bscan.image.image, state.scan.pixels[index])


def test_up_is_towards_superior_where_the_file_tells(browsing):
    scan = make_volume("normal", bscans=5, shape=(124, 128), axial=15.5, fundus=False).scan
    browsing.state.show_scan(scan)
    browsing.press("Up")
    assert scan.positions[browsing.state.index, 0, 1] < scan.positions[2, 0, 1]


def test_the_wheel_browses_by_whole_notches(browsing):
    viewport = browsing.space.bscan.viewport()
    for _ in range(5):
        browsing.wheel(viewport, -30)
    assert browsing.state.index == 7
    browsing.wheel(viewport, 150, Qt.KeyboardModifier.ShiftModifier)
    assert browsing.state.index == 0


def test_a_click_on_the_strip_goes_there(browsing):
    strip = browsing.space.strip
    browsing.click(strip, strip.cell(10).center())
    assert browsing.state.index == 10


def test_zoom_and_pan_are_shared_with_the_heat_map_and_kept_while_browsing(browsing):
    bscan, heat = browsing.space.bscan, browsing.space.heat.view
    whole = shown(bscan)
    for _ in range(3):
        browsing.wheel(heat.viewport(), 120, Qt.KeyboardModifier.ControlModifier)
    zoomed = shown(bscan)
    assert zoomed[2] == pytest.approx(whole[2] / 1.25**3, rel=0.02)
    browsing.drag(bscan, LEFT, QPoint(-60, 0))
    browsing.press("Right")
    assert shown(bscan)[0] > zoomed[0] + 20
    assert shown(heat) == pytest.approx(shown(bscan), abs=2)
    browsing.press("R")
    assert shown(bscan) == pytest.approx(whole)


def test_a_right_drag_sets_brightness_and_contrast(browsing):
    browsing.drag(browsing.space.bscan, RIGHT, QPoint(80, -40))
    black, white = browsing.space.heat.view.image.levels
    assert white - black < 220
    assert (black + white) / 2 < 120
    browsing.press("R")
    assert browsing.space.bscan.image.levels is None


def test_true_proportions_need_a_scale_and_make_a_micrometre_square(browsing):
    browsing.press("P")
    assert not browsing.state.display.true_proportions
    browsing.state.show_scan(browsing.state.scan.with_entered(axial=4, lateral=10))
    browsing.press("P")
    columns, rows = browsing.space.bscan.box.viewPixelSize()
    assert columns * 10 == pytest.approx(rows * 4, rel=0.01)


def test_stages_and_sub_bands_follow_the_bscan(browsing):
    explainer = browsing.space.explainer
    browsing.wait_for_bands()
    browsing.press("Left", "Left", "Left")
    browsing.wait_for_bands()
    expected = browsing.window.engine.analyser().explain(browsing.state.scan, 3)
    assert len(explainer.bands.pictures) == 19
    pictures = (*explainer.stages.pictures, *explainer.bands.pictures)
    for picture, right in zip(pictures, expected.stages + expected.bands, strict=True):
        assert np.array_equal(picture.pixels, right.pixels)


def test_a_click_enlarges_a_sub_band_whose_zoom_the_flattened_stages_share(browsing):
    browsing.wait_for_bands()
    stages, bands = browsing.space.explainer.stages, browsing.space.explainer.bands
    browsing.click(bands.sheet, bands.sheet.tiles()[9].frame.center())
    browsing.click(stages.sheet, stages.sheet.tiles()[-1].frame.center())
    assert np.array_equal(bands.view.image.image, bands.pictures[9].pixels)
    before, bscan = shown(stages.view), shown(browsing.space.bscan)
    for _ in range(4):
        browsing.wheel(bands.view.viewport(), 120, Qt.KeyboardModifier.ControlModifier)
    assert shown(stages.view)[2] < before[2] * 0.8
    assert shown(browsing.space.bscan) == bscan
    browsing.click(bands.back)
    assert bands.sheet.isVisible()


def test_a_double_click_enlarges_a_pane_and_escape_goes_back(browsing):
    heat = browsing.space.heat.view
    browsing.double_click(heat)
    browsing.until(lambda: heat.width() > 1300)
    assert browsing.space.strip.isVisible()
    browsing.press("Left", "Esc")
    assert browsing.state.index == 5
    assert browsing.space.bscan.isVisible()


def test_the_layout_is_remembered(browsing, folders, qtbot):
    browsing.choose("Sub-bands")
    browsing.panes["bscan"].parent().setSizes([600, 200])
    browsing.window.close()
    later = User(qtbot)
    later.open(folders["normal"])
    assert not later.panes["bands"].isVisible()
    later.until(lambda: later.panes["bscan"].width() > 2 * later.panes["heat"].width())
    later.choose("Reset the layout")
    assert later.panes["bands"].isVisible()


def test_every_pane_fits_a_small_screen_and_the_scan_is_the_largest(browsing, folders):
    browsing.open(folders["normal"])
    browsing.qtbot.wait(10)
    assert browsing.window.size().toTuple() == (1366, 720)
    areas = {name: p.width() * p.height() for name, p in browsing.panes.items() if p.isVisible()}
    assert areas.keys() == browsing.panes.keys() - {"welcome", "moved", *READ_ONLY}
    del areas["worklist"]
    assert areas["bscan"] >= 0.99 * max(areas.values())


def test_typing_a_comment_sets_off_no_command(browsing):
    browsing.press("/")
    browsing.type("2 cysts, rezk")
    browsing.press("Home", "Esc", "Right")
    review = browsing.window.editor.review
    assert (review.comment, review.verdict, review.key_bscans) == ("2 cysts, rezk", None, ())
    assert browsing.state.index == 7


def test_no_key_has_two_meanings_and_the_help_lists_them(user):
    actions = user.window.menus.findChildren(QAction)
    keys = Counter(key.toString() for action in actions for key in action.shortcuts())
    assert [key for key, count in keys.items() if count > 1 or not key] == []
    user.press("F1")
    dialog = user.dialog(KeysDialog)
    (line,) = dialog.tree.findItems("Overlays", Qt.MatchFlag.MatchRecursive)
    assert line.text(1) == "Space"
    dialog.reject()


def test_sub_bands_follow_at_once_where_known_and_a_late_answer_does_not_replace_them(browsing):
    state, explainer = browsing.state, browsing.space.explainer
    first = state.index
    for index in (first + 1, first):
        browsing.wait_for_bands()
        state.go_to(index)
    browsing.wait_for_bands()
    explainer._rest.start(10**8)
    state.go_to(first + 1)
    browsing.wait_for_bands()

    explainer._rest.stop()
    shown = explainer.bands.pictures
    state.go_to(first + 2)
    state.go_to(first + 1)
    showings, show = [], explainer.bands.set_pictures
    explainer.bands.set_pictures = lambda *given: (showings.append(given), show(*given))
    browsing.until(lambda: first + 2 in explainer._known)
    assert not showings and explainer.bands.pictures is shown


def test_sub_bands_that_lag_name_their_own_bscan(browsing):
    state, space = browsing.state, browsing.space

    def titles():
        return [space.arrangement.panes[name].title.text() for name in ("stages", "bands")]

    state.go_to(2)
    browsing.wait_for_bands()
    state.go_to(3)
    assert titles() == ["Preprocessing of B-scan 3", "Sub-bands of B-scan 3"]
    browsing.wait_for_bands()
    assert titles() == ["Preprocessing of B-scan 4", "Sub-bands of B-scan 4"]
