"""Which pixels of a B-scan an anonymised report may show. No Qt."""

import cv2
import numpy as np
from numpy.typing import NDArray

from circwave.measurement.tracing import trace
from circwave.preprocessing.retina import locate_retina

# Lengths are shares of the retina's thickness, which is about 280 µm, so they need no spacing.
_OVER_ILM = 0.03
_UNDER_BRUCH = 0.25  # the inner choroid

_BLUR = 2.0  # pixels, against speckle
_LIT = 0.2  # of the way from the vitreous's grey to the outer band's
_NEAR_BAND = 0.08  # of the picture's height

_FUNDUS_CONTRAST = 35  # grey levels over the vitreous
_VESSEL_WIDTH = 15  # pixels

# Letters, in pixels of a picture up to `_USUAL_WIDTH` wide.
_USUAL_WIDTH = 1024
_STROKE_WIDTH, _STROKE_HEIGHT = 7, 5
_STROKE_CONTRAST = 60  # grey levels against both sides, all the way down
_STROKE_RANGE = 30  # grey levels along a stroke: ink is even, speckle is not
_WORD_GAP = 41
_TALLEST_LETTER = 20
_WORD_REACH = 5  # heights of a letter
_LEAST_STROKES = 3  # in a line of text


def tissue_mask(
    bscan: NDArray[np.uint8], axial: float | None = None, lateral: float | None = None
) -> NDArray[np.bool_]:
    """From the ILM to just under Bruch's membrane, less any lettering there. Spacing is in µm.

    It is empty for a picture in which no retina can be traced.
    """
    across = _without_fundus(bscan)
    mask, vitreous = np.zeros(bscan.shape, bool), np.uint8(np.percentile(bscan[:, across], 25))
    # The ILM would be traced along the top of whatever is drawn over the retina.
    drawn = lettering(bscan[:, across]) | _afloat(bscan[:, across])
    lines = trace(np.where(drawn, vitreous, bscan[:, across]), axial, lateral)
    sure = np.flatnonzero(lines.ilm_reliable)
    if sure.size:
        columns = np.arange(sure[0], sure[-1] + 1)
        ilm = np.maximum(lines.ilm[columns], np.interp(columns, sure, lines.ilm[sure]))
        thickness = np.percentile((lines.bruch - lines.ilm)[sure], 25)
        top, bottom = ilm - _OVER_ILM * thickness, lines.bruch[columns] + _UNDER_BRUCH * thickness
        rows = np.arange(len(bscan))[:, None]
        mask[:, across.start + columns] = (rows >= top) & (rows <= bottom)
        mask[:, across] &= ~drawn
    return mask


def _afloat(bscan: NDArray[np.uint8]) -> NDArray[np.bool_]:
    """What is bright and lies clear above the retina, such as a label, a logo or a faint name."""
    retina = locate_retina(bscan)
    if retina is None:
        return np.zeros(bscan.shape, bool)
    columns = np.linspace(retina.left, retina.right - 1, len(retina.band)).astype(int)
    band = retina.band.clip(0, len(bscan) - 1).astype(int)
    smooth = cv2.GaussianBlur(bscan, (0, 0), _BLUR)
    dark = np.percentile(smooth, 25)
    lit = smooth > dark + _LIT * (np.median(smooth[band, columns]) - dark)
    count, patches = cv2.connectedComponents(lit.astype(np.uint8))
    # Tissue that fluid has lifted off the outer band still comes near it somewhere.
    outer = np.interp(np.arange(bscan.shape[1]), columns, band) - _NEAR_BAND * len(bscan)
    afloat = np.arange(count) > 0
    afloat[patches[np.arange(len(bscan))[:, None] > outer]] = False
    return afloat[patches]


def _without_fundus(picture: NDArray[np.uint8]) -> slice:
    """The widest run of columns that get dark somewhere: a fundus image is lit all the way down."""
    floors = np.percentile(picture[: len(picture) * 3 // 4], 25, axis=0)  # above any footer
    floors = cv2.medianBlur(floors.astype(np.uint8)[None], _VESSEL_WIDTH)[0]
    dark = floors <= np.percentile(floors, 25) + _FUNDUS_CONTRAST
    runs = np.flatnonzero(np.diff(dark, prepend=False, append=False)).reshape(-1, 2)
    return slice(*max(runs.tolist(), key=lambda run: run[1] - run[0]))


def lettering(bscan: NDArray[np.uint8]) -> NDArray[np.bool_]:
    """The rows of thin, even, upright strokes, light or dark. Retinal layers lie level instead."""
    found = np.zeros(bscan.shape, bool)
    for scale in range(1, 2 + bscan.shape[1] // _USUAL_WIDTH):
        for picture in (bscan, 255 - bscan):
            for left, top, width, height in _lines_of_strokes(picture, scale):
                # Round and slanted letters have no upright, so a word may reach further.
                size = min(height, _TALLEST_LETTER * scale)
                rows = slice(max(top - size // 2, 0), top + height + size // 2 + 1)
                reach = _WORD_REACH * size
                found[rows, max(left - reach, 0) : left + width + reach] = True
    return found


def _lines_of_strokes(picture: NDArray[np.uint8], scale: int) -> list[list[int]]:
    def box(width: int, height: int) -> NDArray[np.uint8]:
        return np.ones((height * scale | 1, width * scale | 1), np.uint8)

    upright = box(1, _STROKE_HEIGHT)[:, :1]
    thin = cv2.morphologyEx(picture, cv2.MORPH_TOPHAT, box(_STROKE_WIDTH, 1)[:1])
    even = cv2.morphologyEx(picture, cv2.MORPH_GRADIENT, upright) <= _STROKE_RANGE
    middles = even & (cv2.erode(thin, upright) >= _STROKE_CONTRAST)
    strokes = cv2.dilate(middles.astype(np.uint8), upright)
    joined = cv2.morphologyEx(strokes, cv2.MORPH_CLOSE, box(_WORD_GAP, 1)[:1])
    boxes = cv2.connectedComponentsWithStats(joined)[2][1:, :4].tolist()
    return [
        [left, top, width, height]
        for left, top, width, height in boxes
        if cv2.connectedComponents(strokes[top : top + height, left : left + width])[0]
        > _LEAST_STROKES  # the background is counted too
    ]
