"""The page from top to bottom. Each part returns the height that it took."""

from dataclasses import replace

from PySide6.QtCore import QLineF, QRectF, QSizeF
from PySide6.QtGui import QPainter

from circwave import __version__
from circwave.pipeline.result import is_wet
from circwave_gui.base import wording
from circwave_gui.base.wording import verdict_colour
from circwave_gui.report import findings, pictures
from circwave_gui.report.canvas import (
    BODY,
    HEADING,
    INK,
    MUTED,
    RIGHT,
    RULE,
    SMALL,
    TINT,
    Canvas,
    Style,
    below,
    columns,
    font,
)
from circwave_gui.report.content import Report

_MARGIN, _GAP, _PADDING = 36, 10, 8
_VERDICT = Style(12.5, bold=True)
_NO_VERDICT = Style(12.5, MUTED)
_ALERT = Style(9, "#B34700", bold=True)
_OVERRULED = "#a4abb5"
_MOST_COMMENT_HEIGHT = 150


def paint_page(painter: QPainter, size: QSizeF, report: Report) -> None:
    """Fill a page of `size` points; `painter` is already scaled to points."""
    painter.setRenderHints(
        QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform
    )
    painter.setFont(font(BODY))
    canvas = Canvas(painter)
    free = QRectF(_MARGIN, _MARGIN - 6, size.width() - 2 * _MARGIN, size.height() - 2 * _MARGIN + 8)
    free.setBottom(free.bottom() - _footer(canvas, free, report) - _GAP)
    for part in (_heading, _verdicts, findings.table, pictures.overview, pictures.strip):
        if taken := part(canvas, free, report):
            free = below(free, taken + _GAP)
    pictures.figures(canvas, free, report)


def _heading(canvas: Canvas, box: QRectF, report: Report) -> float:
    scan, patient = report.scan, report.scan.patient
    canvas.text(box, wording.REPORT_TITLE, Style(9, MUTED, bold=True))
    if scan.synthetic:
        canvas.text(box, wording.SYNTHETIC, _ALERT, RIGHT)
    elif report.made:
        canvas.text(below(box, 2), f"Made on {wording.date_text(report.made)}", SMALL, RIGHT)
    name, eye = columns(below(box, 13), [3, 1], _GAP)
    absent = "withheld" if report.anonymous else wording.UNKNOWN
    nameless = "Name unknown" if patient.id else "Patient unknown"
    who = "Anonymised" if report.anonymous else patient.name or nameless
    canvas.line_of(name, who, Style(17, bold=True), smallest=8)
    side = wording.eye_text(scan.eye) if scan.eye else "Eye unknown"
    canvas.text(eye, side, Style(17, bold=True), RIGHT)
    if "eye" in scan.entered_by_hand:
        canvas.text(below(eye, 24), "eye entered by hand", SMALL, RIGHT)
    facts = {
        "Patient ID": patient.id,
        "Born": patient.birth_date,
        "Examined": scan.acquired,
        "Scanner": scan.scanner,
    }
    cells = columns(below(box, 41), [2, 1, 1, 2], _GAP)
    for cell, (label, value) in zip(cells, facts.items(), strict=True):
        canvas.text(cell, label, SMALL)
        canvas.line_of(below(cell, 9), str(value or absent), Style(9.5), smallest=5)
    return 66


def _verdicts(canvas: Canvas, box: QRectF, report: Report) -> float:
    """The doctor's and the model's, side by side and never merged."""
    analysis, review = report.analysis, report.review
    doctor, model = columns(box, [1, 1], _GAP)
    width = doctor.width() - 2 * _PADDING - 3
    doctor_lines = _doctor_lines(canvas, report, width)
    model_lines = _model_lines(report)
    chances = wording.leading(analysis.chances).items()
    heights = [
        sum(canvas.height(text, style, width) + 1 for text, style in lines)
        for lines in (doctor_lines, model_lines)
    ]
    height = max(heights[0], heights[1] + 3 + 11 * len(chances)) + 2 * _PADDING - 3
    colours = (
        verdict_colour(review.verdict) if review.verdict else RULE,
        _model_colour(analysis.label, report),
    )
    for card, colour, lines in zip(
        (doctor, model), colours, (doctor_lines, model_lines), strict=True
    ):
        card.setHeight(height)
        canvas.fill(card, TINT)
        canvas.fill(QRectF(card.left(), card.top(), 3, height), colour)
        inside = card.adjusted(_PADDING + 3, _PADDING - 2, -_PADDING, 0)
        for text, style in lines:
            inside = below(inside, canvas.text(inside, text, style) + 1)
    for place, (name, chance) in enumerate(chances):
        _bar(canvas, below(inside, 3 + 11 * place), name, chance, report)
    return height


def _doctor_lines(canvas: Canvas, report: Report, width: float) -> list[tuple[str, Style]]:
    review = report.review
    verdict = (review.label, _VERDICT) if review.label else ("Not yet given", _NO_VERDICT)
    lines = [("Doctor's verdict", HEADING), verdict]
    if comment := review.comment.strip():
        style = BODY if len(comment) < 600 else replace(BODY, size=7)
        room = QRectF(0, 0, width, _MOST_COMMENT_HEIGHT)
        lines.append((canvas.fitted(comment, style, room, " … (cut short here)"), style))
    if review.key_bscans:
        numbers = ", ".join(str(index + 1) for index in review.key_bscans)
        lines.append(
            (canvas.fitted(f"Key B-scans: {numbers}", SMALL, QRectF(0, 0, width, 22)), SMALL)
        )
    return lines


def _model_lines(report: Report) -> list[tuple[str, Style]]:
    analysis = report.analysis
    headline = wording.headline(analysis)
    lines = [("Model's verdict", HEADING), (headline, _VERDICT)]
    if report.review.overrules(analysis.verdict):
        lines = [("Model's verdict, overruled by the doctor", HEADING), (headline, _NO_VERDICT)]
    wet = is_wet(report.result.findings)
    if wet and report.review.neovascular is False:
        lines.append(
            (f"{wording.NEOVASCULAR}: overruled by the doctor", replace(BODY, colour=MUTED))
        )
    elif wet:
        lines.append((wording.NEOVASCULAR, _ALERT))
    if analysis.reason:
        lines.append((analysis.reason, BODY))
    return [*lines, (wording.scope(analysis), replace(BODY, colour=MUTED))]


def _model_colour(verdict: str, report: Report) -> str:
    analysis = report.analysis
    overruled = report.review.overrules(analysis.verdict)
    return _OVERRULED if overruled else wording.colour(verdict, analysis.model.classes)


def _bar(canvas: Canvas, box: QRectF, name: str, chance: float, report: Report) -> None:
    label, track, figure = columns(box, [2, 5, 1], 4)
    canvas.line_of(label, wording.label(name), Style(8))
    track = QRectF(track.left(), track.top() + 2.5, track.width(), 6)
    canvas.fill(track, "#dde1e7")
    track.setWidth(track.width() * chance)
    canvas.fill(track, _model_colour(name, report))
    canvas.text(figure, wording.percent(chance), Style(8), RIGHT)


def _footer(canvas: Canvas, box: QRectF, report: Report) -> float:
    model = report.analysis.model
    known = wording.limits(wording.classes_of(model))
    limits = f"{known} {wording.HEAT_MAP_NOTE} {wording.NOT_A_DEVICE}"
    style = replace(SMALL, colour=INK)
    height = canvas.height(limits, style, box.width()) + 16
    foot = below(box, box.height() - height)
    canvas.line(QLineF(foot.topLeft(), foot.topRight()))
    canvas.text(below(foot, 4), limits, style)
    canvas.line_of(
        below(foot, height - 10), f"CircWave {__version__} · model {model.version}", SMALL
    )
    return height
