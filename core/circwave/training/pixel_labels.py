"""All that is known of each pixel of a training scan, as the bits of one byte.

One plane goes through every warp together with its picture. Zero means that nothing is known.
"""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from circwave.findings import PED, mask_value
from circwave.masks import NOT_LOOKED_AT
from circwave.measurement.tracing import trace
from circwave.preprocessing.baseline import fit_baseline

LESION = 0b11  # a mask's value
LESION_KNOWN = 1 << 2
EVIDENCE = 1 << 3  # where the heat map of the scan's own disease belongs
UNDER_ILM, ILM_KNOWN = 1 << 4, 1 << 5
UNDER_BRUCH, BRUCH_KNOWN = 1 << 6, 1 << 7

# As shares of the retina's thickness: how far a point of Bruch's membrane may lie from the smooth
# curve through the others, and how far outside the retina there is surely no lesion.
OFF_THE_CURVE, CLEAR_OF_RETINA = 0.11, 0.15
LONGEST_BRIDGE = 0.3  # of the width, between two stretches where Bruch's membrane is known
MIDDLE = 0.8  # of the width; a disease of the macula is not looked for at the scan's ends


def pixel_labels(
    pixels: NDArray[np.uint8], axial_um: float | None, mask: NDArray[np.uint8] | None
) -> NDArray[np.uint8]:
    """Labels (row, column) from a lesion mask, if there is one, and from the layer tracing.

    The lines are model-labelled: the tracing's where it is reliable, and for Bruch's membrane
    the underside of any outlined detachment.
    """
    mask = np.full_like(pixels, NOT_LOOKED_AT) if mask is None else mask
    lesions = np.where(mask == NOT_LOOKED_AT, 0, mask).astype(np.uint8)
    traced = trace(pixels, axial_um, None)
    thickness = max(float(np.quantile(traced.bruch - traced.ilm, 0.35)), 1)
    bruch, bruch_known = _bruch(traced.bruch, traced.bruch_reliable, lesions, thickness)
    row, margin = np.arange(len(pixels))[:, None], CLEAR_OF_RETINA * thickness
    outside = (traced.ilm_reliable & (row < traced.ilm - margin)) | (
        bruch_known & (row > bruch + margin)
    )
    lesions[outside] = 0
    _deepen_detachments(lesions, bruch, bruch_known, thickness)
    bits = (
        (LESION_KNOWN, (mask != NOT_LOOKED_AT) | outside),
        (EVIDENCE, lesions > 0),
        (UNDER_ILM, row > traced.ilm),
        (ILM_KNOWN, traced.ilm_reliable),
        (UNDER_BRUCH, row > bruch),
        (BRUCH_KNOWN, bruch_known),
    )
    for bit, where in bits:
        lesions |= where * np.uint8(bit)
    return lesions


def without(labels: NDArray[np.uint8], bits: int, where: Any = True) -> NDArray[np.uint8]:
    return labels & ~(where * np.uint8(bits))


def with_evidence_at_depths(
    labels: NDArray[np.uint8], top: float, bottom: float
) -> NDArray[np.uint8]:
    """Between two depths, from 0 at the ILM to 1 at Bruch's membrane, clear of the scan's ends."""
    ilm, bruch = ((labels & bit == 0).sum(0) for bit in (UNDER_ILM, UNDER_BRUCH))
    depth = (np.arange(len(labels))[:, None] - ilm) / np.maximum(bruch - ilm, 1)
    inside = (top < depth) & (depth < bottom) & (abs(np.linspace(-1, 1, len(ilm))) < MIDDLE)
    return without(labels, EVIDENCE) | inside * np.uint8(EVIDENCE)


def _deepen_detachments(
    lesions: NDArray[np.uint8], bruch: NDArray[Any], known: NDArray[np.bool_], thickness: float
) -> None:
    """Masks often miss the dark depths of a tall detachment, which reach Bruch's membrane."""
    under_one = np.maximum.accumulate(lesions == mask_value(PED)) & (
        np.arange(len(lesions))[:, None] < bruch
    )
    missed = (under_one & (lesions != mask_value(PED))).sum(0) > 2 * OFF_THE_CURVE * thickness
    lesions[under_one & missed & known] = mask_value(PED)


def _bruch(
    rows: NDArray[Any], reliable: NDArray[np.bool_], lesions: NDArray[np.uint8], thickness: float
) -> tuple[NDArray[Any], NDArray[np.bool_]]:
    detached = lesions == mask_value(PED)
    underside = len(lesions) - 1 - detached[::-1].argmax(0)
    # Outlines are loose, so the tracing stands wherever it roughly agrees with them.
    moved = detached.any(0) & ~(reliable & (abs(rows - underside) < OFF_THE_CURVE * thickness))
    rows, known = np.where(moved, underside, rows), reliable | moved
    if not known.any():
        return rows, known
    curve = fit_baseline(rows, known.astype(np.float32), thickness)
    known &= (abs(rows - curve) < OFF_THE_CURVE * thickness) | (reliable & ~moved & (rows > curve))
    if not known.any():
        return rows, known
    columns = np.arange(len(rows))
    rows = curve + np.interp(columns, columns[known], (rows - curve)[known])
    span = np.ones((1, int(LONGEST_BRIDGE * len(rows)) | 1), np.uint8)
    bridged = cv2.morphologyEx(known.astype(np.uint8)[None], cv2.MORPH_CLOSE, span)[0] > 0
    return rows, bridged & (columns >= columns[known][0]) & (columns <= columns[known][-1])
