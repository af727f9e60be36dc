"""One made-up training scan from one real one. It stays with that scan's patient."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from circwave import phantom
from circwave.networks.base import FAULTS
from circwave.preprocessing.retina import Retina
from circwave.results import AMD, DME, NORMAL
from circwave.training.lesson import ABNORMAL, NO_CLASS, Kind, Lesson
from circwave.training.synthetic import anatomy, lesions
from circwave.training.synthetic.junk import JUNK
from circwave.training.synthetic.other_diseases import OTHER_DISEASES
from circwave.training.synthetic.scanners import rescan, tight_rows
from circwave.training.synthetic.tissue import COLUMNS, Tissue

FROM_HEALTHY = (Kind.HEALTHY, Kind.DISEASED, Kind.OTHER)


def possible_kinds(classes: Sequence[str]) -> list[Kind]:
    kinds = [Kind.RESCANNED, Kind.JUNK]
    if NORMAL in classes:
        kinds.append(Kind.HEALTHY)
        if {AMD, DME} & set(classes):
            kinds.append(Kind.DISEASED)
        if set(classes) <= {NORMAL, AMD, DME}:  # else a drawn disease might be one of the classes
            kinds.append(Kind.OTHER)
    return kinds


def make_variant(
    kind: Kind, real: Lesson, retina: Retina, classes: Sequence[str], random: Generator
) -> Lesson:
    if kind == Kind.JUNK:
        fault = str(random.choice(list(JUNK), p=[0.5, 0.12, 0.12, 0.12, 0.14]))
        return Lesson(JUNK[fault](retina, random), NO_CLASS, kind, fault=FAULTS.index(fault))
    if kind == Kind.RESCANNED:
        made = replace(_moved(real, retina, random), kind=kind)
    elif kind != Kind.OTHER and random.random() < 0.04:
        made = _from_phantom(kind, classes, random)
    else:
        made = _drawn(kind, Tissue.of(retina), classes, random)
    pixels = rescan(made.pixels, random) if random.random() < 0.5 else made.pixels
    return replace(made, pixels=pixels)


def _moved(real: Lesson, retina: Retina, random: Generator) -> Lesson:
    """An outlined lesion goes anywhere across the scan; other scans are cropped or left whole."""
    if real.lesions is not None and real.lesions.any():
        tissue = Tissue.of(retina, real.lesions)
        in_lesion = np.flatnonzero(tissue.lesions.any(0))
        if len(in_lesion):
            centre, reach = random.choice(in_lesion), random.uniform(90, 220, 2)
            first, last = max(centre - reach[0], 0), min(centre + reach[1], COLUMNS - 1)
            anatomy.fold_columns(tissue, first, last, random)
            if tissue.lesions[:, 60:-60].sum() > 60:
                pixels, mask = tissue.as_acquired(random)
                # The part kept may not be the part that showed new vessels.
                return replace(real, pixels=pixels, lesions=mask, neovascular=None)
    rows = tight_rows(retina, random) if random.random() < 0.5 else slice(None)
    outlines = None if real.lesions is None else real.lesions[rows]
    return replace(real, pixels=retina.cleaned[rows], lesions=outlines)


def _drawn(kind: Kind, tissue: Tissue, classes: Sequence[str], random: Generator) -> Lesson:
    """Healthy and sick share every step but the lesion, so nothing else gives the class away."""
    if kind == Kind.HEALTHY and random.random() < 0.13:
        anatomy.circle_the_disc(tissue, random)
        pixels = tissue.pixels.clip(0, 255).astype(np.uint8)
        return Lesson(pixels, NO_CLASS, Kind.JUNK, fault=FAULTS.index("circle"))
    if kind != Kind.OTHER and random.random() < 0.65:
        anatomy.leave_the_fovea(tissue, random)
    target = classes.index(NORMAL)
    if kind == Kind.OTHER:
        OTHER_DISEASES[random.integers(len(OTHER_DISEASES))](tissue, random)
        target = ABNORMAL
    elif kind == Kind.DISEASED:
        disease = random.choice([name for name in (AMD, DME) if name in classes])
        target = classes.index(disease)
        if disease == DME:
            lesions.add_oedema(tissue, random)
        else:
            (lesions.add_drusen if random.random() < 0.85 else lesions.add_atrophy)(tissue, random)
    for add, chance in (
        (anatomy.add_vessels, 0.6),
        (anatomy.add_hyaloid, 0.2),
        (anatomy.add_disc, 0.15),
    ):
        if random.random() < chance:
            add(tissue, random)
    pixels, mask = tissue.as_acquired(random)
    if kind == Kind.OTHER:
        return Lesson(pixels, target, kind)
    return Lesson(pixels, target, kind, lesions=mask, neovascular=False)


def _from_phantom(kind: Kind, classes: Sequence[str], random: Generator) -> Lesson:
    """So that the viewer's sample volume is not refused as unfamiliar."""
    conditions = {NORMAL: "normal"} if kind == Kind.HEALTHY else {AMD: "drusen", DME: "dme"}
    label = str(random.choice([name for name in conditions if name in classes]))
    seed = int(random.integers(1000, 2**31))
    eye = phantom.make_volume(conditions[label], bscans=5, seed=seed, fundus=False)  # type: ignore[arg-type]
    index = int(random.integers(5) if label == NORMAL else eye.lesions.sum((1, 2)).argmax())
    mask = eye.lesions[index].astype(np.uint8)
    return Lesson(
        eye.scan.pixels[index], classes.index(label), kind, lesions=mask, neovascular=False
    )
