"""Signs of AMD and of DME, drawn into real scans."""

import numpy as np
from numpy.random import Generator

from circwave.findings import IRF, PED, SRF
from circwave.training.pixel_labels import LESION, LESION_KNOWN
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


def add_drusen(tissue: Tissue, random: Generator, least_height: float = 6) -> None:
    """Mounds that lift the pigment epithelium off Bruch's membrane and squeeze the layers above."""
    height = np.zeros(COLUMNS, np.float32)
    middle, spread = random.uniform(110, COLUMNS - 110), random.uniform(25, 110)
    for number in range(random.choice([1, 1, 2, 3, 4, 6, 9])):
        half_width = np.exp(random.uniform(np.log(4), np.log(28)))
        tall = np.clip(half_width * random.uniform(0.35, 1.3), 4 if number else least_height, 34)
        centre = np.clip(random.normal(middle, spread), 60, COLUMNS - 60)
        height = np.maximum(height, tall * dome(centre, half_width, random.uniform(0.8, 1.8)))
    if random.random() < 0.15:  # one tall detachment, clear or cloudy
        half_width = random.uniform(25, 110)
        tall = (
            random.uniform(0.5, 1.2)
            * half_width
            * dome(middle, half_width, random.uniform(0.6, 1.2))
        )
        height = np.maximum(height, tall)
    height = smoothed(height, 1.2)
    tallness = float(ramp(height.max(), 34, 50))

    floor = tissue.band + random.uniform(3, 6)
    outer = ramp((ROW + height - tissue.surface) / (tissue.band - tissue.surface), 0.3, 0.78)
    inner = smoothed(height, 10) * max(random.uniform(0.1, 0.7), 0.9 * tallness)
    tissue.lift((outer * height + (1 - outer) * inner) * (floor > ROW))
    content = random.uniform(0.3, 0.7) * (1 - tallness * random.uniform(0.3, 1))
    tissue.paint((floor - height < ROW) & (floor - 1 > ROW), content, random)
    tissue.paint(
        (np.abs(ROW - floor) < 1) & (height > 3), random.uniform(0.5, 0.9) - 0.3 * tallness, random
    )
    photoreceptors = np.abs(ROW - (floor - height - 17)) < 5
    tissue.dim(photoreceptors * ramp(height, 3, 14) * random.uniform(0, 0.5))
    tissue.mark((floor - height - 6 < ROW) & (floor > ROW) & (height > 3), PED)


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
        darkening = random.uniform(0, 0.5)
        tissue.dim(outer * ramp(rise, 0.4 * swelling, swelling) * darkening)
        tissue.mark(outer)
        if darkening > 0.35:  # graders differ on whether that is fluid
            tissue.forget(outer, LESION_KNOWN)
    else:
        tissue.mark(add_cysts(tissue, centre, width, swelling, random), IRF)
    if spongy or random.random() < 0.4:
        _add_exudates(tissue, centre, width, random)
    if swelling > 35 and random.random() < 0.3:
        half_width = width * random.uniform(0.4, 1)
        detach(tissue, random.uniform(12, 45) * dome(centre, half_width, 1.5), random)


def worsen_oedema(tissue: Tissue, random: Generator) -> None:
    """Fluid under the swelling, heavy exudates, or both. Neither makes it AMD."""
    centre = 60 + int(np.argmax(smoothed(tissue.band - tissue.surface, 20)[60:-60]))
    chance = random.random()
    if chance < 0.6:
        for _ in range(random.integers(1, 4)):
            near = centre + random.normal(0, 40)
            tissue.mark(_add_exudates(tissue, near, random.uniform(8, 50), random, largest=7))
    if chance > 0.35:
        half_width = random.uniform(15, 90)
        height = random.uniform(8, 55) * dome(centre, half_width, random.uniform(1, 2))
        detach(tissue, height, random)


def add_fluid_beside_detachment(tissue: Tissue, random: Generator) -> None:
    """On the pigment epithelium, where that lies flat."""
    lifted = (tissue.holding(PED) | tissue.holding(SRF)).max(0)
    beside = random.choice(np.flatnonzero(lifted)) if lifted.any() else tissue.fovea
    half_width = random.uniform(25, 110)
    height = random.uniform(6, 35) * dome(beside + random.normal(0, 40), half_width, 1.2)
    detach(tissue, height * ramp(smoothed(lifted, 4), 0.5, 0), random)


def add_bullous_detachment(tissue: Tissue, random: Generator) -> None:
    """So high and wide that little light comes back from under it."""
    shape = dome(
        random.uniform(120, COLUMNS - 120), random.uniform(120, 330), random.uniform(0.8, 1.6)
    )
    tissue.dim(shape * ramp(ROW - tissue.band, -30, -8) * random.uniform(0.2, 0.75))
    swelling = random.uniform(0, 70)
    tissue.thicken(swelling * shape * (1 + 0.2 * waves(random, 12)), 0.1, 0.8)
    inner = (tissue.depth > 0) & (tissue.depth < 0.5)
    tissue.paint(inner * shape * random.uniform(0, 0.7), random.uniform(0.8, 1.2), random, 2)
    room = max(float(tissue.surface.min()) - 15, 0)
    detach(tissue, random.uniform(0.3, 1) * room * shape, random)


def detach(tissue: Tissue, height: Array, random: Generator) -> None:
    """Lift the retina off a smooth pigment epithelium with clear or cloudy fluid."""
    floor = tissue.band - random.uniform(3, 6)
    tissue.lift(height * (floor > ROW))
    fluid = (floor - height < ROW) & (floor > ROW)
    tissue.paint(fluid, random.uniform(0, 0.1) + random.choice([0, 0, 0.12]), random)
    # Outer segments hang into it.
    shaggy = floor - height + np.minimum(height / 3, random.uniform(0, 7)) * abs(waves(random, 1.5))
    tissue.paint(fluid & (shaggy > ROW), random.uniform(0.4, 0.8), random)
    tissue.mark(fluid, SRF)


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
    faint = random.random() < 0.3
    opacity = random.uniform(0.45, 0.85) if faint else random.uniform(0.85, 1)
    tissue.paint(cysts * opacity, random.uniform(0, 0.13), random, 1.5 if faint else 0.8)
    return cysts


def _wobble(random: Generator) -> Array:
    return np.clip(ROW + waves(random, 2.5), 0, len(ROW) - 1).astype(int)


def _add_exudates(
    tissue: Tissue, centre: float, width: float, random: Generator, largest: float = 3
) -> Array:
    spots = np.zeros(tissue.pixels.shape, bool)
    for _ in range(random.integers(3, 14)):
        at = int(np.clip(random.normal(centre, width), 0, COLUMNS - 1))
        row = tissue.surface[at] + random.uniform(0.4, 0.75) * (tissue.band - tissue.surface)[at]
        radius = random.uniform(0.9, largest)
        spots |= ellipse(at, row, radius, radius * random.uniform(1, 2))
        if radius > 2:
            tissue.dim((np.abs(COLUMN - at) < radius) * (row + radius < ROW) * 0.35)
    spots = np.take_along_axis(spots, _wobble(random), 0)
    tissue.paint(spots, random.uniform(0.8, 1.3), random, 0.6)
    tissue.forget(spots, LESION)
    return spots
