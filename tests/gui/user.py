"""Someone at the window, with a keyboard and a mouse."""

import threading

from PIL import Image
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QKeySequence, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit

from circwave_gui.shell.main_window import MainWindow

PATIENCE_MS = 120_000
LEFT, RIGHT = Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton
PLAIN = Qt.KeyboardModifier.NoModifier


def save_pictures(scan, folder):
    folder.mkdir(parents=True)
    for number, bscan in enumerate(scan.pixels, 1):
        Image.fromarray(bscan).save(folder / f"{number}.bmp")
    return folder


class User:
    def __init__(self, qtbot, **options):
        self.qtbot = qtbot
        self.window = MainWindow("cpu", **options)
        self.state, self.space = self.window.state, self.window.workspace
        self.panes = self.space.arrangement.panes
        qtbot.addWidget(self.window)
        self.window.resize(1366, 720)
        self.window.show()
        self.return_to_window()

    def return_to_window(self):
        self.window.activateWindow()
        self.until(self.window.isActiveWindow)

    def until(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE_MS)

    def press(self, *keys):
        for key in keys:
            combination = QKeySequence(key)[0]
            target = QApplication.focusWidget() or self.window
            QTest.keyClick(target, combination.key(), combination.keyboardModifiers())

    def type(self, text):
        QTest.keyClicks(QApplication.focusWidget(), text)

    def click(self, widget, point=None):
        assert widget.isVisible()
        QTest.mouseClick(widget, LEFT, pos=point.toPoint() if point else widget.rect().center())

    def double_click(self, widget):
        at = widget.mapTo(self.window, widget.rect().center())
        QTest.mouseDClick(self.window.windowHandle(), LEFT, PLAIN, at)

    def choose(self, text):
        action = self.window.menus.action(text)
        assert action.isEnabled()
        action.trigger()

    def drag(self, view, button, by):
        start = view.rect().center()
        QTest.mousePress(view.viewport(), button, pos=start)
        for share in (0.5, 1):
            QTest.qWait(20)  # pyqtgraph passes over faster moves
            QTest.mouseMove(view.viewport(), start + by * share)
        QTest.mouseRelease(view.viewport(), button, pos=start + by)

    def wheel(self, widget, turn, modifiers=PLAIN):
        at = QPointF(widget.rect().center())
        still = (Qt.MouseButton.NoButton, modifiers, Qt.ScrollPhase.NoScrollPhase, False)
        QApplication.sendEvent(widget, QWheelEvent(at, at, QPoint(), QPoint(0, turn), *still))

    def drop(self, *paths, on=None):
        """As a file manager that would rather move the files. Returns what was agreed."""
        dropped = QMimeData()
        dropped.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
        target, offered = on or self.window, Qt.DropAction.MoveAction | Qt.DropAction.CopyAction
        for kind in (QDragEnterEvent, QDropEvent):
            event = kind(QPointF(20, 20), offered, dropped, LEFT, Qt.KeyboardModifier.ShiftModifier)
            QApplication.sendEvent(target, event)
        return event.dropAction()

    def open(self, path):
        before = self.state.scan
        self.drop(path)
        self.until(lambda: self.state.scan is not before)

    def dialog(self, kind):
        def shown():
            return [dialog for dialog in self.window.findChildren(kind) if dialog.isVisible()]

        self.until(shown)
        return shown()[-1]

    def name_file(self, path):
        field = self.dialog(QFileDialog).findChild(QLineEdit, "fileNameEdit")
        field.setText(str(path))
        QTest.keyClick(field, Qt.Key.Key_Return)

    def classify(self):
        self.click(self.space.verdict.button)
        self.until(lambda: self.state.analysis)

    def wait_for_bands(self):
        self.until(lambda: self.space.explainer.shown == self.state.index)

    def hold_analysis(self, monkeypatch):
        """Analyses stop after their first results, until the returned event is set."""
        self.until(lambda: self.window.engine.info)
        analyser, release = self.window.engine.analyser(), threading.Event()
        analyse = analyser.analyse

        def held(scan, *, on_results=None, **options):
            def report(results):
                if on_results:
                    on_results(results)
                release.wait(30)

            return analyse(scan, on_results=report, **options)

        monkeypatch.setattr(analyser, "analyse", held)
        return release
