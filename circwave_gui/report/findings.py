"""The report's table of findings."""

from PySide6.QtCore import QLineF, QRectF

from circwave.findings import FINDINGS, NEOVASCULAR
from circwave_gui.base import finding_words
from circwave_gui.base.finding_words import REGION_TITLES, Line
from circwave_gui.report.canvas import (
    HEADING,
    INK,
    MUTED,
    RIGHT,
    SMALL,
    Canvas,
    Style,
    below,
    columns,
)
from circwave_gui.report.content import Report

_ROW, _GAP, _INDENT = 11, 4, 10
_SHARES = [3.2, 3.4, 1.1, 1.1, 1.1, 1.1, 0.1, 3.9]


def table(canvas: Canvas, box: QRectF, report: Report) -> float:
    lines = finding_words.lines(report.result)
    if not lines:
        return 0
    name, where, *regions, _, look_alikes = columns(box, _SHARES, _GAP)
    canvas.text(name, "Findings, by the model", HEADING)
    if len(report.scan) > 1:
        canvas.text(where, "B-scans", SMALL)
    if measured := any(line.volumes for line in lines):
        for cell, title in zip(regions, REGION_TITLES.values(), strict=True):
            canvas.text(cell, f"nL, {title}", SMALL, RIGHT)
    if report.result.findings:
        canvas.text(look_alikes, "Look-alikes", SMALL)
    for number, line in enumerate(lines, 1):
        _row(canvas, below(box, number * _ROW + 1), line, report)
    notes = finding_words.notes(report.result)
    if measured:
        notes.append("The circles are centred on the fovea.")
    if any(figure.outlines for figure in report.figures) or measured:
        notes.append(finding_words.OUTLINE_NOTE)
    height = (len(lines) + 1) * _ROW + 2
    return height + (canvas.text(below(box, height), " ".join(notes), SMALL) if notes else 0)


def _row(canvas: Canvas, box: QRectF, line: Line, report: Report) -> None:
    finding = FINDINGS[line.finding]
    name, where, *regions, _, look_alikes = columns(box, _SHARES, _GAP)
    overruled = line.finding == NEOVASCULAR and report.review.neovascular is False
    stands = bool(line.bscans) and not overruled
    style = Style(8, INK if stands else MUTED)
    canvas.line(QLineF(box.topLeft(), box.topRight()), width=0.3)
    if stands:
        canvas.fill(QRectF(box.left(), box.top() + 2.5, 6, 6), finding.colour)
    canvas.line_of(name.adjusted(_INDENT, 0, 0, 0), line.title, Style(8, style.colour, stands))
    bscans = finding_words.ranges(line.bscans) if len(report.scan) > 1 else "seen"
    if not line.volumes:
        where.setRight(regions[-1].right())
    if canvas.width(bscans, Style(5.5)) + 4 > where.width():  # too scattered to list
        first, last = min(line.bscans) + 1, max(line.bscans) + 1
        bscans = f"{len(line.bscans)} between {first} and {last}"
    canvas.line_of(where, line.absence or bscans, style, smallest=5.5)
    for cell, text in zip(regions, line.volumes, strict=False):
        canvas.text(cell, text, Style(7.5, MUTED) if text.isalpha() else Style(8, bold=True), RIGHT)
    if line.bscans:
        canvas.line_of(below(look_alikes, 1), finding.look_alikes, SMALL, smallest=5.5)
