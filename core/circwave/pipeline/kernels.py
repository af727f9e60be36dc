"""Compile Numba's kernels into their cache. An installation runs this, so that no scan waits.

It runs where the package is built, and there only `pyproject.toml`'s build requirements import.
"""

import numpy as np

from circwave import map_kernels
from circwave.measurement.tracing import trace
from circwave.phantom import make_bscan
from circwave.preprocessing.pipeline import preprocess
from circwave.preprocessing.window import grain_of


def compile_kernels() -> None:
    pixels = make_bscan("drusen").scan.pixels[0]
    if window := preprocess(pixels):
        grain_of(window.cropped)
    trace(pixels, None, None)

    coarse, fine = (np.zeros((size,) * 4, np.float32) for size in (1, 2))
    rows, row = fine[0, 0], fine[0, 0, 0]
    map_kernels.gelu(row)
    map_kernels.layer_norm(rows, row, row, 1.0, rows)
    map_kernels.join(np.zeros((1, 2, 2, 1), np.float32), coarse)
    map_kernels.channels_last(fine, fine)
    map_kernels.pixel_chances(np.zeros((1, 1, 1, 8), np.float32))


if __name__ == "__main__":
    compile_kernels()
