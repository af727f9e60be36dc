from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from circwave.analysis.bscan_verdict import OTHER_DISEASE
from circwave.analysis.eye_verdict import judge_eye
from circwave.results import BScanResult, ModelInfo
from circwave.scan import Pattern, Scan

CLASSES = ("normal", "amd", "dme")


def result(verdict, *chances, **more):
    return BScanResult(0, verdict, probabilities=dict(zip(CLASSES, chances, strict=True)), **more)


def other(name):
    return result("other", 0.9, 0.05, 0.05, findings=(name,), other_chances={name: 0.98})


MARKS = {
    ".": result("normal", 0.98, 0.01, 0.01),
    "a": result("amd", 0.01, 0.98, 0.01),
    "w": result("amd", 0.01, 0.98, 0.01, findings=("neovascular",)),
    "u": result("uncertain", 0.01, 0.98, 0.01, findings=("neovascular",), reason="Unfamiliar."),
    "d": result("dme", 0.01, 0.01, 0.98),
    "s": result("dme", 0.01, 0.01, 0.98, extent=0.05),
    "m": result("dme", 0.15, 0.01, 0.84),
    "?": result("uncertain", 0.4, 0.55, 0.05, reason="A close call."),
    "o": result("uncertain", 0.9, 0.05, 0.05, reason=OTHER_DISEASE),
    "c": result("dme", 0.01, 0.01, 0.98, findings=("irf",)),
    "f": result("amd", 0.01, 0.98, 0.01, findings=("irf",), faint=frozenset({"irf"})),
    "h": other("hole_or_traction"),
    "e": other("membrane"),
    "r": other("artery_occlusion"),
    "x": BScanResult(0, "ungradable", "Too noisy."),
    " ": None,
}


def judge(marks, **facts):
    results = [MARKS[mark] and replace(MARKS[mark], index=k) for k, mark in enumerate(marks)]
    scan = Scan(np.zeros((len(marks), 1, 1), np.uint8), **facts)
    return judge_eye(scan, results, ModelInfo("test", "0", CLASSES))


@pytest.mark.parametrize(
    ("marks", "verdict"),
    [
        ("." * 49, "normal"),
        ("?" + "." * 47 + "x", "normal"),
        ("." * 10 + "dd" + "." * 37, "dme"),
        ("." * 60 + "aaa" + "." * 65, "amd"),
        ("..d....", "uncertain"),
        ("a" + "." * 48, "uncertain"),
        ("." * 9 + "??" + "." * 38, "uncertain"),
        ("...o...", "uncertain"),
        ("...x...", "uncertain"),
        ("xxx...xxx", "uncertain"),
        ("...... ", "uncertain"),
        ("   ", "uncertain"),
        ("  aa   ", "amd"),
        ("aaa.ddd", "uncertain"),
        ("aaaaadd", "uncertain"),
        ("wwwwwdd", "amd"),
        (".m.....", "uncertain"),
        (".s.....", "uncertain"),
        ("." * 42 + "s" + "." * 6, "normal"),
        ("." * 24 + "s" + "." * 24, "uncertain"),
        ("s.s.s" + "." * 44, "uncertain"),
        ("ss" + "." * 47, "dme"),
        ("m.m" + "." * 46, "uncertain"),
        ("m" + "." * 48, "normal"),
        ("aa" + "x" * 47, "uncertain"),
        ("xxx", "ungradable"),
        ("d", "dme"),
        ("?", "uncertain"),
    ],
)
def test_verdicts(marks, verdict):
    assert judge(marks).verdict == verdict


@pytest.mark.parametrize(
    ("marks", "label", "findings"),
    [
        ("cccchhcccc", "hole_or_traction", ("hole_or_traction", "irf")),
        ("eeeeeeee", "membrane", ("membrane",)),
        ("eeeeeeaaeeeeee", "amd", ("membrane",)),
        ("eeeeecceeeee", "membrane", ("irf", "membrane")),
        ("eecccccee", "dme", ("irf", "membrane")),
        ("rrrrrrcc", "artery_occlusion", ("artery_occlusion", "irf")),
        ("aaaaaaaaaaaaccaaaaaaaa", "amd", ("irf",)),
        ("aaaaaaaaaaaffaaaaaaaaa", "amd", ("irf",)),
        ("aaaaaaaaaaacaaaaaaaaaa", "amd", ("irf",)),
        ("aaaaaaaaaaafaaaaaaaaaa", "amd", ()),
        ("aaaaaaaaaaafxaaaaaaaaa", "amd", ("irf",)),
        ("h", "uncertain", ("hole_or_traction",)),
    ],
)
def test_the_main_disease_heads_the_verdict_and_the_rest_is_kept(marks, label, findings):
    analysis = judge(marks.center(49, "."))
    assert (analysis.label, analysis.findings) == (label, findings)
    assert (analysis.verdict == "other") == (label not in (*CLASSES, "uncertain"))
    assert all(analysis.bscans_with(name) for name in findings)
    assert {name for result in analysis.bscans for name in result.findings} == set(findings)


def test_a_missing_centre_is_never_normal():
    assert judge("." * 20, missing=(0,)).verdict == "normal"
    assert judge("." * 20, missing=(10,)).verdict == "uncertain"


def test_every_line_of_a_star_is_central():
    assert judge("...x..", pattern=Pattern.RADIAL).verdict == "normal"
    assert judge("x.xx..", pattern=Pattern.RADIAL).verdict == "uncertain"


def test_the_verdict_leads_to_its_bscans_new_vessels_first():
    analysis = judge("." * 20 + "aawwa" + "." * 24)
    assert analysis.neovascular
    assert set(analysis.telling[:2]) == {22, 23}
    assert set(analysis.telling) == set(range(20, 25))
    assert not judge("..aaa..").neovascular


def test_new_vessels_count_in_a_retina_too_sick_to_be_familiar():
    with_drusen = judge("." * 10 + "aaa" + "." * 9 + "uuuu" + "." * 23)
    assert (with_drusen.verdict, with_drusen.neovascular) == ("amd", True)
    assert set(with_drusen.telling[:4]) == {22, 23, 24, 25}
    alone = judge("..uuu..")
    assert (alone.verdict, alone.neovascular) == ("uncertain", True)
    assert alone.reason == "B-scan 3 looks like AMD. Unfamiliar."


@given(st.text(list(MARKS), min_size=1, max_size=12) | st.text(". d", min_size=1, max_size=70))
def test_normal_is_said_only_when_nothing_speaks_against_it(marks):
    analysis = judge(marks)
    assert (analysis.reason is None) == (analysis.verdict in (*CLASSES, "other"))
    if analysis.verdict == "normal":
        assert not set(marks) & set("awudocfher ")
    if analysis.verdict in CLASSES:
        assert max(CLASSES, key=analysis.probabilities.get) == analysis.verdict
