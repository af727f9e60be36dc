import os
import subprocess
import sys

# The application ships only the kernels that the self-test compiles.
THEN_NAME_UNUSED_KERNELS = """
import sys
from circwave_gui.cli import main
status = main(sys.argv[1:])
from numba.core.dispatcher import Dispatcher
from circwave.pipeline.kernels import compile_kernels
unused, compile = [], Dispatcher.compile
Dispatcher.compile = lambda kernel, types: unused.append(kernel) or compile(kernel, types)
compile_kernels()
print("Unused:", unused)
sys.exit(status)
"""


def self_test(tmp_path, *words):
    screens = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    variables = {name: value for name, value in os.environ.items() if name not in screens}
    variables["CIRCWAVE_DATA_DIR"] = str(tmp_path / "data")
    command = [sys.executable, "-c", THEN_NAME_UNUSED_KERNELS, "--self-test", *words]
    done = subprocess.run(command, env=variables, capture_output=True, text=True, timeout=400)
    failed = [line.split()[0] for line in done.stdout.splitlines() if "FAILED" in line]
    return done.returncode, failed, done.stdout


def test_it_passes_with_no_screen_calls_every_kernel_and_stores_nothing(tmp_path):
    status, failed, printed = self_test(tmp_path)
    assert (status, failed) == (0, []), printed
    assert printed.endswith("15 of 15 checks passed.\nUnused: []\n"), printed
    assert not any((tmp_path / "data").iterdir())


def test_a_damaged_model_or_file_fails_only_its_own_checks(tmp_path):
    model, scan = tmp_path / "damaged.safetensors", tmp_path / "damaged.dcm"
    model.write_bytes(b"junk")
    scan.write_bytes(b"junk")
    status, failed, printed = self_test(tmp_path, "--model", model, scan)
    need_the_model = ["Model", "Outlines", "Masks", "Follow-up", "Study", "Scan", "Visit"]
    assert (status, failed) == (1, [*need_the_model, "Window", "Read", "damaged.dcm"]), printed
    assert "not a CircWave model" in printed
