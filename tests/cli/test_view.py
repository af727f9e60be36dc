import json
import os
import subprocess
import sys

import pytest

from circwave.phantom import make_bscan
from circwave_gui.cli import main
from tests.gui.user import save_pictures

# Starts the viewer as the command does, and closes it as soon as torch has begun to load.
VISIT = """
import argparse, json, sys
from circwave_gui.cli import view

parser = argparse.ArgumentParser()
view.add_arguments(parser)
application, window = view.start(parser.parse_args(sys.argv[1:]))
from PySide6.QtCore import QTimer

def tell():
    heavy = {"torch", "numba", "scipy", "sklearn", "pydicom", "matplotlib"} & sys.modules.keys()
    print(json.dumps([window.state.scan.source.name, sorted(heavy)]))

window.state.scan_changed.connect(tell)
timer = QTimer(interval=10)
timer.timeout.connect(lambda: "torch" in sys.modules and window.close())
timer.start()
sys.exit(application.exec())
"""


@pytest.mark.parametrize(
    "odd", [{}, {"PYQTGRAPH_QT_LIB": "PyQt5", "CIRCWAVE_DATA_DIR": f"{__file__}/data"}], ids=len
)
def test_a_scan_comes_before_the_heavy_libraries_and_closing_meanwhile_is_clean(tmp_path, odd):
    picture = save_pictures(make_bscan().scan, tmp_path / "scan") / "1.bmp"
    done = subprocess.run(
        [sys.executable, "-c", VISIT, picture, "--device", "cpu"],
        env=os.environ | {"CIRCWAVE_DATA_DIR": str(tmp_path / "data")} | odd,
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert done.returncode == 0, done.stderr
    assert "Traceback" not in done.stderr
    assert json.loads(done.stdout) == ["1.bmp", []]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a screen")
def test_without_a_screen_there_is_a_sentence(monkeypatch, capsys):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)
    assert main([]) == 1
    assert "no screen" in capsys.readouterr().err
