"""What the names of folders and files say about class and patient."""

import re
import unicodedata
from collections.abc import Mapping
from pathlib import Path

from circwave.findings import HOLE, MEMBRANE, OCCLUSION, OTHER_DISEASES
from circwave.results import AMD, DME, NORMAL

# "NO", "ERM", "VID" and "RAO" are OCTDL's folders.
DEFAULT_MERGES: Mapping[str, str] = {
    "cnv": AMD,
    "drusen": AMD,
    "no": NORMAL,
    "healthy": NORMAL,
    "erm": MEMBRANE,
    "vid": HOLE,
    "rao": OCCLUSION,
}
KNOWN_CLASSES = frozenset({NORMAL, AMD, DME, *OTHER_DISEASES, *DEFAULT_MERGES})

# Folders that sort files without naming a class or a patient.
PLAIN_FOLDER = re.compile(
    r"train(ing)?|test(ing)?|val(id(ation)?)?|im(age|g)s?|b?-?scans|oct|tiffs?|od|os|left|right"
)
_CLASS_PATIENT_N = re.compile(r"([^\W\d_][^\d]*?)[-_](\d+)[-_]\d+(?!\d).*")
_CLASS_AND_NUMBER = re.compile(r"([a-z]+)[ _-]*\(?\d+\)?")


def tidy(text: str) -> str:
    """One spelling for a label, however it was typed and whichever system stored it."""
    spaced = " ".join(unicodedata.normalize("NFKC", text).lower().split())
    return "".join(filter(str.isprintable, spaced))


def patient_key(patient: str) -> str:
    """A spreadsheet turns 007 into 7 or 7.0; all are one patient."""
    key = tidy(patient)
    number = re.fullmatch(r"0*(\d+)(?:[.,]0+)?", key)
    return number[1] if number else key


def class_in_name(path: Path) -> str | None:
    match = _CLASS_PATIENT_N.fullmatch(path.stem)
    return tidy(match[1]) if match else None


def patient_in_name(path: Path) -> str | None:
    """The number in CLASS-PATIENT-N. Image_2021_3.png has that form too, but names no class."""
    match = _CLASS_PATIENT_N.fullmatch(path.stem)
    if match and tidy(match[1]) in KNOWN_CLASSES | {tidy(part) for part in path.parent.parts}:
        return match[2]
    return None


def class_of_numbered_folder(name: str) -> str | None:
    """The Duke set has one folder per patient, AMD1 to NORMAL15, and none per class."""
    match = _CLASS_AND_NUMBER.fullmatch(tidy(name))
    return match[1] if match and match[1] in KNOWN_CLASSES else None
