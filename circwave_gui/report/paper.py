"""The paper sizes of a report."""

from PySide6.QtCore import QLocale
from PySide6.QtGui import QPageSize

PAPERS = {"a4": "A4", "letter": "Letter"}


def page_size(paper: str) -> QPageSize:
    return QPageSize(QPageSize.PageSizeId[PAPERS[paper]])


def local_paper() -> str:
    country = QLocale.Country
    letter = (country.UnitedStates, country.Canada, country.Mexico, country.Philippines)
    return "letter" if QLocale.system().territory() in letter else "a4"
