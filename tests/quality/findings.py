"""Measures of findings, outlines and Bruch's membrane. All are against people's labels."""

import cv2
import numpy as np

from circwave.datasets.masks import read_mask
from circwave.findings import FLUIDS, PED, mask_value
from circwave.measurement import measure
from circwave.scan import Scan, Spacing
from tests.quality.measures import grade

KERMANY_UM = 3.87
ASTRAY_UM = 50


def pictures_in(folder):
    return [cv2.imread(str(file), 0) for file in sorted(folder.rglob("*.*g"))]


def outlined(examples):
    """Pictures and masks of the examples that people outlined."""
    pairs = ((example.pixels(), read_mask(example)) for example in examples)
    return [(pixels, mask) for pixels, mask in pairs if mask is not None]


def cirrus_cysts(data):
    masks = sorted((data / "masks/cirrus-cysts").rglob("*.png"))
    scans = (next((data / "cirrus" / mask.parent.name).glob(f"{mask.stem}.*")) for mask in masks)
    return [
        (cv2.imread(str(s), 0), cv2.imread(str(m), 0)) for s, m in zip(scans, masks, strict=True)
    ]


def overlap(drawn, truth, finding):
    """Twice the shared area, and the sum of both."""
    drawn, truth = drawn == mask_value(finding), truth == mask_value(finding)
    return 2 * (drawn & truth).sum(), drawn.sum() + truth.sum()


def dice(analyser, pairs, finding):
    """Pooled over the scans. A refused one outlines nothing."""
    results = grade(analyser, [pixels for pixels, _ in pairs])
    areas = [
        overlap(result.mask.on_scan() if result.mask else 0 * truth, truth, finding)
        for result, (_, truth) in zip(results, pairs, strict=True)
    ]
    return np.divide(*np.sum(areas, 0))


def has_fluid(result):
    return any(name in result.findings for name in FLUIDS)


def misnamed(result, disease):
    """Called normal, or given a verdict that neither is the disease nor lists it as a finding."""
    return result.reason is None and disease not in result.findings


def bruch_under_detachments(analyser, pairs):
    """The shares of columns under outlined detachments where the line is astray but drawn as
    reliable, and where it is marked. The outline's underside stands for the membrane."""
    astray, marked = [], []
    for pixels, mask in pairs:
        scan = Scan(pixels[None], spacing=Spacing(KERMANY_UM))
        line = measure(scan, analysis=analyser.analyse(scan, heatmaps=False)).layers.bruch
        detached = mask == mask_value(PED)
        under = detached.any(0)
        error = abs(line.rows[0] - (len(mask) - 1 - detached[::-1].argmax(0))) * KERMANY_UM
        astray += list(((error > ASTRAY_UM) & line.reliable[0])[under])
        marked += list(~line.reliable[0][under])
    return np.mean(astray), np.mean(marked)
