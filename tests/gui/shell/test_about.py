from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from circwave import __version__
from circwave_gui.session.engine import Engine
from circwave_gui.shell.about import AboutDialog, application_icon


def test_about_follows_the_model_and_copies_the_versions(qtbot):
    engine = Engine(device="cpu")
    dialog = AboutDialog(engine)
    dialog.show()
    assert dialog.model.text() == "Not loaded"
    with qtbot.waitSignal(engine.model_changed, timeout=60_000):
        engine.load()
    qtbot.mouseClick(dialog.copy, Qt.MouseButton.LeftButton)
    copied = QApplication.clipboard().text()
    dialog.close()
    for fact in (f"CircWave {__version__}", engine.info.version, "CPU"):
        assert fact in copied


def test_the_icon_is_installed(qapp):
    assert application_icon().pixmap(32).width() == 32
