"""A virtual environment with CircWave in it. Runs on a bare Python: standard library only."""

import os
import shlex
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
OLDEST_PYTHON = (3, 11)
TESTED_TORCH = "torch==2.13.0"


def torch_request() -> list:
    """What follows `pip install`. CIRCWAVE_TORCH chooses another release or build."""
    return shlex.split(os.environ.get("CIRCWAVE_TORCH") or TESTED_TORCH)


def run(*command: object, **options) -> None:
    """Ends this script if the command fails, which has then said why."""
    words = [str(word) for word in command]
    status = subprocess.run(words, **options).returncode
    if status:
        sys.exit(f"Stopped, because this ended with status {status}: {shlex.join(words)}")


class Environment:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")

    def create(self) -> None:
        """Start from nothing."""
        if sys.version_info < OLDEST_PYTHON:
            sys.exit(
                f"CircWave needs Python 3.11 or newer, and this is {sys.version.split()[0]}. "
                "Install one and name it, as in: PYTHON=python3.12 sh packaging/start.sh"
            )
        venv.create(self.folder, clear=True, symlinks=os.name != "nt", with_pip=True)

    def install(self, *requirements: object) -> None:
        """Torch goes in first, or pip would take the newest and largest build for the rest."""
        for words in (torch_request(), requirements):
            run(self.python, "-m", "pip", "install", *words, cwd=ROOT)
