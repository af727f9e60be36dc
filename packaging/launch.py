"""Sets up .venv if need be, then opens the viewer or runs the tests.

usage: launch.py start [circwave's arguments]
       launch.py test [pytest's arguments]
       launch.py check    only says why, if this computer cannot run CircWave
"""

import hashlib
import subprocess
import sys

from environment import ROOT, Environment
from support import chosen_torch


def set_up(environment: Environment, requirement: str) -> bool:
    """Installs, unless just this was installed before. Returns whether it did."""
    sources = [file.read_bytes() for file in sorted((ROOT / "core").rglob("*.py"))]
    kernels = [source for source in sources if b"njit" in source]  # installing compiles them
    asked = [requirement, chosen_torch(), ROOT, (ROOT / "pyproject.toml").read_bytes(), kernels]
    mark = environment.folder / f"installed-{hashlib.sha256(repr(asked).encode()).hexdigest()[:16]}"
    if not environment.exists():
        environment.create()
    if mark.exists():
        return False
    environment.install("--editable", requirement)
    mark.touch()
    return True


def start(environment: Environment, arguments: list) -> int:
    # -P: the current folder may well hold one named circwave, which would hide the package.
    circwave = [str(environment.python), "-P", "-m", "circwave_gui"]
    if set_up(environment, "."):
        print("Checking the installation.", flush=True)
        subprocess.run([*circwave, "--self-test"])
    return subprocess.run([*circwave, *arguments]).returncode


def test(environment: Environment, arguments: list) -> int:
    set_up(environment, ".[dev]")
    pytest = [str(environment.python), "-m", "pytest"]
    return subprocess.run([*pytest, *arguments], cwd=ROOT).returncode


def check(environment: Environment, _: list) -> int:
    environment.check()
    return 0


if __name__ == "__main__":
    action = {"start": start, "test": test, "check": check}.get("".join(sys.argv[1:2]))
    if action is None:
        sys.exit(__doc__)
    try:
        sys.exit(action(Environment(ROOT / ".venv"), sys.argv[2:]))
    except KeyboardInterrupt:
        sys.exit(130)
