"""Signs of dry AMD and of DME, drawn into healthy scans."""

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


def add_drusen(tissue: Tissue, random: Generator) -> None:
    """Mounds that lift the pigment epithelium off Bruch's membrane and squeeze the layers above."""
    height = np.zeros(COLUMNS, np.float32)
    middle, spread = random.uniform(110, COLUMNS - 110), random.uniform(25, 110)
    for number in range(random.choice([1, 1, 2, 3, 4, 6, 9])):
        half_width = np.exp(random.uniform(np.log(4), np.log(28)))
        tall = np.clip(half_width * random.uniform(0.35, 1.3), 4 if number else 6, 34)
        centre = np.clip(random.normal(middle, spread), 60, COLUMNS - 60)
        height = np.maximum(height, tall * dome(centre, half_width, random.uniform(0.8, 1.8)))
    height = smoothed(height, 1.2)

    floor = tissue.band + random.uniform(3, 6)
    outer = ramp((ROW + height - tissue.surface) / (tissue.band - tissue.surface), 0.3, 0.78)
    inner = smoothed(height, 10) * random.uniform(0.1, 0.7)
    tissue.lift((outer * height + (1 - outer) * inner) * (floor > ROW))
    tissue.paint((floor - height < ROW) & (floor - 1 > ROW), random.uniform(0.3, 0.7), random)
    tissue.paint((np.abs(ROW - floor) < 1) & (height > 3), random.uniform(0.5, 0.9), random)
    photoreceptors = np.abs(ROW - (floor - height - 17)) < 5
    tissue.dim(photoreceptors * ramp(height, 3, 14) * random.uniform(0, 0.5))
    tissue.mark((floor - height - 8 < ROW) & (floor > ROW) & (height > 3))


def add_atrophy(tissue: Tissue, random: Generator) -> None:
    """Geographic atrophy: the outer layers are lost and light floods the choroid."""
    patch = ramp(dome(random.uniform(150, COLUMNS - 150), random.uniform(25, 130)), 0, 0.3)
    lost = patch * (tissue.band - tissue.surface) * random.uniform(0.25, 0.42)
    floor = tissue.band + 2
    tissue.lift(-smoothed(lost, 4) * (floor > ROW))
    tissue.dim(patch * (np.abs(ROW - floor - 1) < 4) * random.uniform(0, 0.4))
    flood = patch * np.clip(1 + 0.3 * waves(random, 2.5), 0.2, 2) * random.uniform(0.4, 1.3)
    tissue.dim(-flood * ramp(ROW - floor, 4, 12) * ramp(ROW - floor, 130, 50))
    tissue.mark((patch > 0.5) & (np.abs(ROW - floor) < 12))


def add_oedema(tissue: Tissue, random: Generator) -> None:
    """Swelling with cysts in the nuclear layers, hard exudates, or both."""
    centre, width = int(random.uniform(90, COLUMNS - 90)), random.uniform(14, 70)
    swelling = np.exp(random.uniform(np.log(3), np.log(90)))
    rise = swelling * bell(centre, width) * (1 + 0.08 * waves(random, 12))
    tissue.thicken(rise, 0.42, 0.78)
    if swelling < 9 and random.random() < 0.3:
        tissue.mark(_add_exudates(tissue, centre, width / 2, random))
        return
    spongy = swelling > 16 and random.random() < 0.3
    if spongy:
        outer = (np.abs(tissue.depth - 0.62) < 0.17) & (rise > 0.4 * swelling)
        tissue.dim(outer * ramp(rise, 0.4 * swelling, swelling) * random.uniform(0, 0.5))
        tissue.mark(outer)
    else:
        tissue.mark(add_cysts(tissue, centre, width, swelling, random))
    if spongy or random.random() < 0.4:
        _add_exudates(tissue, centre, width, random)
    if swelling > 35 and random.random() < 0.3:
        half_width = width * random.uniform(0.4, 1)
        tissue.mark(detach(tissue, random.uniform(12, 45) * dome(centre, half_width, 1.5), random))


def detach(tissue: Tissue, height: Array, random: Generator) -> Array:
    """Lift the retina off a smooth pigment epithelium with clear fluid."""
    floor = tissue.band - random.uniform(3, 6)
    tissue.lift(height * (floor > ROW))
    fluid = (floor - height < ROW) & (floor > ROW)
    tissue.paint(fluid, random.uniform(0, 0.1), random)
    return fluid


def add_cysts(
    tissue: Tissue, centre: float, width: float, swelling: float, random: Generator
) -> Array:
    cysts = np.zeros(tissue.pixels.shape, bool)
    for depth, size in ((0.36, 0.5), (0.6, 1))[random.integers(2) :][: random.integers(1, 3)]:
        column = centre - width * random.uniform(0.2, 1)
        for _ in range(random.integers(1, 4) if swelling < 9 else random.integers(2, 9)):
            nearness = np.exp(-0.5 * ((column - centre) / width) ** 2)
            half_height = 3.5 + size * swelling * nearness * random.uniform(0.2, 0.55)
            half_width = np.clip(half_height * random.uniform(0.3, 0.8), 2, 22)
            at = int(np.clip(column + half_width, 0, COLUMNS - 1))
            row = (
                tissue.surface[at] + random.normal(depth, 0.03) * (tissue.band - tissue.surface)[at]
            )
            cysts |= ellipse(at, row, half_width, half_height)
            column = at + half_width + random.uniform(0.5, 5)
    cysts = np.take_along_axis(cysts, _wobble(random), 0) & (np.abs(tissue.depth - 0.48) < 0.36)
    tissue.paint(cysts * random.uniform(0.85, 1), random.uniform(0, 0.13), random)
    return cysts


def _wobble(random: Generator) -> Array:
    return np.clip(ROW + waves(random, 2.5), 0, len(ROW) - 1).astype(int)


def _add_exudates(tissue: Tissue, centre: float, width: float, random: Generator) -> Array:
    spots = np.zeros(tissue.pixels.shape, bool)
    for _ in range(random.integers(3, 14)):
        at = int(np.clip(random.normal(centre, width), 0, COLUMNS - 1))
        row = tissue.surface[at] + random.uniform(0.4, 0.75) * (tissue.band - tissue.surface)[at]
        radius = random.uniform(0.9, 3)
        spots |= ellipse(at, row, radius, radius * random.uniform(1, 2))
        if radius > 2:
            tissue.dim((np.abs(COLUMN - at) < radius) * (row + radius < ROW) * 0.35)
    tissue.paint(spots, random.uniform(0.8, 1.3), random, 0.6)
    return spots
