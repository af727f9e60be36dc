"""One made-up training scan from one real one. It stays with that scan's patient."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from circwave import phantom
from circwave.findings import HOLE, IRF, MEMBRANE, NEOVASCULAR, OTHER_DISEASES, PED, mask_value
from circwave.networks.base import FAULTS, UNKNOWN_DISEASE
from circwave.preprocessing.retina import Retina
from circwave.results import AMD, DME, NORMAL
from circwave.training.pixel_labels import EVIDENCE, pixel_labels, without
from circwave.training.sample import (
    ABNORMAL,
    NO_CLASS,
    OutlineQuality,
    SampleKind,
    Sign,
    TrainingSample,
    signs_of,
)
from circwave.training.synthetic import anatomy, lesions, other_diseases
from circwave.training.synthetic.junk import JUNK
from circwave.training.synthetic.marks import marked
from circwave.training.synthetic.scanners import rescan, tight_rows
from circwave.training.synthetic.tissue import COLUMNS, Tissue

KNOWN = (NORMAL, AMD, DME, *OTHER_DISEASES)
# The classes whose scans can be made into each kind. Any scan will do for the other kinds.
PARENTS = {
    SampleKind.HEALTHY: (NORMAL,),
    SampleKind.DISEASED: (NORMAL,),
    SampleKind.OTHER: (NORMAL,),
    SampleKind.WORSENED: (AMD, DME, MEMBRANE),
}


def possible_kinds(classes: Sequence[str]) -> list[SampleKind]:
    kinds = [SampleKind.RESCANNED, SampleKind.JUNK, SampleKind.OVERVIEW]
    if {AMD, DME} & set(classes):
        kinds.append(SampleKind.WORSENED)
    if NORMAL in classes:
        kinds.append(SampleKind.HEALTHY)
        if {AMD, DME} & set(classes):
            kinds.append(SampleKind.DISEASED)
        if set(classes) <= set(KNOWN):  # else a drawn disease might be one of the classes
            kinds.append(SampleKind.OTHER)
    return kinds


def make_variant(
    kind: SampleKind,
    real: TrainingSample,
    retina: Retina,
    classes: Sequence[str],
    random: Generator,
) -> TrainingSample:
    if kind == SampleKind.JUNK:
        fault = str(random.choice(list(JUNK), p=[0.5, 0.12, 0.12, 0.12, 0.14]))
        return TrainingSample(
            JUNK[fault](retina, random), NO_CLASS, kind, fault=FAULTS.index(fault)
        )
    assert real.labels is not None
    tissue = Tissue.of(retina, real.labels)
    if kind == SampleKind.RESCANNED:
        made = _moved(real, retina, tissue, random)
    elif kind == SampleKind.WORSENED:
        made = _worsened(real, tissue, classes, random)
    elif kind == SampleKind.OVERVIEW:
        made = _overview(real, retina, tissue, random)
    elif kind != SampleKind.OTHER and random.random() < 0.04:
        made = _from_phantom(kind, classes, random)
    else:
        made = _drawn(kind, tissue, classes, random)
    pixels = rescan(made.pixels, random) if random.random() < 0.5 else made.pixels
    if random.random() < 0.15:
        pixels = _with_marks(
            pixels, retina if pixels.shape == real.pixels.shape else tissue, random
        )
    return replace(made, pixels=pixels, kind=SampleKind.JUNK if made.fault else kind)


def _with_marks(pixels: np.ndarray, lines: Retina | Tissue, random: Generator) -> np.ndarray:
    """Before the retina is found, so that the network also sees what a mark does to that."""
    return marked(pixels, lines.surface, lines.band, random)


def _moved(
    real: TrainingSample, retina: Retina, tissue: Tissue, random: Generator
) -> TrainingSample:
    """An outlined lesion goes anywhere across the scan; other scans are bent, cropped or left."""
    assert real.labels is not None
    in_lesion = np.flatnonzero((tissue.labels & EVIDENCE).any(0))
    if real.outlines >= OutlineQuality.MASK and len(in_lesion) and random.random() < 0.5:
        centre, reach = random.choice(in_lesion), random.uniform(90, 220, 2)
        first, last = max(centre - reach[0], 0), min(centre + reach[1], COLUMNS - 1)
        anatomy.fold_columns(tissue, first, last, random)
        if np.count_nonzero(tissue.labels[:, 60:-60] & EVIDENCE) > 60:
            pixels, labels = tissue.as_acquired(random)
            # The part kept may not be the part that showed the sign.
            signs = {name: sign for name, sign in real.signs.items() if sign != Sign.PRESENT}
            return replace(real, pixels=pixels, labels=labels, signs=signs)
    elif random.random() < 0.3:
        pixels, labels = tissue.as_acquired(random)
        return replace(real, pixels=pixels, labels=labels)
    rows = tight_rows(retina, random) if random.random() < 0.4 else slice(None)
    return replace(real, pixels=retina.cleaned[rows], labels=real.labels[rows])


def _worsened(
    real: TrainingSample, tissue: Tissue, classes: Sequence[str], random: Generator
) -> TrainingSample:
    """Findings that come together in a clinic, but seldom in data with one label a scan."""
    label, signs = classes[real.target], dict(real.signs)
    if label == MEMBRANE and AMD in classes:
        tissue.labels = without(tissue.labels, EVIDENCE)
        lesions.add_drusen(tissue, random, least_height=14)
        real = replace(real, target=classes.index(AMD), outlines=OutlineQuality.MASK)
    elif label != MEMBRANE and random.random() < 0.25:
        other_diseases.lay_membrane(tissue, random)
        signs[MEMBRANE] = Sign.PRESENT
    elif label == DME:
        lesions.worsen_oedema(tissue, random)
    elif label == AMD:
        lesions.add_fluid_beside_detachment(tissue, random)
        signs.pop(NEOVASCULAR, None)
    pixels, labels = tissue.as_acquired(random)
    return replace(real, pixels=pixels, labels=labels, signs=signs)


def _overview(
    real: TrainingSample, retina: Retina, tissue: Tissue, random: Generator
) -> TrainingSample:
    pixels, labels = retina.cleaned, real.labels
    if random.random() < 0.4:
        lesions.add_bullous_detachment(tissue, random)
        pixels, labels = tissue.as_acquired(random)
    return TrainingSample(pixels, NO_CLASS, SampleKind.OVERVIEW, labels)


def _drawn(
    kind: SampleKind, tissue: Tissue, classes: Sequence[str], random: Generator
) -> TrainingSample:
    """Healthy and sick share every step but the lesion, so nothing else gives the class away."""
    if kind == SampleKind.HEALTHY and (fault := _leave_the_macula(tissue, random)):
        closed = tissue.pixels.clip(0, 255).astype(np.uint8)
        pixels = closed if fault == "circle" else tissue.as_acquired(random)[0]
        return TrainingSample(pixels, NO_CLASS, kind, fault=FAULTS.index(fault))
    if kind != SampleKind.OTHER and random.random() < 0.65:
        anatomy.leave_the_fovea(tissue, random)
    label = NORMAL
    if kind == SampleKind.OTHER:
        draw, label = other_diseases.DRAWINGS[random.integers(len(other_diseases.DRAWINGS))]
        draw(tissue, random)
    elif kind == SampleKind.DISEASED:
        label = str(random.choice([name for name in (AMD, DME) if name in classes]))
        if label == DME:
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
    pixels, labels = tissue.as_acquired(random)
    if label not in classes:
        signs = {UNKNOWN_DISEASE: Sign.PRESENT}
        return TrainingSample(pixels, ABNORMAL, kind, labels, signs=signs)
    signs = signs_of(label, "drusen") | {HOLE: Sign.PRESENT if label == HOLE else Sign.ABSENT}
    outlines = OutlineQuality.ROUGH if label in OTHER_DISEASES else OutlineQuality.MASK
    return TrainingSample(pixels, classes.index(label), kind, labels, outlines, signs)


def _leave_the_macula(tissue: Tissue, random: Generator) -> str | None:
    """Now and then, make it a scan of the disc, and name that fault."""
    if random.random() < 0.8 and anatomy.mirror_real_disc(tissue, random):
        return "disc"
    if random.random() > 0.2:
        return None
    fault = str(random.choice(["circle", "disc"]))
    (anatomy.circle_the_disc if fault == "circle" else anatomy.centre_on_disc)(tissue, random)
    return fault


def _from_phantom(kind: SampleKind, classes: Sequence[str], random: Generator) -> TrainingSample:
    """So that the viewer's sample volume is not refused as unfamiliar."""
    conditions = {NORMAL: "normal"} if kind == SampleKind.HEALTHY else {AMD: "drusen", DME: "dme"}
    label = str(random.choice([name for name in conditions if name in classes]))
    seed = int(random.integers(1000, 2**31))
    fovea = (0, random.uniform(-900, 900) if label == DME else 0)  # the rim of a swelling too
    eye = phantom.make_volume(conditions[label], bscans=5, seed=seed, fovea=fovea, fundus=False)  # type: ignore[arg-type]
    index = int(random.integers(5)) if label == NORMAL else 2
    mask = eye.cysts[index] * mask_value(IRF) + eye.drusen[index] * mask_value(PED)
    pixels = eye.scan.pixels[index]
    labels = pixel_labels(pixels, eye.scan.spacing.axial, mask.astype(np.uint8))
    signs = signs_of(label, "drusen")
    return TrainingSample(pixels, classes.index(label), kind, labels, OutlineQuality.MASK, signs)
