"""Healthy variety that scans through the fovea lack: the rest of a volume looks like this."""

import numpy as np
from numpy.random import Generator

from circwave.training.synthetic.tissue import (
    COLUMN,
    COLUMNS,
    ROW,
    Array,
    Tissue,
    bell,
    dome,
    ellipse,
    ramp,
    smoothed,
    waves,
)


def fold_columns(tissue: Tissue, first: float, last: float, random: Generator) -> None:
    """Fill the width with one stretch of columns, run back and forth."""
    span = last - first
    pace = random.uniform(0.6, 1.2) * np.exp(0.15 * waves(random, 50))
    travelled = random.uniform(0, 2 * span) + np.cumsum(pace)
    tissue.take_columns(first + np.abs(travelled % (2 * span) - span))


def leave_the_fovea(tissue: Tissue, random: Generator) -> None:
    """No pit, and towards the arcades thinner layers under thick nerve fibres."""
    _one_side(tissue, random.uniform(25, 100), random)
    if random.random() < 0.7:
        side = COLUMN[:: random.choice([-1, 1])] / COLUMNS
        fibres = random.uniform(0, 8) + random.uniform(0, 30) * side ** random.uniform(1, 4)
        _add_fibres(tissue, fibres, random)


def circle_the_disc(tissue: Tissue, random: Generator) -> None:
    """Two humps of nerve fibres, crowded with vessels, on a floor that ends where it began."""
    _one_side(tissue, random.uniform(70, 105), random)
    tissue.thicken(np.full(COLUMNS, -random.uniform(4, 15)), 0.1, 0.65)
    humps = COLUMNS * np.array([random.uniform(0.17, 0.3), random.uniform(0.7, 0.83)])
    fibres = sum(random.uniform(12, 28) * bell(hump, random.uniform(30, 75)) for hump in humps)
    _add_fibres(tissue, np.add(fibres, random.uniform(8, 18)), random)
    for _ in range(random.integers(7, 17)):
        _add_vessel(
            tissue,
            int(np.clip(random.normal(random.choice(humps), 45), 5, COLUMNS - 6)),
            0.15,
            random,
        )
    turn = COLUMN * (2 * np.pi / COLUMNS)
    floor = sum(
        random.normal(0, 14 / k**2) * np.sin(k * turn + random.uniform(0, 7)) for k in (1, 2)
    )
    tissue.lift(np.broadcast_to(floor, tissue.pixels.shape))


def _one_side(tissue: Tissue, gap: float, random: Generator) -> None:
    if random.random() < 0.5:
        fold_columns(tissue, 6, tissue.fovea - gap, random)
    else:
        fold_columns(tissue, tissue.fovea + gap, COLUMNS - 7, random)
    thickness = tissue.band - tissue.surface
    even = (smoothed(thickness, 70) - thickness) * random.uniform(0.3, 1)
    tissue.thicken(even - random.uniform(0, 9), 0.1, 0.7)


def _add_fibres(tissue: Tissue, rows: Array, random: Generator) -> None:
    tissue.thicken(rows * (1 + 0.15 * waves(random, 20)), 0.03, 0.1)
    inside = (tissue.surface + 1 < ROW) & (tissue.surface + rows + 3 > ROW)
    tissue.paint(inside * random.uniform(0.4, 1), random.uniform(0.65, 1.1), random, 1.5)


def add_vessels(tissue: Tissue, random: Generator) -> None:
    fovea = tissue.fovea
    for centre in random.integers(5, COLUMNS - 5, random.integers(1, 7)):
        if abs(centre - fovea) > 30:
            _add_vessel(tissue, centre, 0.4, random)


def _add_vessel(tissue: Tissue, centre: int, large_share: float, random: Generator) -> None:
    """Round, bright, sometimes hollow, with a shadow that breaks the outer band."""
    radius = random.uniform(1.2, 3) if random.random() > large_share else random.uniform(3, 6.5)
    if radius > 3:
        tissue.thicken(bell(centre, 2.2 * radius) * radius * random.uniform(0, 1.8), 0.05, 0.3)
    row = tissue.surface[centre] + 2.4 * radius + random.uniform(1, 7)
    brightness = random.uniform(0.55, 1.05)
    tissue.paint(ellipse(centre, row, radius, 2.2 * radius), brightness, random)
    if radius > 3 and random.random() < 0.5:
        tissue.paint(ellipse(centre, row, 0.7 * radius, radius), 0.6 * brightness, random)
    shadow = dome(centre, 1.3 * radius, 0.5) * ramp(ROW - row, radius, 3 * radius)
    tissue.dim(shadow * random.uniform(0.3, 0.9))


def add_disc(tissue: Tissue, random: Generator) -> None:
    """At one edge the nerve fibres heap up, the layers end, and the cup falls away."""
    inward = COLUMN[:: random.choice([-1, 1])]
    margin = random.uniform(10, 90)
    heap = random.uniform(8, 45) * np.exp(-0.5 * ((inward - margin) / random.uniform(25, 60)) ** 2)
    tissue.thicken(heap, 0.03, 0.15)
    fibres = (tissue.surface < ROW) & (tissue.surface + 1.3 * heap > ROW)
    tissue.paint(fibres * 0.8, random.uniform(0.6, 1), random, 2)
    nerve = (inward < margin + (tissue.band - ROW).clip(0) * 0.25) & (tissue.surface < ROW)
    tissue.paint(nerve, random.uniform(0.5, 0.9), random, 3)
    tissue.dim(ramp(inward, margin + 6, margin - 6) * ramp(ROW - tissue.surface, 20, 100) * 0.9)
    tissue.lesions *= inward > margin
    cup = random.uniform(0, 150) * ramp(inward, margin, margin - 70) ** 1.5
    tissue.lift(np.broadcast_to(-cup, tissue.pixels.shape))


def add_hyaloid(tissue: Tissue, random: Generator) -> None:
    """The back of the vitreous, which comes away from most older retinas."""
    gap = random.uniform(5, 55) + random.uniform(3, 20) * waves(random, 60)
    line = np.abs(ROW - (smoothed(tissue.surface, 25) - gap)) < random.uniform(0.8, 2)
    tissue.paint(line & (tissue.surface - 2 > ROW), random.uniform(0.15, 0.5), random)
