import os
import subprocess
import sys


def self_test(tmp_path, *words):
    screens = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    variables = {name: value for name, value in os.environ.items() if name not in screens}
    variables["CIRCWAVE_DATA_DIR"] = str(tmp_path / "data")
    command = [sys.executable, "-m", "circwave_gui", "--self-test", *words]
    done = subprocess.run(command, env=variables, capture_output=True, text=True, timeout=400)
    failed = [line.split()[0] for line in done.stdout.splitlines() if "FAILED" in line]
    return done.returncode, failed, done.stdout


def test_it_passes_with_no_screen_and_stores_nothing(tmp_path):
    status, failed, printed = self_test(tmp_path)
    assert (status, failed) == (0, []), printed
    assert printed.endswith("9 of 9 checks passed.\n")
    assert not any((tmp_path / "data").iterdir())


def test_a_damaged_model_or_file_fails_only_its_own_checks(tmp_path):
    model, scan = tmp_path / "damaged.safetensors", tmp_path / "damaged.dcm"
    model.write_bytes(b"junk")
    scan.write_bytes(b"junk")
    status, failed, printed = self_test(tmp_path, "--model", model, scan)
    assert (status, failed) == (1, ["Model", "Outlines", "Report", "Window", "damaged.dcm"]), (
        printed
    )
    assert "not a CircWave model" in printed
