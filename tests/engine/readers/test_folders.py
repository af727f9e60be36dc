import os
import shutil

import pytest
from numpy.testing import assert_array_equal

from circwave.errors import CircWaveError
from circwave.readers import find_series, read_scan
from tests.engine.readers import dicom_exports, exports
from tests.engine.readers.checks import refusal


def shapes(path, **options):
    return [series.shape for series in find_series(path, **options)]


@pytest.mark.parametrize("name", ["Scan (%s).PNG", "%s.tif", "患者7_2020_%s_v2.bmp"])
def test_numbers_count_as_numbers(tmp_path, name):
    pixels = exports.noise(101, 4, 4)
    exports.pictures(tmp_path, pixels, name % "{}")
    for litter in ("Thumbs.db", "._" + name % 1, ".DS_Store", "notes.txt", "labels.xml"):
        (tmp_path / litter).write_bytes(b"\0\5\26\7")
    scan = read_scan(tmp_path)
    assert_array_equal(scan.pixels, pixels)
    assert (scan.source, scan.missing, scan.notes) == (tmp_path, (), ())


def test_a_few_missing_numbers_are_reported(tmp_path):
    exports.pictures(tmp_path, exports.noise(8), numbers=[1, 2, 3, 5, 6, 7, 9, 10])
    scan = read_scan(tmp_path)
    assert (len(scan), scan.missing) == (8, (3, 7))
    assert scan.notes == ("2 B-scans are missing out of 10 (numbered 4, 8).",)


@pytest.mark.parametrize(
    "names",
    [
        ["OD_1", "OD_2", "OS_1", "OS_2"],
        ["OD_1", "OD_2", "OS_3", "OS_4"],
        ["DME-11-1", "DME-11-2", "DME-12-3", "DME-12-4"],
        ["NORMAL1", "NORMAL9", "NORMAL24", "NORMAL40"],
        ["1", "01", "2", "3"],
        ["a", "b", "c", "d"],
    ],
)
def test_a_heap_is_separate_scans_unless_overruled(tmp_path, names):
    exports.pictures(tmp_path, exports.noise(4), numbers=names)
    assert shapes(tmp_path) == [(1, 24, 32)] * 4
    assert shapes(tmp_path, grouping="volume") == [(4, 24, 32)]


def test_a_volume_can_be_taken_as_separate_scans(tmp_path):
    exports.pictures(tmp_path, exports.noise(3))
    assert shapes(tmp_path, grouping="separate") == [(1, 24, 32)] * 3


def test_more_pictures_than_a_volume_can_have_are_separate_scans(tmp_path, monkeypatch):
    monkeypatch.setattr("circwave.readers.numbering.MAX_BSCANS", 2)
    assert len(shapes(exports.pictures(tmp_path, exports.noise(3)))) == 3


def test_pictures_of_two_sizes_are_never_one_volume(tmp_path):
    exports.pictures(tmp_path, [*exports.noise(2), *exports.noise(1, 30, 30)])
    assert len(shapes(tmp_path)) == 3
    assert "1.png and 3.png differ in size" in refusal(tmp_path, grouping="volume")


@pytest.mark.parametrize("kept", [0, 5, 200])
def test_a_damaged_bscan_fails_its_volume_by_name(tmp_path, kept):
    exports.pictures(tmp_path, exports.noise(4))
    (tmp_path / "3.png").write_bytes((tmp_path / "3.png").read_bytes()[:kept])
    assert len(shapes(tmp_path)) == 1
    assert refusal(tmp_path).startswith(str(tmp_path / "3.png"))


def test_every_scan_below_a_folder_is_listed_and_found_again(tmp_path):
    exports.pictures(tmp_path / "a" / "deep", exports.noise(2, seed=1))
    exports.heyex(tmp_path / "b", exports.noise(3, seed=2))
    exports.vol(tmp_path / "c.vol", exports.noise(4, seed=3))
    dicom_exports.save(tmp_path / "IM1", dicom_exports.tomography(exports.noise(5)))
    (tmp_path / "broken.e2e").write_bytes(b"CMDb")
    broken, *good = find_series(tmp_path)
    assert "broken.e2e" in broken.error
    assert sorted(series.shape[0] for series in good) == [2, 3, 4, 5]
    for scan in (series.load() for series in good):
        assert read_scan(scan.source, scan.series).fingerprint == scan.fingerprint


def test_reading_leaves_a_read_only_folder_as_it_was(tmp_path):
    exports.heyex(tmp_path, exports.noise())

    def state():
        return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in tmp_path.iterdir()}

    before = state()
    for path in (*before, tmp_path):
        path.chmod(0o555)
    assert len(read_scan(tmp_path)) == 3
    assert state() == before
    tmp_path.chmod(0o755)


@pytest.mark.skipif(os.name == "nt", reason="needs named pipes and links")
def test_pipes_and_circular_links_do_not_hang(tmp_path):
    exports.pictures(tmp_path, exports.noise())
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "again").symlink_to(tmp_path)
    (tmp_path / "loop").symlink_to(tmp_path / "loop")
    assert shapes(tmp_path) == [(3, 24, 32)]


def test_paths_without_scans_say_so(tmp_path):
    assert refusal(tmp_path) == f"{tmp_path}: it holds no OCT B-scans."
    assert "no such file" in refusal(tmp_path / "absent.png")
    (tmp_path / "empty.dcm").touch()
    assert "the file is empty" in refusal(tmp_path / "empty.dcm")
    assert "no series 1; it holds only series 0" in refusal(tmp_path, 1)


@pytest.mark.parametrize("start", [b"\xff\xff\xa7\xa5", b"PK\3\4", b"\0\0\0\0"])
def test_each_vendors_oct_file_is_refused_with_an_export_that_works(tmp_path, start):
    (tmp_path / "scan.OCT").write_bytes(start + bytes(500))
    assert "cannot read" in refusal(tmp_path)
    assert "Export the scan as uncompressed DICOM" in refusal(tmp_path / "scan.OCT")


def test_a_fingerprint_follows_the_scan_and_tells_eyes_apart(tmp_path):
    pixels = exports.noise()
    right = read_scan(exports.vol(tmp_path / "a.vol", pixels))
    moved = read_scan(shutil.move(tmp_path / "a.vol", tmp_path / "renamed"))
    left = read_scan(exports.vol(tmp_path / "b.vol", pixels, eye="OS"))
    other = read_scan(exports.vol(tmp_path / "c.vol", pixels[::-1]))
    assert right.fingerprint == moved.fingerprint
    assert len({right.fingerprint, left.fingerprint, other.fingerprint}) == 3


@pytest.mark.parametrize(
    "export",
    [
        lambda folder, pixels, eye: exports.vol(folder / "export.vol", pixels, eye=eye),
        lambda folder, pixels, eye: exports.heyex(folder, pixels, eye=eye),
        lambda folder, pixels, eye: dicom_exports.save(
            folder / "IM1", dicom_exports.tomography(pixels, eye=eye, SOPInstanceUID="1.2")
        ),
    ],
    ids=["vol", "heyex", "dicom"],
)
def test_the_next_export_under_the_same_name_never_fills_the_last_ones_header(tmp_path, export):
    path = export(tmp_path, exports.noise(seed=1), "R")
    os.utime(path, (1e9, 1e9))
    (listed,) = find_series(tmp_path)
    path.chmod(0o600)  # as a virus scanner or a backup does: no change of content
    assert listed.load().eye == "OD"
    export(tmp_path, exports.noise(seed=2), "L")
    with pytest.raises(CircWaveError, match=f"{path.name} has changed since it was listed"):
        listed.load()
    assert read_scan(tmp_path).eye == "OS"


def test_an_empty_path_is_not_the_current_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(exports.pictures(tmp_path, exports.noise()))
    (series,) = find_series("")
    assert series.error == "An empty path names no file or folder."
