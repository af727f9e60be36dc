"""Keeps the stages and sub-bands in step with the B-scan on screen."""

from PySide6.QtCore import QEvent, QObject, QTimer, Signal

from circwave.results import Explanation
from circwave_gui.base.jobs import Worker
from circwave_gui.session.engine import Engine
from circwave_gui.session.state import State
from circwave_gui.widgets.gallery import Gallery
from circwave_gui.widgets.image_view import Zoom

REST_MS = 150  # between two new ones, so that a held key spends its frames on the B-scan
REMEMBERED = 32  # B-scans


class Explainer(QObject):
    """While the user scrolls, the B-scan in hand is finished and shown, then the newest one."""

    shown_changed = Signal()

    def __init__(self, state: State, engine: Engine, scan_zoom: Zoom, parent: QObject) -> None:
        super().__init__(parent)
        self._state, self._engine = state, engine
        self.flat_zoom = Zoom()
        self.stages = Gallery(scan_zoom, self.flat_zoom)
        self.bands = Gallery(scan_zoom, self.flat_zoom)
        self.shown: int | None = None
        self._known: dict[int, Explanation | str] = {}
        self._worker = Worker(self, "explain")
        self._rest = QTimer(self, singleShot=True, interval=REST_MS)
        self._rest.timeout.connect(self._catch_up)
        for gallery in (self.stages, self.bands):
            gallery.stepped.connect(state.step_up)
            gallery.installEventFilter(self)
        state.scan_changed.connect(self._start_again)
        state.scan_changed.connect(self.flat_zoom.reset)
        engine.model_changed.connect(self._start_again)
        state.index_changed.connect(self._catch_up)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Show:
            self._catch_up()
        return False

    def _start_again(self) -> None:
        self._worker.drop()
        self._rest.stop()
        self._known.clear()
        self._show(None, "" if self._engine.info else "Loading the model…")
        self._catch_up()

    def _catch_up(self) -> None:
        scan, index, engine = self._state.scan, self._state.index, self._engine
        visible = self.stages.isVisible() or self.bands.isVisible()
        if scan is None or engine.info is None or not visible or index == self.shown:
            return
        known = self._known.get(index)
        if self._worker.busy or (known is None and self._rest.isActive()):
            return

        def arrived(answer: Explanation | str) -> None:
            if known is None:
                self._known[index] = answer
                self._rest.start()
            if len(self._known) > REMEMBERED:
                del self._known[next(iter(self._known))]
            if self.shown != self._state.index:  # or the user has stepped back meanwhile
                self._show(index, answer)
            self._catch_up()

        # Known ones go through the worker too, so that they follow the B-scan's frame.
        self._worker.submit(
            lambda _: known or engine.pipeline().explain(scan, index), arrived, arrived
        )

    def _show(self, index: int | None, answer: Explanation | str) -> None:
        self.shown = index
        if isinstance(answer, str):
            self.stages.set_pictures((), answer)
            self.bands.set_pictures((), answer)
        else:
            self.stages.set_pictures(answer.stages)
            self.bands.set_pictures(answer.bands)
        self.shown_changed.emit()
