import subprocess
import sys

QT_BESIDE_IMPORTS = """
import itertools, sys, threading, types
from circwave_gui.base.process import before_qt

def keep_importing():
    for number in itertools.count():
        name = f"module{number % 20_001}"
        if not sys.modules.pop(name, None):
            sys.modules[name] = types.ModuleType(name)

before_qt()
threading.Thread(target=keep_importing, daemon=True).start()
from PySide6.QtCore import QObject
print(QObject(objectName="loaded").objectName())
"""


def test_qt_loads_while_the_first_scans_reader_is_being_imported():
    assert subprocess.check_output([sys.executable, "-c", QT_BESIDE_IMPORTS]).strip() == b"loaded"
