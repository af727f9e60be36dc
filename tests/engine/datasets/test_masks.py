import cv2
import numpy as np
import pytest

from circwave.datasets import read_labelled
from circwave.datasets.masks import read_mask, with_masks
from circwave.errors import CircWaveError


def save(path, level, shape=(40, 60)):
    path.parent.mkdir(parents=True, exist_ok=True)
    cv2.imwrite(str(path), np.full(shape, level, np.uint8))


@pytest.fixture
def masks_of(tmp_path):
    for name in ("DME/7/1.png", "DME/8/1.png", "NORMAL/9/2.png"):
        save(tmp_path / "scans" / name, 90)

    def read():
        data = with_masks(read_labelled([tmp_path / "scans"]), [tmp_path / "masks"])
        return [read_mask(example) for example in data.examples]

    return read


def test_namesakes_get_the_mask_in_their_own_folder(masks_of, tmp_path):
    save(tmp_path / "masks/DME/7/1.png", 1)
    save(tmp_path / "masks/DME/8/1.png", 2)
    first, second, healthy = masks_of()
    assert (first.max(), second.max(), healthy) == (1, 2, None)


def test_a_picture_never_borrows_another_patients_mask(masks_of, tmp_path):
    save(tmp_path / "masks/DME/7/1.png", 1)
    first, second, _ = masks_of()
    assert (first.max(), second) == (1, None)


def test_outlines_come_before_a_mask(masks_of, tmp_path):
    save(tmp_path / "masks/DME/7/1.png", 1)
    (tmp_path / "scans/DME/7/1.txt").write_text("3 0 0 .5 0 .5 .5 0 .5\n7 0 0 1 0 1 1")
    assert set(np.unique(masks_of()[0])) == {0, 3}


@pytest.mark.parametrize(
    ("name", "level", "shape", "message"),
    [
        ("DME/7/1.png", 128, (40, 60), "only the values"),
        ("DME/7/1.png", 1, (40, 61), "the size"),
        ("1.png", 1, (40, 60), "could belong to"),
        ("stray.png", 1, (40, 60), "no PNG mask"),
    ],
)
def test_a_mask_that_does_not_fit_is_named(masks_of, tmp_path, name, level, shape, message):
    save(tmp_path / "masks" / name, level, shape)
    with pytest.raises(CircWaveError, match=message):
        masks_of()
