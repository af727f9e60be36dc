import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from circwave.errors import CircWaveError
from circwave.phantom import make_bscan
from circwave.readers import read_picture
from circwave.records.studies import Answer
from circwave.scan import Patient
from circwave.studies.cases import read_cases
from circwave.studies.lettering import without_text
from circwave.studies.masking import UNAVAILABLE, graders_order, load_masked
from circwave.studies.selection import create_study, find_moved, series_in
from tests.engine.scripted import export, pixels
from tests.engine.studies.trial import grade, keys, make_study


def test_each_grader_has_an_order_of_their_own_that_lasts(tmp_path):
    studies, study = make_study(tmp_path, {f"P{number:02d}": "normal" for number in range(14)})

    def order(grader):
        scans = graders_order(study, grader, studies.scans(study))
        return [scan.saved.patient.id for scan in scans]

    assert order("Ann Lee") == order(" ann  LEE ") != order("Bo")
    assert sorted(order("Bo")) == sorted(keys(studies, study)) != order("Bo")
    assert list(keys(studies, study)) != sorted(keys(studies, study))


def test_a_masked_scan_is_pixels_and_scale_alone(trial):
    studies, study = trial
    first = studies.scans(study)[0]
    whole, shown = first.saved.load(), load_masked(first)
    assert np.array_equal(shown.pixels, whole.pixels) and shown.spacing == whole.spacing
    assert shown.patient == Patient() and not shown.notes
    assert {shown.source, shown.acquired, shown.dicom, shown.fundus, shown.scanner} == {None}


def test_graders_keep_their_own_answers_and_leave_the_clinics_verdict_alone(trial):
    studies, study = trial
    abel = next(s.saved for s in studies.scans(study) if s.saved.patient.id == "Abel")
    studies.records.set_verdict(abel.load(), "other")
    grade(studies, study, "Zoë Li", Abel="dme irf")
    grade(studies, study, " zoe\u0308  LI\u200b", Baker="normal")
    grade(studies, study, "Bo", Abel="amd")
    assert studies.current(study).answered == {"Bo": 1, "Zoë Li": 2}
    assert studies.own_answers(study, "bo") == {abel.key: Answer("amd")}
    assert studies.records.review(abel.load()).verdict == "other"
    with pytest.raises(CircWaveError, match="needs a name"):
        grade(studies, study, " ", Abel="amd")
    with pytest.raises(CircWaveError, match="already"):
        create_study(studies, " AUDIT", [])


def test_nothing_is_told_before_unmasking_and_nothing_after_it_passes_as_masked(trial):
    studies, study = trial
    grade(studies, study, "Ann", Abel="amd")
    abel = keys(studies, study)["Abel"]
    for peek in (
        lambda: read_cases(studies, study),
        lambda: studies.predictions(study, "any"),
        lambda: studies.adjudicate(study, abel, Answer("dme")),
    ):
        with pytest.raises(CircWaveError, match="still masked"):
            peek()
    studies.unmask(study)
    grade(studies, study, "Ann", Abel="normal", Baker="dme")  # as from a window that was open

    def counted(**options):
        cases = read_cases(studies, study, **options).cases
        return {c.scan.saved.patient.id: c.answers["Ann"].verdict for c in cases if c.answers}

    assert counted() == {"Abel": "amd"}
    assert counted(count_late=True) == {"Abel": "normal", "Baker": "dme"}
    assert studies.own_answers(study, "Ann")[abel].verdict == "normal"


def test_a_moved_or_replaced_file_is_noticed_in_words_that_name_nothing(trial, tmp_path):
    studies, study = trial
    (tmp_path / "scans" / "dme").rename(tmp_path / "archive")
    export(tmp_path / "scans" / "normal", "Abel", "normal", seed=99)

    def lost():
        for scan in studies.scans(study):
            try:
                load_masked(scan)
            except CircWaveError as error:
                assert str(error) == UNAVAILABLE
                yield scan.saved.patient.id

    assert sorted(lost()) == ["Abel", "Baker"]
    assert find_moved(studies, study, [tmp_path]) == (1, 2)
    assert list(lost()) == ["Abel"]


def test_a_removed_patient_leaves_no_study_data(trial):
    studies, study = trial
    grade(studies, study, "Ann", Abel="normal", Baker="dme")
    abel = next(s.saved for s in studies.scans(study) if s.saved.patient.id == "Abel")
    studies.adjudicate(studies.unmask(study), abel.key, Answer("amd"))
    studies.records.remove_patients([abel.patient_key])
    assert (studies.current(study).scans, studies.current(study).answered) == (3, {"Ann": 1})
    assert abel.key.encode() not in studies.records.path.read_bytes()
    with pytest.raises(CircWaveError, match="removed"):
        studies.answer(study, "Ann", abel.key, Answer("dme"))


def test_patients_come_from_a_data_sets_names_and_copies_count_once(trial, tmp_path):
    files = ("DME/DME-7-1", "CNV/CNV-7-2", "DME/p8/a", "DME/p8/x", "loose/one", "loose/two")
    for seed, name in enumerate(files):
        file = tmp_path / "set" / f"{name}.png"
        file.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels(seed=min(seed, 4))[1]).save(file)
    studies = trial[0]
    study, skipped = create_study(studies, "Set", list(series_in([tmp_path / "set"], "separate")))
    scans = {scan.saved.source.stem: scan for scan in studies.scans(study)}
    assert scans["DME-7-1"].subject == scans["CNV-7-2"].subject != scans["a"].subject
    assert scans["a"].subject == scans["x"].subject
    assert [name for name, scan in scans.items() if not scan.identified] == ["one"]
    assert len(skipped) == 1 and "same scan" in skipped[0]


@pytest.mark.parametrize(
    ("size", "ink", "ground"), [(13, 255, None), (24, 150, None), (16, 0, 255)]
)
def test_burned_in_text_is_covered_and_the_retina_is_not(size, ink, ground):
    plain = make_bscan("dme").scan.pixels[0]
    picture = Image.fromarray(plain.copy())  # drawing may write through to the array
    draw = ImageDraw.Draw(picture)
    if ground:
        draw.rectangle((0, 0, 512, 44), ground)
    blank = np.array(picture)
    draw.text((10, 10), "DOE, Jane 1950-02-01 wet AMD", ink, ImageFont.load_default(size))
    burned = np.array(picture)
    covered = without_text(burned)
    assert np.ptp(covered[burned != blank]) < 20
    assert np.array_equal(covered[60:], plain[60:]) and without_text(plain) is plain


def test_real_retinas_are_left_as_they_are(real_data):
    named = read_picture(real_data / "cases" / "pictures" / "name-in-corner.png")
    assert named[:30].max() > 200 and without_text(named)[:30].max() < 80
    for folder in ("octid", "holes", "cirrus"):
        for file in sorted(f for f in (real_data / folder).rglob("*") if f.is_file())[::12]:
            bscan = read_picture(file)
            assert np.array_equal(without_text(bscan)[:, 150:], bscan[:, 150:]), file
