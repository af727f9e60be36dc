"""A verdict saved under release 0.1 is found although its file now reads differently."""

from dataclasses import replace

import numpy as np
import pytest
import tifffile
from matplotlib import colormaps
from PIL import Image

from circwave.measurement import Adjustments, Correction, Line, Strike
from circwave.measurement.layout import layout_in_micrometres
from circwave.readers import find_series, read_scan
from circwave.records.database import transaction
from circwave.records.former import UNPLACED_CORRECTIONS
from circwave.records.recut import moved_adjustments
from circwave.records.review import Review
from circwave.records.store import Records
from circwave.scan import Eye, Former, Patient, Scan
from tests.engine.readers import exports, eyes


def saved_before(pixels, source, adjustments="lines", **facts):
    scan, records = Scan(np.asarray(pixels), source=source, **facts), Records()
    records.set_verdict(scan, "dme")
    records.edit_comment(scan, "", "Seen")
    records.set_entered(scan.with_entered(axial=4))
    records.set_adjustments(scan, adjustments)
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
    assert (UNPLACED_CORRECTIONS in scan.notes) == (kind == "cropped export")


def screen_export(folder, adjustments):
    """Once read whole, and now less its first 99 columns."""
    picture = np.hstack([eyes.fundus()[:, :99], eyes.bscan()])
    path = exports.pictures(folder, [picture]) / "1.png"
    return saved_before([picture], path, adjustments.to_json()), path


def stored_from_before(records):
    with transaction(records.path) as connection:
        return tuple(
            connection.execute("SELECT key_bscans, adjustments FROM former_scans").fetchone()
        )


def test_corrections_follow_the_tissue_when_the_picture_is_cut_differently(tmp_path):
    inside, astride = Correction(0, Line.ILM, 200, (90, 91)), Correction(0, Line.ILM, 98, (7, 8, 9))
    before = Adjustments((inside, astride), superior_first=True, struck=(Strike(0, "irf", 5, 100),))
    records, path = screen_export(tmp_path, before)
    scan = records.restore(read_scan(path))
    assert Adjustments.from_json(records.find(scan).adjustments) == Adjustments(
        (Correction(0, Line.ILM, 101, (90, 91)), Correction(0, Line.ILM, 0, (8, 9))),
        superior_first=True,
        struck=(Strike(0, "irf", 5, 1),),
    )
    assert UNPLACED_CORRECTIONS not in scan.notes
    assert stored_from_before(records)[1] == before.to_json()


def test_the_grid_stays_on_the_same_tissue():
    old = Scan(np.zeros((3, 50, 120), np.uint8)).with_entered(lateral=10, between=100)
    new = replace(old, pixels=old.pixels[:, 4:, 30:110])
    former = replace(Former.of(old), offset=(-4, -30))

    def place(scan, column):
        first, last = layout_in_micrometres(scan).ends[2]
        return tuple(first + (last - first) * column / (scan.pixels.shape[2] - 1))

    before = Adjustments((Correction(1, Line.BRUCH, 109, (20, 21)),), fovea=place(old, 70))
    text, whole = moved_adjustments(before.to_json(), former, new, 10)
    after = Adjustments.from_json(text)
    assert whole and after.fovea == pytest.approx(place(new, 40))
    assert after.corrections == (Correction(1, Line.BRUCH, 79, (16,)),)
    assert not moved_adjustments(before.to_json(), former, new, None)[1]


@pytest.mark.parametrize("disk_full", [False, True])
def test_a_correction_outside_the_new_cut_is_kept_and_told(tmp_path, monkeypatch, disk_full):
    def refuse(*_):
        raise OSError("No space left on device")

    before = Adjustments((Correction(0, Line.ILM, 3, (90, 91)),))
    records, path = screen_export(tmp_path, before)
    with monkeypatch.context() as patch:
        if disk_full:
            patch.setattr("circwave.records.store.carry_over", refuse)
        for _ in range(2):
            scan = records.restore(read_scan(path))
            assert scan.notes[-1] == UNPLACED_CORRECTIONS
            assert records.find(scan).adjustments is None
    assert records.review(scan).verdict == "dme"
    assert stored_from_before(records)[1] == before.to_json()


def test_marks_on_a_scan_that_was_split_are_kept_and_told():
    whole, records = Scan(eyes.volume()), Records()
    lines = Adjustments((Correction(9, Line.ILM, 3, (90, 91)),)).to_json()
    records.set_adjustments(whole, lines)
    records.mark_key_bscan(whole, 9, True)
    part = records.restore(Scan(eyes.volume()[:4], former=Former.of(whole)))
    assert part.notes[0] == UNPLACED_CORRECTIONS and "no B-scan 10," in part.notes[1]
    assert (records.review(part).key_bscans, records.find(part).adjustments) == ((), None)
    assert stored_from_before(records) == ("[9]", lines)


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
    records.remove_patients([records.find(scan).patient_key])
    assert b"STUDY" not in records.path.read_bytes()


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
