"""The doctor's marks on a scan's former pixels, moved to where that tissue lies now."""

from dataclasses import replace

from circwave.errors import CircWaveError
from circwave.measurement import Adjustments, Correction, Strike
from circwave.measurement.layout import Point
from circwave.scan import Former, Scan


def moved_adjustments(
    text: str | None, former: Former, scan: Scan, lateral: float | None
) -> tuple[str | None, bool]:
    """The adjustments that fit `scan`, and whether that is all of them.

    `lateral` is the µm between columns with which the grid was placed.
    """
    if text is None or (former.offset is None and former.shape == scan.pixels.shape):
        return text, True
    if former.offset is None:
        return None, False
    try:
        old = Adjustments.from_json(text)
    except CircWaveError:
        return None, False
    down, across = former.offset
    _, height, width = scan.pixels.shape
    corrections = [_correction(each, down, across, height, width) for each in old.corrections]
    struck = [_strike(each, down, across, height, width) for each in old.struck]
    # A place is in µm from the middle column, unless the file gives positions.
    columns = across + (former.shape[2] - width) / 2
    centre, fovea = (
        _place(point, columns, lateral if scan.positions is None else None)
        for point in (old.centre, old.fovea)
    )
    new = Adjustments(
        tuple(filter(None, corrections)),
        centre,
        fovea,
        old.superior_first,
        tuple(filter(None, struck)),
    )
    placed = (centre is None, fovea is None) == (old.centre is None, old.fovea is None)
    return new.to_json() if new else None, placed and all(corrections) and all(struck)


def _correction(
    old: Correction, down: int, across: int, height: int, width: int
) -> Correction | None:
    """Less its columns that are no longer in the B-scan."""
    first = old.first + across
    rows = tuple(row + down for row in old.rows[max(-first, 0) : max(width - first, 0)])
    if not rows or min(rows) < 0 or max(rows) > height:
        return None
    return replace(old, first=max(first, 0), rows=rows)


def _strike(old: Strike, down: int, across: int, height: int, width: int) -> Strike | None:
    row, column = old.row + down, old.column + across
    return (
        replace(old, row=row, column=column) if 0 <= row < height and 0 <= column < width else None
    )


def _place(old: Point | None, columns: float, lateral: float | None) -> Point | None:
    if old is None or not columns:
        return old
    return (old[0] + columns * lateral, old[1]) if lateral else None
