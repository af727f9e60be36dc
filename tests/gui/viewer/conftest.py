from dataclasses import replace

import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtWidgets import QHBoxLayout, QWidget

from circwave.phantom import make_volume
from circwave.results import Analysis, BScanResult
from circwave_gui.base.jobs import drop_jobs
from circwave_gui.session.engine import Engine
from circwave_gui.session.record_editor import RecordEditor
from circwave_gui.session.state import State
from circwave_gui.viewer.bscan_view import BScanView
from circwave_gui.viewer.measuring.tools import MeasuringTools
from tests.engine.scripted import ScriptedAnalyser

PATIENCE_MS = 60_000


class NoGuide(ScriptedAnalyser):
    """Leaves the tracing to itself, whatever the pixels."""

    def analyse(self, scan, **_):
        results = tuple(BScanResult(index, "uncertain") for index in range(len(scan)))
        return Analysis(self.info, "uncertain", None, None, (), results, ())


class NoGuideEngine(Engine):
    def _build(self, model):
        return NoGuide()


class Desk(QWidget):
    """The measuring tools in a window of their own, and a hand on the mouse."""

    def __init__(self, qtbot):
        super().__init__()
        self.qtbot = qtbot
        self.state = State(self)
        self.editor = RecordEditor(self.state, self)
        self.view = BScanView(self.state)
        self.tools = MeasuringTools(self.editor, NoGuideEngine(self), self.view, self)
        self.measurer = self.tools.measurer
        row = QHBoxLayout(self)
        for widget, share in ((self.tools.front, 1), (self.tools.thickness, 1), (self.view, 2)):
            row.addWidget(widget, share)
        self.resize(1300, 640)
        qtbot.addWidget(self, before_close_func=drop_jobs)
        self.show()

    def wait(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE_MS)

    def open(self, scan):
        self.state.show_scan(scan)
        self.wait(lambda: self.measurer.measurement)
        self.grab()  # views place their pictures when they are painted
        return self.measurer.measurement

    def command(self, keys):
        next(c for c in self.tools.commands() if c and keys in (c.keys, c.text)).run()

    def drag(self, widget, *points, modifier=Qt.KeyboardModifier.NoModifier):
        self.qtbot.mouseMove(widget, points[0])
        self.qtbot.mousePress(widget, Qt.MouseButton.LeftButton, modifier, points[0])
        for point in points[1:]:
            self.qtbot.wait(15)  # pyqtgraph drops moves that come faster
            self.qtbot.mouseMove(widget, point)
        self.qtbot.mouseRelease(widget, Qt.MouseButton.LeftButton, modifier, points[-1])

    def drag_on_picture(self, view, *places, **options):
        points = [view.mapFromScene(view.box.mapViewToScene(QPointF(*xy))) for xy in places]
        self.drag(view.viewport(), *points, **options)


@pytest.fixture
def desk(qtbot):
    return Desk(qtbot)


@pytest.fixture(scope="session")
def off_centre():
    return make_volume(shape=(400, 256), fovea=(500, -500)).scan


@pytest.fixture
def scan(off_centre, tmp_path):
    return replace(off_centre, source=tmp_path / "scan")
