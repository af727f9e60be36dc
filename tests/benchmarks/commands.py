"""Whole commands, start-up included: `python -m tests.benchmarks.commands`. Linux and macOS.

A child's peak memory is never shown below this script's own, which it inherits.
"""

import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from circwave.phantom import sample_volume
from tests.benchmarks.engine import sample_files
from tests.benchmarks.returning import make_clinic
from tests.engine.readers import exports

DATA = Path(os.environ.get("CIRCWAVE_TEST_DATA", "../shared/data"))
SCALE = ["--axial-um", "3.87", "--lateral-um", "11.7"]


def run(title, *words):
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, *map(str, words)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    assert process.returncode == 0, title
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    # A child starts with this process's own peak.
    known = usage.ru_maxrss > resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    memory = f"{megabytes:6.0f} MB" if known else f"at most {megabytes:.0f} MB"
    print(f"  {title:<44}{time.perf_counter() - start:7.2f} s {memory}", flush=True)


def circwave(title, *words):
    run(title, "-m", "circwave_gui", *words)


def with_real_scans(folder):
    for patients in (1, 5):
        clinic, title = (
            make_clinic(DATA / "heyex", folder / f"clinic{patients}", patients),
            f"{4 * patients} volumes",
        )
        circwave(f"history, {title}", "history", clinic)
        circwave(f"study new, {title}", "study", "new", title, clinic)
    circwave(
        "report --visit, 4 volumes", "report", folder / "clinic1", "--visit", "-o", folder / "v.pdf"
    )
    circwave("study new, 1,278 pictures", "study", "new", "heap", DATA / "kermany", "--separate")
    circwave("evaluate, 97 pictures", "evaluate", DATA / "octid")


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        os.environ["CIRCWAVE_DATA_DIR"] = str(folder / "records")
        pixels = sample_volume().pixels
        volumes = {count: folder / f"{count}.tif" for count in (1, 49, 512)}
        for count, file in volumes.items():
            exports.tiff(file, np.resize(pixels, (count, *pixels.shape[1:])))
        heap = folder / "heap"
        heap.mkdir()
        for number, file in enumerate(sample_files(folder, 2000)):
            shutil.copy(file, heap / f"{number}-{file.name}")

        print("Commands: time and peak memory")
        run("Python importing torch, for scale", "-c", "import torch")
        circwave("--help", "--help")
        for count, file in volumes.items():
            circwave(f"info, {count} B-scans", "info", file)
            circwave(f"classify, {count} B-scans", "classify", file)
            for flag in ("--heatmaps", "--masks"):
                maps = folder / f"{flag[2:]}{count}"
                circwave(f"classify {flag}, {count} B-scans", "classify", file, flag, maps)
            circwave(
                f"measure, {count} B-scans",
                "measure",
                file,
                *SCALE,
                "--between-um",
                6000 / max(count, 2),
            )
            circwave(f"report, {count} B-scans", "report", file, "-o", folder / f"{count}.pdf")
        circwave("classify, 1 picture", "classify", next(heap.iterdir()))
        circwave("info, 2,000 pictures", "info", heap)
        circwave("classify, 2,000 pictures", "classify", heap)
        for count in (10, 50):
            circwave(f"classify, {count} volumes of 49", "classify", *[volumes[49]] * count)
        if DATA.is_dir():
            with_real_scans(folder)


if __name__ == "__main__":
    main()
