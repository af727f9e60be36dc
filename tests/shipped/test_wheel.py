import os
import subprocess
import sys
import sysconfig
import venv
import zipfile
from functools import partial

from tests.shipped.conftest import ROOT


def test_the_wheel_holds_every_file_and_works_outside_the_checkout(tmp_path):
    pip = [sys.executable, "-m", "pip"]
    subprocess.run([*pip, "wheel", "-q", "--no-deps", "-w", tmp_path, ROOT], check=True)
    (wheel,) = tmp_path.glob("*.whl")
    packed = set(zipfile.ZipFile(wheel).namelist())
    for name, folder in {
        "circwave": ROOT / "core" / "circwave",
        "circwave_gui": ROOT / "circwave_gui",
        "circwave_resources": ROOT / "resources",
    }.items():
        files = [f for f in folder.rglob("*") if f.is_file() and "__pycache__" not in f.parts]
        assert {f"{name}/{file.relative_to(folder)}" for file in files} <= packed

    # The dependencies are borrowed from here; the application's build installs them afresh.
    new = tmp_path / "new"
    venv.create(new, symlinks=True)
    install = ["--python", new / "bin" / "python", "install", "-q", "--no-deps", wheel]
    subprocess.run([*pip, *install], check=True)
    (packages,) = new.glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("platlib"))
    variables = os.environ | {"CIRCWAVE_DATA_DIR": str(tmp_path / "data")}
    command = [new / "bin" / "circwave", "--self-test"]
    run = partial(subprocess.check_output, cwd=tmp_path, text=True, timeout=400)
    printed = run(command, env=variables | {"NUMBA_DEBUG_CACHE": "1"})
    assert f"data loaded from '{packages}" in printed, "it ran the checkout's code"
    assert "data saved" not in printed, "the wheel lacked a compiled kernel"
