"""One B-scan as the report shows it."""

from dataclasses import dataclass, replace
from math import ceil

import numpy as np
from numpy.typing import NDArray

from circwave.masks import Mask
from circwave.results import Analysis, Evidence
from circwave.scan import Scan
from circwave_gui.widgets.outlines import Outline, outlines_of

_LONGEST_SIDE = 2048  # pixels; about 280 dpi across the whole page


@dataclass(frozen=True, eq=False)
class Figure:
    index: int
    plain: NDArray[np.uint8]
    heated: NDArray[np.uint8] | None  # RGB; None for a B-scan that was not graded
    disease: str | None  # whose evidence that is
    retina: tuple[int, int]  # the rows that must stay in view
    shrunk: int = 1  # pixels of the scan along the side of one of these
    outlines: tuple[Outline, ...] = ()


def figure_of(
    scan: Scan, analysis: Analysis, index: int, mask: Mask | None = None, *, only_tissue: bool
) -> Figure | None:
    """With `only_tissue`, all else is black. Where none is found there is then no figure, since
    nothing says where in the picture a name might be."""
    from circwave.export.heat import overlay
    from circwave.pipeline.heat_target import bscan_target
    from circwave_gui.report.tissue import tissue_mask

    shrunk = ceil(max(scan.pixels.shape[1:]) / _LONGEST_SIDE)
    result, plain = analysis.bscans[index], _shrink(scan.pixels[index], shrunk)
    if result is None or result.evidence is None:
        return None if only_tissue else Figure(index, plain, None, None, (0, len(plain)), shrunk)
    evidence = _laid_on(result.evidence, plain, shrunk)
    disease = bscan_target(result, analysis)
    heated = overlay(plain, evidence.on_scan(disease)) if disease else None
    lesions = (
        mask.on_scan()[::shrunk, ::shrunk][: len(plain), : plain.shape[1]] if mask else 0 * plain
    )
    if only_tissue:
        axial, lateral = (
            size and size * shrunk for size in (scan.spacing.axial, scan.spacing.lateral)
        )
        shown = tissue_mask(plain, axial, lateral)
        plain, heated = plain * shown, None if heated is None else heated * shown[..., None]
        lesions = lesions * shown  # an outline could trace a letter
    else:
        shown = evidence.geometry.to_scan(np.full((256, 2), 255, np.uint8)) > 0  # to the model
    if not (rows := np.flatnonzero(shown.any(axis=1))).size:
        return None
    retina, outlines = (
        (int(rows[0]), int(rows[-1]) + 1),
        outlines_of(Mask.of(np.ascontiguousarray(lesions))),
    )
    return Figure(index, plain, heated, disease, retina, shrunk, outlines)


def _shrink(pixels: NDArray[np.uint8], times: int) -> NDArray[np.uint8]:
    import cv2

    rows, columns = (max(side // times, 1) for side in pixels.shape)
    return np.asarray(cv2.resize(pixels, (columns, rows), interpolation=cv2.INTER_AREA), np.uint8)


def _laid_on(evidence: Evidence, pixels: NDArray[np.uint8], shrunk: int) -> Evidence:
    was, (rows, columns) = evidence.geometry, pixels.shape
    left = min(was.left // shrunk, columns - 1)
    geometry = replace(
        was,
        shape=(rows, columns),
        left=left,
        right=max(was.right // shrunk, left + 1),
        baseline=((was.baseline + 0.5) / shrunk - 0.5).astype(np.float32),
        above=was.above / shrunk,
        below=was.below / shrunk,
    )
    return replace(evidence, geometry=geometry)
