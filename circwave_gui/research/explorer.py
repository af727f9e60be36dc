"""Any transform of the B-scan on screen. Switch bands off, and see what the model makes of it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QComboBox, QGridLayout, QHBoxLayout, QMenu, QToolButton, QWidget

from circwave.export.heat import colour_table
from circwave.transforms import TRANSFORMS
from circwave_gui.base import theme, wording
from circwave_gui.base.jobs import Worker
from circwave_gui.session.engine import Engine
from circwave_gui.session.state import State
from circwave_gui.widgets.gallery import Gallery
from circwave_gui.widgets.image_view import ImageView, Zoom

if TYPE_CHECKING:
    from circwave.research.exploring import Exploration

_LEVELS = {f"{n} level{'s' * (n > 1)}": {"levels": n} for n in (1, 2, 3, 4)}
_RINGS = {f"{n} rings": {"rings": n} for n in (4, 6, 8)}
_TREES = {
    "+".join(str(2**depth) for depth in depths) + " ways": {"levels": depths}
    for depths in ([2], [2, 3], [2, 2, 3], [3, 3, 3])
}
# The second of each is the transform's default.
DETAIL: dict[str, dict[str, Any]] = {
    **dict.fromkeys(("dwt", "dtcwt", "shearlet", "circwave"), _LEVELS),
    **dict.fromkeys(("circlet", "ellipselet"), _RINGS),
    "contourlet": _TREES,
}


@dataclass(frozen=True)
class Choice:
    transform: str
    detail: str  # a key of the transform's DETAIL
    off: frozenset[int] = frozenset()


class Explorer(QWidget):
    """Works only while visible. While the user scrolls, the B-scan in hand is finished first."""

    def __init__(self, state: State, engine: Engine) -> None:
        super().__init__()
        self._state, self._engine = state, engine
        self._worker = Worker(self, "explore")
        self._choice = Choice("", "")
        self._asked: tuple[int, Choice] | None = None
        self.shown: Exploration | None = None

        self.transform, self.detail = QComboBox(), QComboBox()
        for name, kind in TRANSFORMS.items():
            self.transform.addItem(kind.title, name)
        self.transform.setCurrentIndex(self.transform.findData("circwave"))
        self.transform.setMinimumWidth(80)
        self.detail.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        for box, name in ((self.transform, "Transform"), (self.detail, "Levels of the transform")):
            box.setAccessibleName(name)
            box.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.menu = QMenu(self)
        bands = theme.tool_button("Bands", "Switch bands on and off", lambda: None)
        bands.setMenu(self.menu)
        bands.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)

        zoom = Zoom()
        self.gallery = Gallery(flat_zoom=zoom)
        self.rebuilt, self.heated = ImageView(), ImageView()
        self.heat = pg.ImageItem(axisOrder="row-major")
        self.heated.add_overlay(self.heat)
        for view, name in ((self.rebuilt, "Rebuilt B-scan"), (self.heated, "Its heat map")):
            view.share(zoom)
            view.stepped.connect(state.step_up)
            view.setToolTip(name)
        self.caption = theme.label(role="muted", wrap=True)
        self.caption.setFont(theme.scaled_font(0.85))

        bar = QHBoxLayout()
        bar.addWidget(self.transform, 1)
        bar.addWidget(self.detail)
        bar.addWidget(bands)
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(2)
        grid.addLayout(bar, 0, 0, 1, 2)
        grid.addWidget(self.gallery, 1, 0, 2, 1)
        grid.addWidget(self.rebuilt, 1, 1)
        grid.addWidget(self.heated, 2, 1)
        grid.addWidget(self.caption, 3, 0, 1, 2)
        for place, share in ((0, 3), (1, 2)):
            grid.setColumnStretch(place, share)
            grid.setRowStretch(place + 1, 1)

        self.transform.currentIndexChanged.connect(self._list_details)
        self.detail.activated.connect(self._choose)
        self.menu.aboutToShow.connect(self._list_bands)
        self.gallery.toggled.connect(self.toggle)
        self.gallery.stepped.connect(state.step_up)
        state.scan_changed.connect(self._start_again)
        state.scan_changed.connect(zoom.reset)
        engine.model_changed.connect(self._start_again)
        state.index_changed.connect(self._catch_up)
        state.display_changed.connect(self._show_heat)
        self._list_details()

    @property
    def off(self) -> frozenset[int]:
        return self._choice.off

    def toggle(self, band: int) -> None:
        self.switch_off(self.off ^ {band})

    def switch_off(self, bands: Iterable[int]) -> None:
        self._choice = replace(self._choice, off=frozenset(bands))
        self.gallery.set_off(self.off)
        self._catch_up()

    def showEvent(self, event: QShowEvent) -> None:
        self._catch_up()

    def _list_details(self) -> None:
        details = DETAIL.get(self.transform.currentData(), {})
        self.detail.clear()
        self.detail.addItems(list(details))
        self.detail.setCurrentIndex(1)
        self.detail.setHidden(not details)
        self._choose()

    def _choose(self) -> None:
        self._choice = Choice(self.transform.currentData(), self.detail.currentText())
        self.gallery.set_off(())
        self._start_again()

    def _list_bands(self) -> None:
        self.menu.clear()
        if self.shown is None:
            return
        every, coarse = frozenset(range(len(self.shown.bands))), self.shown.coarse
        for text, off in (
            ("All", ()),
            ("None", every),
            ("Coarser half", every - coarse),
            ("Finer half", coarse),
        ):
            self.menu.addAction(text, partial(self.switch_off, off))
        self.menu.addSeparator()
        for band, picture in enumerate(self.shown.bands):
            action = self.menu.addAction(picture.label, partial(self.toggle, band))
            action.setCheckable(True)
            action.setChecked(band not in self.off)

    def _start_again(self) -> None:
        self._worker.drop()
        self._asked = None
        self._show("" if self._engine.info else "Loading the model…")
        self._catch_up()

    def _catch_up(self) -> None:
        scan, index, choice, engine = (
            self._state.scan,
            self._state.index,
            self._choice,
            self._engine,
        )
        idle = self.isVisible() and not self._worker.busy
        if scan is None or engine.info is None or not idle or self._asked == (index, choice):
            return

        def work(_: object) -> "Exploration":
            from circwave.research.exploring import explore

            settings = DETAIL.get(choice.transform, {}).get(choice.detail, {})
            return explore(engine.analyser(), scan, index, choice.transform, settings, choice.off)

        self._asked = index, choice
        self._worker.submit(work, self._arrived, self._arrived)

    def _arrived(self, answer: "Exploration | str") -> None:
        self._show(answer)
        self._catch_up()

    def _show(self, answer: "Exploration | str") -> None:
        self.shown, words = (None, answer) if isinstance(answer, str) else (answer, "")
        self.gallery.set_pictures(self.shown.bands if self.shown else (), words)
        for view in (self.rebuilt, self.heated):
            view.set_image(self.shown.rebuilt if self.shown else None)
        self._show_heat()

    def _show_heat(self) -> None:
        shown, display = self.shown, self._state.display
        self.heat.clear()
        if shown is None or shown.altered is None:
            self.caption.setText(f"No heat map. {shown.whole.reason}" if shown else "")
            return
        before, after = shown.whole.chances, shown.altered.chances
        disease = self._state.disease
        disease = disease if disease in after else shown.whole.likeliest_disease
        if not (disease and shown.altered.evidence):
            return
        self.heat.setImage(
            shown.altered.evidence.flattened[disease], lut=colour_table(), levels=(0, 255)
        )
        self.heat.setRect(QRectF(0, 0, *shown.rebuilt.shape[::-1]))
        self.heat.setOpacity(display.heat_opacity)
        self.heat.setVisible(display.overlays)
        off = len(self._asked[1].off) if self._asked else 0
        self.caption.setText(
            f"{off} of {len(shown.bands)} off: {wording.label(disease)} "
            f"{wording.percent(before[disease])} → {wording.percent(after[disease])}. "
            "An experiment, not a verdict."
            if off
            else f"Evidence for {wording.label(disease)}. Right-click a band to switch it off."
        )
