"""Round trips and damage for every format, on generated pixels."""

import tempfile
from datetime import timedelta
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from pydicom import uid

from circwave.errors import CircWaveError
from circwave.readers import find_series, read_scan
from tests.engine.readers import dicom_exports as dicom
from tests.engine.readers import exports
from tests.engine.readers.checks import traced

WRITERS = {
    "folder": exports.pictures,
    "tiff": exports.tiff,
    "heyex": exports.heyex,
    "vol": exports.vol,
    "e2e": lambda path, pixels: exports.e2e(path, exports.e2e_series(1, pixels)),
    "fda": exports.topcon,
    "dicom": lambda path, pixels: dicom.save(path, dicom.tomography(pixels)),
    "jpeg-ls": lambda path, pixels: dicom.save_compressed(
        path, dicom.tomography(pixels), uid.JPEGLSLossless
    ),
}
DAMAGED = {
    **{name: write for name, write in WRITERS.items() if name != "folder"},
    "fds": lambda path, pixels: exports.topcon(path, pixels.astype(np.uint16) * 200),
}
SMALL = exports.noise(3, 6, 8)
MEMORY_CAP = 2**24

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")  # the libraries' own, on damage


@pytest.fixture(scope="module", params=DAMAGED)
def sample(request, tmp_path_factory):
    path = DAMAGED[request.param](tmp_path_factory.mktemp("damage") / "scan", SMALL)
    return path, path.read_bytes(), read_scan(path).pixels


def outcomes(path):
    """The scans that load. The others must fail with a sentence that names a file."""
    for series in find_series(path):
        try:
            yield series.load()
        except CircWaveError as error:
            assert str(path.parent) in str(error)
            assert "\n" not in str(error)


@pytest.mark.parametrize("name", WRITERS)
@settings(max_examples=10)
@given(st.integers(1, 6), st.integers(2, 40), st.integers(2, 40), st.integers(0, 99))
def test_pixels_survive_a_round_trip(name, count, rows, columns, seed):
    pixels = exports.noise(count, rows, columns, seed)
    with tempfile.TemporaryDirectory() as folder:
        scan = read_scan(WRITERS[name](Path(folder) / "scan", pixels))
    assert_array_equal(scan.pixels, pixels, strict=True)


def test_a_file_cut_anywhere_is_refused_or_whole(sample):
    path, data, pixels = sample
    for length in range(0, len(data), len(data) // 97):
        path.write_bytes(data[:length])
        for scan in outcomes(path):
            assert_array_equal(scan.pixels, pixels, f"cut at {length}")


@settings(max_examples=40, deadline=timedelta(seconds=10))
@given(seed=st.integers(0, 2**32))
def test_damage_gives_a_scan_or_a_sentence_within_a_cap_on_memory(sample, seed):
    path, data, _ = sample
    random = np.random.default_rng(seed)
    damaged = bytearray(data)
    for place in random.choice(np.flatnonzero(np.frombuffer(data, np.uint8)), 2):
        word = [b"\0", b"\xff\xff\xff\x7f", b"\xff\x1f", random.bytes(1)][random.integers(4)]
        damaged[place : place + len(word)] = word
    path.write_bytes(damaged)
    scans, peak = traced(lambda: list(outcomes(path)))
    assert peak < MEMORY_CAP
    for scan in scans:
        assert (scan.pixels.dtype, scan.pixels.ndim) == (np.uint8, 3)
        assert scan.positions is None or np.isfinite(scan.positions).all()


@pytest.mark.parametrize("name", WRITERS)
def test_opening_holds_little_more_than_the_pixels(tmp_path, name):
    pixels = np.resize(np.arange(256, dtype=np.uint8), (100, 128, 256))
    series = next(find_series(WRITERS[name](tmp_path / "scan", pixels)))
    series.load()  # imports and tables are not the scan's memory
    assert traced(series.load)[1] < 1.5 * pixels.nbytes
