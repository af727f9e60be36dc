"""Header values as a `Scan` wants them. A blank or impossible value becomes None."""

import re
import unicodedata
from collections.abc import Iterable
from datetime import date

from circwave.readers.faults import Unreadable
from circwave.scan import SPACING_RANGE, Eye, Patient, Spacing

DISC = "optic disc"
UNKNOWN_LETTERS = (
    "The file does not say which alphabet the patient's name is in, so its letters may be wrong."
)

_EYES = {"R": Eye.RIGHT, "OD": Eye.RIGHT, "L": Eye.LEFT, "OS": Eye.LEFT}
_OTHER_SITES = {
    DISC: (
        r"optic ?(dis[ck]|nerve)|\b(dis[ck]|onh|[cp]*rnfl|bmo)\b|papill?[aeo]|sehnerv"
        r"|nerv\w* [oó][pt]tico|nerf optique|disco [oó][pt]tico|视盘|视神经|視神経|乳頭|\bдзн\b"
    ),
    "anterior segment": r"anterior (segment|chamber)|cornea|pachymetry|hornhaut|vorderabschnitt",
}
_MACULA = r"m[aá][ck]ul|fove|黄斑|макул"


def text(value: object) -> str | None:
    """One line of printable text. Bytes are a NUL-padded field from a Windows program."""
    if isinstance(value, bytes):
        value = value.split(b"\0")[0].decode("cp1252", "replace")
    words = "" if value is None else unicodedata.normalize("NFC", str(value))
    return " ".join("".join(c if c >= " " else " " for c in words).split()) or None


def is_text(field: bytes) -> bool:
    """Whether a NUL-padded field could be a name, and not whatever was written over it."""
    return all(byte >= 32 for byte in field.split(b"\0")[0])


def letter_notes(*fields: str | None) -> tuple[str, ...]:
    """For names from a file that does not say which alphabet its bytes are in."""
    return (UNKNOWN_LETTERS,) if any(not (field or "").isascii() for field in fields) else ()


def eye(*codes: object) -> Eye | None:
    """The eye that all of a series' B-scans name."""
    eyes = {_EYES.get((text(code) or "").upper()) for code in set(codes)} - {None}
    if len(eyes) > 1:
        raise Unreadable("one series is marked as both the right and the left eye")
    return eyes.pop() if eyes else None


def other_site(*descriptions: object) -> str | None:
    """What was scanned, if a protocol's name says that it was not the macula."""
    words = " ".join(text(each) or "" for each in descriptions)
    # As in `3DDisc`, `OpticDiscCube` and `ONH_RC`.
    words = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])|(?<=\dD)(?=[A-Z])|[_\d]", " ", words).casefold()
    named = (site for site, pattern in _OTHER_SITES.items() if re.search(pattern, words))
    return None if re.search(_MACULA, words) else next(named, None)


def patient(
    family: object, given: object, id: object, born: date | None = None, sex: object = None
) -> Patient:
    name = ", ".join(filter(None, (text(family), text(given))))
    letter = (text(sex) or "")[:1].upper()
    return Patient(name or None, text(id), born, letter if letter in ("F", "M", "O") else None)


def day(parts: Iterable[str | int | None]) -> date | None:
    """A date from year, month and day."""
    try:
        year, month, day_of_month = (int(part or 0) for part in parts)
        return plausible_day(date(year, month, day_of_month).toordinal())
    except (ValueError, OverflowError):
        return None


def plausible_day(ordinal: float) -> date | None:
    """The date of a day number, unless it is a file's zero or junk."""
    known = date(1900, 1, 2).toordinal() <= ordinal < date(2200, 1, 1).toordinal()
    return date.fromordinal(int(ordinal)) if known else None


def micrometres(axis: str, millimetres: float | None) -> float | None:
    low, high = SPACING_RANGE[axis]
    if millimetres is None or not low <= millimetres * 1000 <= high:
        return None
    return round(float(millimetres) * 1000, 4)


def spacing(
    axial: float | None, lateral: float | None, between: float | None, *, estimated: bool = False
) -> Spacing:
    """From millimetres, as every format has them."""
    return Spacing(
        micrometres("axial", axial),
        micrometres("lateral", lateral),
        micrometres("between", between),
        estimated,
    )
