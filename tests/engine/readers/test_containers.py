"""ZIP archives and videos."""

import shutil
import struct
import tempfile
from zipfile import ZIP_BZIP2, ZIP_DEFLATED, ZipFile

import numpy as np
import pytest
import tifffile
from numpy.testing import assert_array_equal
from pydicom import uid

from circwave.readers import find_series, read_scan
from tests.engine.readers import dicom_exports as dicom
from tests.engine.readers import exports, eyes
from tests.engine.readers.checks import refusal
from tests.engine.readers.exports import video


def zipped(path, files, method=ZIP_DEFLATED):
    with ZipFile(path, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def facts_of(scan):
    fundus = scan.fundus and scan.fundus.pixels.tobytes()
    return scan.fingerprint, scan.spacing, scan.patient, scan.notes, fundus


def test_an_archive_holds_what_its_folder_would_and_is_never_unpacked(tmp_path, monkeypatch):
    folder = tmp_path / "Müller"
    exports.heyex(folder / "heyex", exports.noise(seed=1))
    exports.pictures(folder / "pictures", eyes.volume())
    exports.vol(folder / "a.vol", exports.noise(seed=2))
    exports.e2e(folder / "a.e2e", exports.e2e_series(1, exports.noise(seed=3)))
    exports.topcon(folder / "a.fda", exports.noise(seed=4))
    video(folder / "a.avi", eyes.volume()[:3])
    np.save(folder / "a.npy", eyes.volume()[:4])
    tifffile.imwrite(folder / "a.tif", eyes.bscan() / 255)
    dicom.save(folder / "cd" / "OCT", dicom.tomography(exports.noise(seed=5)))
    dicom.save(folder / "cd" / "PHOTO", dicom.fundus())
    for number in (1, 2):
        data = dicom.tomography(exports.noise(1, seed=number), numbers=[number], PatientID="2")
        deflated = uid.DeflatedExplicitVRLittleEndian
        dicom.save_compressed(folder / "frames" / str(number), data, deflated)
    expected = [facts_of(series.load()) for series in find_series(folder)]
    archive = shutil.make_archive(tmp_path / "export", "zip", tmp_path, folder.name)
    shutil.rmtree(folder)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "nowhere"))
    scans = [series.load() for series in find_series(tmp_path)]
    assert [facts_of(scan) for scan in scans] == expected
    assert len(scans) == 10
    assert [str(path) for path in tmp_path.iterdir()] == [archive]
    assert "Müller/a.vol" in {scan.member for scan in scans}
    for scan in scans:
        assert read_scan(str(scan.source), scan.series).fingerprint == scan.fingerprint


def test_names_in_an_archive_lead_nowhere_outside_it(tmp_path):
    content = exports.vol(tmp_path / "a.vol", exports.noise()).read_bytes()
    names = ("../up.vol", f"{tmp_path}/whole.vol", "C:\\windows\\b.vol", "__MACOSX/._a.vol")
    (tmp_path / "in").mkdir()
    path = zipped(tmp_path / "in" / "a.zip", dict.fromkeys(names, content))
    assert [len(series.load()) for series in find_series(path)] == [3, 3, 3]
    assert sorted(file.name for file in tmp_path.rglob("*")) == ["a.vol", "a.zip", "in"]


def test_a_bad_file_in_an_archive_is_named_and_hides_no_other(tmp_path):
    content = exports.vol(tmp_path / "a.vol", exports.noise()).read_bytes()
    inner = zipped(tmp_path / "inner.zip", {"a.vol": content}).read_bytes()
    files = {"a.vol": content[:-9], "b.vol": content, "c.zip": inner}
    bad, good, nested = find_series(zipped(tmp_path / "a.zip", files))
    assert bad.error.startswith(f"{tmp_path / 'a.zip' / 'a.vol'}: the file is cut short")
    assert len(good.load()) == 3
    assert "inside an archive" in nested.error


@pytest.mark.parametrize(
    ("offset", "value", "cause"), [(24, 2**31, "beyond the limit"), (8, 1, "password")]
)
def test_a_bomb_and_a_lock_are_refused_from_the_directory(tmp_path, offset, value, cause):
    data = bytearray(zipped(tmp_path / "a.zip", {"a.vol": bytes(1000)}).read_bytes())
    struct.pack_into("<I", data, data.index(b"PK\1\2") + offset, value)
    (tmp_path / "a.zip").write_bytes(data)
    assert cause in refusal(tmp_path / "a.zip")


def test_archives_without_scans_and_documents_are_passed_over(tmp_path):
    picture = (exports.pictures(tmp_path, [eyes.bscan()]) / "1.png").read_bytes()
    zipped(tmp_path / "letter.docx", {"word/media/image1.png": picture})
    zipped(tmp_path / "notes.zip", {"notes.txt": b"none"})
    assert [series.source.name for series in find_series(tmp_path)] == ["1.png"]
    assert "holds no OCT B-scans" in refusal(tmp_path / "notes.zip")
    assert "Unpack it" in refusal(zipped(tmp_path / "b.zip", {"1.png": picture}, ZIP_BZIP2))


@pytest.mark.parametrize(
    ("name", "codec", "tolerance"),
    [("a.avi", "FFV1", 0.01), ("a.avi", "MJPG", 6), ("a.mp4", "mp4v", 7)],
)
def test_the_frames_of_a_video_are_a_volume(tmp_path, name, codec, tolerance):
    path = video(tmp_path / name, eyes.volume(), codec).rename(tmp_path / "глаз %d")
    scan = read_scan(path)
    assert eyes.error(scan.pixels, eyes.volume()) < tolerance
    assert (scan.eye, scan.spacing.axial, scan.notes) == (None, None, ())


def test_a_video_of_the_screen_is_cut_and_turned(tmp_path):
    frames = [np.hstack([eyes.fundus(), ~bscan]) for bscan in eyes.volume()]
    assert_array_equal(read_scan(video(tmp_path / "a.avi", frames, "FFV1")).pixels, eyes.volume())


@pytest.mark.parametrize(("name", "codec"), [("a.avi", "MJPG"), ("a.mp4", "mp4v")])
def test_a_video_cut_short_is_no_shorter_volume(tmp_path, name, codec):
    path = video(tmp_path / name, eyes.volume(), codec)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    assert "cut short" in refusal(path)


def test_a_video_in_a_damaged_archive_does_not_end_the_program(tmp_path):
    content = video(tmp_path / "a.avi", eyes.volume()[:3]).read_bytes()
    data = bytearray(zipped(tmp_path / "a.zip", {"a.avi": content}).read_bytes())
    data[data.index(b"PK\1\2") + 16] ^= 1  # its checksum
    (tmp_path / "a.zip").write_bytes(data)
    assert "damaged" in refusal(tmp_path / "a.zip")
