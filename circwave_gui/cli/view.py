"""`circwave [PATH ...]`: the viewer."""

import argparse
import signal
from pathlib import Path
from typing import TYPE_CHECKING

from circwave.errors import CircWaveError
from circwave_gui.cli import options

if TYPE_CHECKING:
    from PySide6.QtWidgets import QApplication

    from circwave_gui.shell.main_window import MainWindow


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", type=Path, metavar="PATH", help="scans or folders")
    options.add_model(parser)


def run(arguments: argparse.Namespace) -> int:
    application, window = start(arguments)
    from circwave_gui.base.jobs import worker_threads

    signal.signal(signal.SIGINT, lambda *_: window.close())
    status = application.exec()
    for thread in worker_threads():  # they may be drawing a report, which needs the application
        thread.join()
    return status


def start(arguments: argparse.Namespace) -> tuple["QApplication", "MainWindow"]:
    from circwave_gui.base.process import before_qt
    from circwave_gui.base.screen import has_screen

    if not has_screen():
        raise CircWaveError(
            "There is no screen to open the viewer on. "
            "`circwave --help` lists the commands that need none."
        )
    before_qt()
    from circwave_gui.session.head_start import HeadStart

    head_start = HeadStart(arguments.paths[0]) if arguments.paths else None
    from circwave_gui.shell.application import launch, make_application
    from circwave_gui.shell.crash import watch_for_crashes

    application = make_application()
    watch_for_crashes(application)
    return application, launch(arguments.paths, arguments.device, arguments.model, head_start)
