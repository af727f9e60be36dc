import subprocess
import sys

import pytest

from circwave_gui.cli import COMMANDS, expand_wildcards, main


def test_a_mistyped_command_does_not_open_the_viewer(capsys):
    with pytest.raises(SystemExit) as ended:
        main(["clasify", "scan.png"])
    assert ended.value.code == 2
    assert "Did you mean 'classify'?" in capsys.readouterr().err


def test_wildcards_are_expanded_as_a_shell_would(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("a[1] 2.png", "a[1] 1.png", "a1 3.png"):
        (tmp_path / name).touch()
    words = ["info", "a[1] *.png", "*.dcm", "--json"]
    assert expand_wildcards(words) == ["info", "a[1] 1.png", "a[1] 2.png", "*.dcm", "--json"]


@pytest.mark.parametrize("command", [[], *([name] for name in COMMANDS)], ids=str)
def test_help_loads_nothing_heavy(command):
    words = [sys.executable, "-X", "importtime", "-m", "circwave_gui", *command, "--help"]
    done = subprocess.run(words, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "argparse" in loaded
    assert not loaded & {"torch", "sklearn", "numba", "scipy", "pydicom", "matplotlib", "PySide6"}
