"""Time and memory of each reader: `python -m tests.benchmarks.readers [--large]`.

Times are shown against Pillow decoding the same B-scans from PNG files one by one, in the same run.
"""

import os
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image
from pydicom import uid

from circwave.phantom import sample_volume
from circwave.readers import find_series, read_scan
from tests.engine.readers import dicom_exports as dicom
from tests.engine.readers import exports
from tests.engine.readers.checks import traced


def write_dicom(path, pixels, syntax=uid.ExplicitVRLittleEndian):
    return dicom.save_compressed(path, dicom.tomography(pixels), syntax)


WRITERS = {
    "PNG folder": exports.pictures,
    "JPEG folder": partial(exports.pictures, name="{}.jpg"),
    "TIFF": exports.tiff,
    "HEYEX XML": exports.heyex,
    "DICOM": write_dicom,
    "DICOM, 16 bits": lambda path, pixels: write_dicom(path, pixels.astype(np.uint16) << 8),
    "DICOM, JPEG-LS": partial(write_dicom, syntax=uid.JPEGLSLossless),
    "VOL": exports.vol,
    "E2E": lambda path, pixels: exports.e2e(path, exports.e2e_series(1, pixels)),
    "FDS": lambda path, pixels: exports.topcon(path, pixels.astype(np.uint16) << 8),
    "FDA": exports.topcon,
}


def seconds(work, repeats=2):
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def plain_decode(folder):
    for file in folder.iterdir():
        with Image.open(file) as image:
            np.asarray(image)


def volumes(count):
    pixels = sample_volume().pixels
    pixels = np.resize(pixels, (count, *pixels.shape[1:]))
    print(f"\n{count} B-scans{'':<8}{'ms':>7}{'× Pillow':>10}{'memory ÷ pixels':>17}")
    baseline = None
    for name, write in WRITERS.items():
        with tempfile.TemporaryDirectory() as folder:
            path = write(Path(folder) / "scan", pixels)
            baseline = baseline or seconds(partial(plain_decode, path))
            took = seconds(partial(read_scan, path))
            memory = traced(partial(read_scan, path))[1] / pixels.nbytes
        print(f"{name:<18}{took * 1000:>7.0f}{took / baseline:>10.2f}{memory:>17.2f}")


def heap(count):
    with tempfile.TemporaryDirectory() as name:
        folder = exports.pictures(Path(name), sample_volume().pixels[:1], "first.jpg")
        for number in range(count - 1):
            os.link(folder / "first.jpg", folder / f"{number}.jpg")
        listing = seconds(lambda: list(find_series(folder)))
        found = list(find_series(folder))[:500]
        loading = seconds(lambda: [len(series.load()) for series in found]) / len(found)
    print(f"\n{count} JPEG files: listed in {listing:.2f} s, {loading * 1000:.2f} ms to load each")


def main(large=False):
    for count in (49, 512) if large else (49,):
        volumes(count)
    heap(10_000)


if __name__ == "__main__":
    main("--large" in sys.argv)
