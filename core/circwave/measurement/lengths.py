"""Lengths on a B-scan, whose rows and columns have scales of their own, or none."""

import math

from circwave.scan import Spacing


def axial_text(spacing: Spacing, rows: float) -> str:
    return _text(rows, spacing.axial, estimated=False)


def lateral_text(spacing: Spacing, columns: float) -> str:
    return _text(columns, spacing.lateral, spacing.estimated)


def length_text(spacing: Spacing, rows: float, columns: float) -> str:
    """A caliper's reading. A slanted one gives its parts, and its length if they share a unit."""
    deep, wide = axial_text(spacing, rows), lateral_text(spacing, columns)
    if abs(columns) < 0.5 or abs(rows) < 0.5:
        return deep if abs(columns) < 0.5 else wide
    parts = f"{deep} deep, {wide} wide"
    if spacing.axial and spacing.lateral:
        whole = math.hypot(rows * spacing.axial, columns * spacing.lateral)
        return f"{_text(whole, 1, spacing.estimated)} ({parts})"
    if spacing.axial or spacing.lateral:
        return parts
    return f"{_text(math.hypot(rows, columns), None, estimated=False)} ({parts})"


def round_length(longest: float, scale: float | None) -> float:
    """In pixels: the longest 1, 2 or 5 times a power of ten, in µm or else pixels, that fits."""
    room = longest * (scale or 1)
    power = 10.0 ** math.floor(math.log10(room))
    return max((n * power for n in (2, 5) if n * power <= room), default=power) / (scale or 1)


def _text(pixels: float, scale: float | None, estimated: bool) -> str:
    if scale is None:
        return f"{abs(pixels):.0f} px"
    return f"{'≈' if estimated else ''}{abs(pixels) * scale:.0f} µm"
