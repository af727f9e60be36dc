"""A verdict saved under release 0.1 is found although its file now reads differently."""

from dataclasses import replace

import numpy as np
import pytest
import tifffile
from matplotlib import colormaps
from PIL import Image

from circwave.readers import find_series, read_scan
from circwave.records.review import Review
from circwave.records.store import Records
from circwave.scan import Eye, Patient, Scan
from tests.engine.readers import exports, eyes


def saved_before(pixels, source, **facts):
    scan, records = Scan(np.asarray(pixels), source=source, **facts), Records()
    records.set_verdict(scan, "dme")
    records.edit_comment(scan, "", "Seen")
    records.set_entered(scan.with_entered(axial=4))
    records.set_adjustments(scan, "lines")
    return records


def false_colour():
    image = Image.fromarray(colormaps["jet"](eyes.bscan(), bytes=True)[..., :3])
    return np.asarray(image), np.asarray(image.convert("L"))


CHANGED = {  # what the file holds, and what it was read as
    "black on white": lambda: (~eyes.bscan(),) * 2,
    "false colour": false_colour,
    "13 bits": lambda: (wide := eyes.bscan().astype(np.uint16) * 20, (wide >> 8).astype(np.uint8)),
    "cropped export": lambda: (np.hstack([eyes.fundus()[:, :99], eyes.bscan()]),) * 2,
}


@pytest.mark.parametrize("kind", CHANGED)
def test_a_picture_that_now_reads_to_other_pixels(tmp_path, kind):
    stored, once = CHANGED[kind]()
    path = exports.pictures(tmp_path / "scans", [stored]) / "1.png"
    records = saved_before([once], path)
    assert eyes.error(records.everything()[0].load().pixels[0], eyes.bscan()) < 1
    scan = records.restore(read_scan(path.rename(tmp_path / "moved.png")))
    (saved,) = records.everything()
    assert (records.review(scan), scan.spacing.axial) == (Review("dme", "Seen"), 4)
    assert saved.adjustments == (None if kind == "cropped export" else "lines")


def test_a_stack_takes_no_record_away_from_its_first_picture(tmp_path):
    path = exports.pictures(tmp_path, eyes.volume()[:1]) / "1.png"
    tifffile.imwrite(tmp_path / "a.tif", eyes.volume()[:3], imagej=True, truncate=True)
    records = saved_before(eyes.volume()[:1], path)
    for name in ("a.tif", "1.png"):
        assert records.review(read_scan(tmp_path / name)).verdict == "dme"


def test_a_patient_id_that_was_cut_at_its_underscore(tmp_path):
    path = tmp_path / "STUDY_01_Macular Cube 512x02_3-4-2021_9-0-0_OD_sn1_cube_z.img"
    path.write_bytes(exports.noise(2, 1024, 512).tobytes())
    scan = read_scan(path)
    facts = {"patient": Patient(id="STUDY"), "eye": Eye.RIGHT, "acquired": exports.TAKEN}
    records = saved_before(scan.pixels, path, **facts)
    assert records.review(scan).verdict == "dme"
    assert [saved.patient.id for saved in records.everything()] == ["STUDY_01"]
    assert records.review(replace(scan, former=None)).verdict == "dme"


def test_a_verdict_on_two_eyes_as_one_is_told_but_given_to_neither(tmp_path):
    pixels = [eyes.bscan(), eyes.volume(5, "normal")[6]]
    records = saved_before(pixels, exports.pictures(tmp_path / "scans", pixels))
    scans = [records.restore(series.load()) for series in find_series(tmp_path / "scans")]
    assert [records.review(scan).verdict for scan in scans] == [None, None]
    assert all("verdict DME for this folder's pictures as one" in scan.notes[-1] for scan in scans)
    assert len(records.everything()[0].load()) == 2


def test_a_verdict_on_one_picture_is_told_when_it_joins_a_volume(tmp_path):
    folder = exports.pictures(tmp_path / "scans", eyes.volume())
    Image.fromarray(eyes.fundus()).save(folder / "fundus.png")
    records = saved_before([eyes.bscan()], folder / "7.png")
    notes = records.restore(read_scan(folder)).notes
    assert notes == ("You saved the verdict DME for 7.png as a separate scan.",)
