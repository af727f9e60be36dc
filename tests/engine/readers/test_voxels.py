"""NIfTI, NRRD, MetaImage and NumPy volumes, and labels that lie over them."""

import gzip
import zlib
from itertools import permutations

import nibabel
import nrrd
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from circwave.nifti import labels_as_nifti
from circwave.readers import find_series, read_scan
from circwave.readers.voxels import NO_SPACING, TURNED
from tests.engine.readers import dicom_exports as dicom
from tests.engine.readers import exports, eyes
from tests.engine.readers.checks import refusal, spacing_of, traced

MILLIMETRES = np.array([0.5, 0.00774, 0.0234])  # between B-scans, rows and columns
TURN = np.array([[0.8, 0, -0.6], [0, -1, 0], [0.6, 0, 0.8]])  # a column for each axis, in LPS
ORIGIN = np.array([1.0, -2.0, 3.0])


def affine(sizes):
    return np.diag([-1, -1, 1, 1]) @ nibabel.affines.from_matvec(TURN * sizes, ORIGIN)


def as_nifti(path, voxels, sizes, unit="mm", kind=nibabel.Nifti1Image):
    image = kind(voxels, affine(sizes))
    image.header.set_xyzt_units(unit)
    image.header["descrip"] = "Müller".encode()
    image.to_filename(path)
    return path


def as_nrrd(path, voxels, sizes):
    fields = {"space": "LPS", "space directions": (TURN * sizes).T, "space origin": ORIGIN}
    nrrd.write(str(path), voxels, fields)
    return path


def as_metaimage(path, voxels, sizes, data_file=None):
    def words(numbers):
        return " ".join(map(str, np.ravel(numbers)))

    packed, data = path.suffix == ".mha", voxels.tobytes("F")
    text = (
        f"ObjectType = Image\r\nNDims = 3\r\nBinaryData = True\r\nCompressedData = {packed}\r\n"
        f"TransformMatrix = {words(TURN.T)}\r\nOffset = {words(ORIGIN)}\r\n"
        f"ElementSpacing = {words(sizes)}\r\nDimSize = {words(voxels.shape)}\r\n"
        f"ElementType = {'MET_UCHAR' if voxels.itemsize == 1 else 'MET_USHORT'}\r\n"
        f"ElementDataFile = {data_file or ('LOCAL' if packed else 'oct.raw')}\r\n"
    )
    path.write_bytes(text.encode() + (zlib.compress(data, 1) if packed else b""))
    if not packed:
        path.with_name("oct.raw").write_bytes(data)
    return path


WRITERS = {
    "a.nii": as_nifti,
    "a.nii.gz": as_nifti,
    "two.nii": lambda *given: as_nifti(*given, kind=nibabel.Nifti2Image),
    "a.nrrd": as_nrrd,
    "a.nhdr": as_nrrd,
    "a.mha": as_metaimage,
    "a.mhd": as_metaimage,
}


def written_labels(scan):
    """The scan's own pixels stand in for labels, so that every voxel's place is checked."""
    return nibabel.Nifti1Image.from_bytes(gzip.decompress(labels_as_nifti(scan, scan.pixels)))


@pytest.mark.parametrize("name", WRITERS)
@pytest.mark.parametrize(("order", "flip"), [((2, 1, 0), 1), ((1, 0, 2), -1)])
def test_a_volume_is_read_upright_and_its_labels_lie_over_it(tmp_path, name, order, flip):
    voxels, sizes = eyes.volume()[:, ::flip].transpose(order), MILLIMETRES[list(order)]
    WRITERS[name](tmp_path / name, voxels.astype(np.uint16) * 257, sizes)
    (series,) = find_series(tmp_path)
    scan = series.load()
    assert_array_equal(scan.pixels, eyes.volume())
    assert spacing_of(scan) == pytest.approx((7.74, 23.4, 500))
    assert (series.shape, scan.eye, scan.positions) == (scan.pixels.shape, None, None)
    assert scan.notes == ((TURNED,) if flip < 0 else ())
    labels = written_labels(scan)
    assert_array_equal(labels.dataobj, voxels)
    assert_allclose(labels.affine, affine(sizes), atol=1e-6)
    assert labels.header["descrip"] == b""


@pytest.mark.parametrize("order", list(permutations(range(3))), ids=str)
@pytest.mark.parametrize("layout", "CF")
def test_the_depth_of_an_array_is_told_from_its_layers(tmp_path, order, layout):
    np.save(tmp_path / "a.npy", np.asarray(eyes.volume().transpose(order) / 255, order=layout))
    scan = read_scan(tmp_path)
    assert_array_equal(scan.pixels, eyes.volume())
    assert spacing_of(scan) == (None, None, None)


@pytest.mark.parametrize(
    "stored",
    [
        lambda one: one,
        lambda one: one.T,
        lambda one: one[None, :, :, None],
        lambda one: np.dstack([one] * 3),
        lambda one: ~one,
    ],
)
def test_one_bscan_as_an_array(tmp_path, stored):
    np.save(tmp_path / "a.npy", stored(eyes.bscan()))
    assert_array_equal(read_scan(tmp_path).pixels, [eyes.bscan()])


@pytest.mark.parametrize(
    ("sizes", "unit", "expected"),
    [
        ((1, 1, 1), "mm", (None, None, None)),
        ((1, 1, 1), "micron", (None, None, None)),
        ((0.01, 0.01, 0.01), "mm", (None, None, None)),
        ((23.4, 7.74, 500), "mm", (None, None, None)),
        ((0.00774, 0.0234, 0.5), "mm", (None, None, None)),  # against the wrong axes
        ((0.1, 0.00774, 0.0234), "mm", (7.74, None, None)),
        ((0.0234, 0.00774, 1), "unknown", (7.74, 23.4, None)),
        ((23.4, 7.74, 500), "micron", (7.74, 23.4, 500)),
    ],
)
def test_spacing_is_taken_only_where_it_is_credible(tmp_path, sizes, unit, expected):
    scan = read_scan(as_nifti(tmp_path / "a.nii", eyes.volume().T, np.array(sizes), unit))
    assert spacing_of(scan) == pytest.approx(expected)
    assert (NO_SPACING in scan.notes) == (
        expected[0] is None and (sizes, unit) != ((1, 1, 1), "mm")
    )


def test_labels_and_other_arrays_are_no_scans(tmp_path):
    as_metaimage(tmp_path / "oct.mhd", eyes.volume().T, MILLIMETRES[::-1])
    as_metaimage(tmp_path / "reference.mha", eyes.volume().T // 100, MILLIMETRES[::-1])
    np.save(tmp_path / "scores.npy", np.arange(100.0))
    np.save(tmp_path / "objects.npy", np.full((9, 9), None))
    assert [series.source.name for series in find_series(tmp_path)] == ["oct.mhd"]
    assert "holds labels" in refusal(tmp_path / "reference.mha")


def test_several_volumes_in_one_file_are_refused(tmp_path):
    voxels = np.stack([eyes.volume().T] * 2, axis=-1)
    assert "several volumes" in refusal(as_nifti(tmp_path / "a.nii", voxels, MILLIMETRES))


@pytest.mark.parametrize("name", ["a.nii", "a.nii.gz", "a.nrrd", "a.mha"])
def test_a_volume_cut_short_is_refused(tmp_path, name):
    path = WRITERS[name](tmp_path / name, eyes.volume().T, MILLIMETRES[::-1])
    path.write_bytes(path.read_bytes()[:-5000])
    assert "cut short" in refusal(path)


@pytest.mark.parametrize("place", ["../oct.raw", "{}/oct.raw"])
def test_a_header_leads_nowhere_but_its_own_folder(tmp_path, place):
    (tmp_path / "in").mkdir()
    path = tmp_path / "in" / "a.mhd"
    as_metaimage(path, eyes.volume().T, MILLIMETRES[::-1], place.format(tmp_path))
    (tmp_path / "in" / "oct.raw").rename(tmp_path / "oct.raw")
    assert "missing from its folder" in refusal(path)


@pytest.mark.parametrize(("sizes", "cause"), [("4000 4000 4000", "limit"), ("8 8 8", "blank")])
def test_no_more_is_unpacked_than_the_header_and_the_limits_allow(tmp_path, sizes, cause):
    text = f"NRRD0004\ntype: uchar\ndimension: 3\nsizes: {sizes}\nencoding: gzip\n\n"
    (tmp_path / "a.nrrd").write_bytes(text.encode() + gzip.compress(bytes(2**26), 1))
    refusal(tmp_path / "a.nrrd")  # imports are not the file's memory
    message, peak = traced(lambda: refusal(tmp_path / "a.nrrd"))
    assert cause in message
    assert peak < 2**23


def test_labels_follow_the_order_of_a_dicom_files_frames(tmp_path):
    stored = exports.noise(4)
    data = dicom.tomography(stored, numbers=[3, 1, 4, 2])
    for place, groups in enumerate(data.PerFrameFunctionalGroupsSequence):
        groups.PlanePositionSequence = [dicom.item(ImagePositionPatient=[1, 2 + place / 4, 3])]
        groups.PlaneOrientationSequence = [dicom.item(ImageOrientationPatient=[1, 0, 0, 0, 0, -1])]
    labels = written_labels(read_scan(dicom.save(tmp_path / "a", data)))
    assert_array_equal(labels.dataobj, stored.T)
    expected = [[-0.0125, 0, 0, -1], [0, 0, -0.25, -2], [0, -0.0039, 0, 3]]
    assert_allclose(labels.affine[:3], expected, atol=1e-6)


def test_labels_of_other_scans_have_their_spacing_and_their_gaps(tmp_path):
    scan = read_scan(exports.pictures(tmp_path, exports.noise(), numbers=[1, 2, 4]))
    labels = written_labels(scan.with_entered(axial=4, lateral=12, between=250))
    assert_allclose(labels.header.get_zooms(), (0.012, 0.004, 0.25))
    assert_array_equal(labels.get_fdata().T, np.insert(exports.noise(), 2, 0, axis=0))
    with pytest.raises(ValueError, match="shape"):
        labels_as_nifti(scan, scan.pixels[:2])
