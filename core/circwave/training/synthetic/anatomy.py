"""Healthy variety that scans through the fovea lack: the rest of a volume looks like this."""

import numpy as np
from numpy.random import Generator

from circwave.training.pixel_labels import BRUCH_KNOWN, EVIDENCE, LESION
from circwave.training.synthetic.tissue import (
    BASELINE,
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
    first, last = _traced_span(tissue)  # which leaves out a real disc
    sides = [(first + 6, tissue.fovea - gap), (tissue.fovea + gap, last - 6)]
    wide = [(left, right) for left, right in sides if right - left > 30]
    wide = wide or [(6, tissue.fovea - gap)]
    fold_columns(tissue, *wide[random.integers(len(wide))], random)
    thickness = tissue.band - tissue.surface
    even = (smoothed(thickness, 70) - thickness) * random.uniform(0.3, 1)
    tissue.thicken(even - random.uniform(0, 9), 0.1, 0.7)


def _traced_span(tissue: Tissue) -> tuple[int, int]:
    known = np.flatnonzero(tissue.labels[BASELINE] & BRUCH_KNOWN)
    return (int(known[0]), int(known[-1])) if len(known) else (0, COLUMNS - 1)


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
    """At one edge of a scan of the macula, or wholly inside a wide one."""
    radius = random.uniform(25, 60)
    inset = random.uniform(-0.8 * radius, 75)
    _add_disc_at(tissue, inset if random.random() < 0.5 else COLUMNS - inset, radius, random)


def centre_on_disc(tissue: Tissue, random: Generator) -> None:
    """A scan of the disc alone: no fovea, and thick nerve fibres on both sides."""
    _one_side(tissue, random.uniform(70, 105), random)
    centre, radius = random.normal(COLUMNS / 2, 30), random.uniform(30, 95)
    _add_fibres(tissue, random.uniform(4, 30) * bell(centre, 2.5 * radius), random)
    _add_disc_at(tissue, centre, radius, random)


def mirror_real_disc(tissue: Tissue, random: Generator) -> bool:
    """Make a scan of the disc alone, if this one reaches it: its tracing then ends early beside
    a thick retina. Returns whether it did."""
    first, last = _traced_span(tissue)
    thickness = tissue.band - tissue.surface
    for edge, end, inward in ((0, first, 1), (COLUMNS - 1, last, -1)):
        beside = thickness[end::inward][:25].mean()
        if 30 < abs(end - edge) < 120 and beside > 1.08 * np.median(thickness):
            cup = edge + inward * int(
                tissue.surface[edge:end:inward][: abs(end - edge) - 15].argmax()
            )
            reach = min(abs(tissue.fovea - cup) - 50, random.uniform(2.5, 4) * abs(end - cup) + 30)
            pace = reach / (COLUMNS / 2) * np.exp(0.15 * waves(random, 50))
            travelled = np.cumsum(pace)
            turn = travelled[int(random.normal(COLUMNS / 2, 25))]
            tissue.take_columns(cup + inward * (3 + np.abs(travelled - turn)))
            tissue.thicken(random.uniform(0, 12) * waves(random, 60), 0.03, 0.3)
            return True
    return False


def _add_disc_at(tissue: Tissue, centre: float, radius: float, random: Generator) -> None:
    """The nerve fibres heap up, the layers end, vessels cast shadows and the cup falls away."""
    distance = np.abs(COLUMN - centre)
    rim = np.exp(-0.5 * ((distance - radius) / (radius * random.uniform(0.4, 1))) ** 2)
    heap = random.uniform(5, 40) * rim * (1 + random.uniform(-0.6, 0.6) * np.sign(COLUMN - centre))
    heap = smoothed(heap, 6)
    tissue.thicken(heap, 0.03, 0.15)
    fibres = (tissue.surface < ROW) & (tissue.surface + 1.3 * heap > ROW)
    tissue.paint(fibres * 0.8, random.uniform(0.6, 1), random, 2)
    nerve = (distance < radius + (tissue.band - ROW).clip(0) * 0.25) & (tissue.surface < ROW)
    tissue.paint(nerve, random.uniform(0.5, 0.95), random, 3)
    inside = ramp(distance, radius + 6, radius - 6)
    streaks = np.clip(random.uniform(0.3, 0.9) + 0.35 * waves(random, random.uniform(3, 12)), 0, 1)
    fading = ramp(ROW - tissue.surface, random.uniform(5, 40), random.uniform(50, 130))
    tissue.dim(inside * fading * streaks)
    tissue.forget(distance < radius + 10, LESION | EVIDENCE | BRUCH_KNOWN)
    width = radius * random.uniform(0.4, 1.1)
    cup = ramp(np.abs(COLUMN - centre - random.normal(0, radius / 6)), width, width / 5)
    cup = random.uniform(0, 140) * smoothed(cup, 4) * (1 + 0.1 * waves(random, 5))
    tissue.lift(np.broadcast_to(-cup, tissue.pixels.shape))


def add_hyaloid(tissue: Tissue, random: Generator) -> None:
    """The back of the vitreous, which comes away from most older retinas."""
    gap = random.uniform(5, 55) + random.uniform(3, 20) * waves(random, 60)
    line = np.abs(ROW - (smoothed(tissue.surface, 25) - gap)) < random.uniform(0.8, 2)
    tissue.paint(line & (tissue.surface - 2 > ROW), random.uniform(0.15, 0.5), random)
