import pytest

from circwave_gui import wording

OWN = ("normal", "non-diabetic", "dme", "macular hole")


def test_verdicts_are_patterns_not_diagnoses():
    assert wording.phrase("dme") == "Consistent with DME"
    assert wording.phrase("normal") == "No AMD or DME pattern found"


def test_a_clinics_own_classes_get_true_words_and_colours_of_their_own():
    assert wording.phrase("normal", OWN) == "No non-diabetic, DME or macular hole pattern found"
    assert "four classes" in wording.limits(OWN) and "AMD" not in wording.limits(OWN)
    assert len({wording.colour(name, OWN) for name in (*OWN, "uncertain", "ungradable")}) == 6


@pytest.mark.parametrize(("chance", "text"), [(0, "<1%"), (0.5, "50%"), (0.996, ">99%")])
def test_no_chance_reads_as_certain(chance, text):
    assert wording.percent(chance) == text
