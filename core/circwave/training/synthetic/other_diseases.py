"""Abnormal retinas that are neither AMD nor DME. They must not pass as normal."""

import numpy as np
from numpy.random import Generator

from circwave.findings import HOLE, IRF, MEMBRANE, OCCLUSION
from circwave.networks.base import UNKNOWN_DISEASE
from circwave.training.pixel_labels import ILM_KNOWN, LESION
from circwave.training.synthetic.lesions import add_cysts, detach
from circwave.training.synthetic.tissue import (
    COLUMN,
    COLUMNS,
    ROW,
    Array,
    Tissue,
    bell,
    dome,
    ramp,
    smoothed,
    waves,
)


def add_hole(tissue: Tissue, random: Generator) -> None:
    """A macular hole, through every layer or, one time in four, only the inner ones."""
    centre, waist = tissue.fovea, random.uniform(6, 40)
    swelling = random.uniform(10, 65)
    tissue.thicken(swelling * bell(centre, waist + random.uniform(12, 35)), 0.35, 0.8)
    for side in (-1, 1):
        if random.random() < 0.7:
            cysts = add_cysts(tissue, centre + side * (waist + 18), 14, swelling * 0.7, random)
            tissue.mark(cysts, IRF)
    depth = tissue.depth
    narrowest = random.uniform(0.3, 0.7)
    half_width = waist + random.uniform(20, 110) * (depth - narrowest) ** 2
    floor = tissue.band - (random.uniform(18, 26) if random.random() < 0.25 else 4)
    hole = (np.abs(COLUMN - centre) < half_width) & (depth > -0.1) & (floor > ROW)
    tissue.paint(hole, 0, random)
    tissue.forget(hole, LESION)
    tissue.forget(hole.max(0), ILM_KNOWN)
    tissue.mark((np.abs(COLUMN - centre) < half_width + 10) & (depth > 0) & (floor > ROW))
    tissue.dim(-random.uniform(0, 0.6) * dome(centre, waist, 0.3) * (floor < ROW))


def add_detachment(tissue: Tissue, random: Generator) -> None:
    """Fluid under an otherwise healthy retina, as in central serous disease."""
    half_width = random.uniform(30, 220)
    centre = tissue.fovea + random.normal(0, 40)
    height = half_width * random.uniform(0.2, 0.8) * dome(centre, half_width, random.uniform(1, 2))
    detach(tissue, height, random)


def add_membrane(tissue: Tissue, random: Generator) -> None:
    """An epiretinal membrane: a taut bright line over a puckered, thick retina with no pit."""
    centre, width = tissue.fovea, random.uniform(50, 120)
    thickness = tissue.band - tissue.surface
    filled = (smoothed(thickness, 60) - thickness).clip(0)
    tissue.thicken(filled + random.uniform(18, 55) * bell(centre, width), 0.15, 0.75)
    tissue.mark(lay_membrane(tissue, random))


def lay_membrane(tissue: Tissue, random: Generator) -> Array:
    """The line and the pucker alone. Returns where they are."""
    centre, width = random.normal(COLUMNS / 2, 40), random.uniform(50, 120)
    taut = smoothed(tissue.surface, 10) - 1
    pucker = np.abs(waves(random, 2.5)) * random.uniform(1.5, 6) * bell(centre, 1.3 * width)
    tissue.thicken(-pucker, 0, 0.3)
    line = (np.abs(ROW - taut) < 1.3) & (np.abs(COLUMN - centre) < 1.8 * width)
    tissue.paint(line, random.uniform(0.8, 1.2), random, 0.6)
    return (np.abs(ROW - taut - 4) < 9) & line.any(0)


def lose_photoreceptors(tissue: Tissue, random: Generator) -> None:
    """As in retinitis pigmentosa, which spares an island at the fovea."""
    lost = 1 - ramp(dome(tissue.fovea, random.uniform(15, 110)), 0, 0.6)
    thinning = lost * (tissue.band - tissue.surface) * random.uniform(0.28, 0.4)
    tissue.lift(-smoothed(thinning, 8) * (tissue.band - 3 > ROW))


def starve_inner_layers(tissue: Tissue, random: Generator) -> None:
    """As in an artery occlusion: swollen, bright inner layers that shade the outer ones."""
    spared = 1 - bell(tissue.fovea, 18)
    tissue.thicken(random.uniform(10, 35) * spared, 0.05, 0.5)
    inner = (tissue.depth > 0) & (tissue.depth < 0.62)
    tissue.paint(inner * spared * 0.55, random.uniform(0.85, 1.1), random, 2)
    tissue.dim(spared * ramp(tissue.depth, 0.55, 0.7) * random.uniform(0.2, 0.5))
    tissue.mark(inner & (spared > 0.5))


DRAWINGS = (  # each with its class, and as often as it is to be drawn
    *[(add_hole, HOLE)] * 3,
    *[(add_detachment, UNKNOWN_DISEASE)] * 3,
    *[(add_membrane, MEMBRANE)] * 2,
    (lose_photoreceptors, UNKNOWN_DISEASE),
    (starve_inner_layers, OCCLUSION),
)
