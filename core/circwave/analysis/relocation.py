"""Find the retina again, by the network's lines, where the graph search has missed it."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from circwave.preprocessing.baseline import fit_baseline
from circwave.preprocessing.geometry import Geometry
from circwave.preprocessing.retina import Retina
from circwave.preprocessing.window import ABOVE, SHAPE
from circwave.results import LayerGuide

# In rows of the window: Bruch's membrane lies this far under a right baseline, give or take.
USUAL_DEPTH, ASTRAY = 3, 14
MOST_ASTRAY = 0.15  # of the columns, before the retina is looked for again
FRAME = 1.5  # rows; a line nearer than this to the window's edge may lie beyond it


def share_astray(lines: NDArray[np.float32]) -> float:
    """The share of a window in which the retina is not where it should be.

    `lines` are a prediction's: (ILM or Bruch's membrane, row or spread, column).
    """
    (ilm, _), (bruch, _) = lines
    return float(np.mean((abs(bruch - ABOVE - USUAL_DEPTH) > ASTRAY) | (ilm < FRAME)))


def relocated(retina: Retina, lines: NDArray[np.float32], overview: Geometry) -> Retina:
    """The retina as the network saw it in the whole picture."""
    surface, floor = (_rows_in_scan(rows, overview) for rows in lines[:, 0])
    thickness = max(float(np.quantile(floor - surface, 0.2)), 1.0)
    band = floor - 0.06 * thickness  # the middle of the pigment epithelium
    strength = (0.6 / (1 + lines[1, 1])).astype(np.float32)
    baseline = fit_baseline(band, strength, thickness)
    return replace(retina, surface=surface, band=band, baseline=baseline, thickness=thickness)


def layer_guide(lines: NDArray[np.float32], geometry: Geometry) -> LayerGuide:
    rows, spread = lines[1]
    step = (geometry.above + geometry.below) / SHAPE[0]
    spread = np.where(rows > SHAPE[0] - FRAME, np.inf, spread * step)
    ilm, bruch = (_rows_in_scan(line, geometry) for line in lines[:, 0])
    return LayerGuide(_columns(len(rows), geometry), ilm, bruch, spread)


def _columns(count: int, geometry: Geometry) -> NDArray[np.float64]:
    return geometry.left - 0.5 + (np.arange(count) + 0.5) * (geometry.right - geometry.left) / count


def _rows_in_scan(rows: NDArray[np.float32], geometry: Geometry) -> NDArray[np.float64]:
    top = geometry.baseline_at(_columns(len(rows), geometry)) - geometry.above
    return (top + rows * (geometry.above + geometry.below) / SHAPE[0]).astype(np.float64)
