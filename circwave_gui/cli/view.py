"""`circwave [PATH ...]`: the viewer."""

import argparse
import gc
from pathlib import Path

from circwave.errors import CircWaveError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", type=Path, metavar="PATH", help="scans or folders")
    parser.add_argument("--model", metavar="NAME|FILE", help="use another model for this run")
    parser.add_argument("--device", choices=("auto", "cpu", "cuda", "mps"), default="auto")


def run(arguments: argparse.Namespace) -> int:
    from circwave_gui.support.screen import has_screen
    from circwave_gui.window.smoothness import before_qt

    if not has_screen():
        raise CircWaveError(
            "There is no screen to open the viewer on. "
            "`circwave --help` lists the commands that need none."
        )
    gc.disable()  # from here on the window's Collector does it
    before_qt()
    from circwave_gui.support.crash import watch_for_crashes
    from circwave_gui.window.application import launch, make_application

    application = make_application()
    watch_for_crashes(application)
    window = launch(arguments.paths, device=arguments.device, model=arguments.model)
    status = application.exec()
    window.close()
    return status
