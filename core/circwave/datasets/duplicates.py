"""Find B-scans that are the same picture, or the same place in one eye scanned again."""

import tempfile
from collections.abc import Iterable, Iterator

import cv2
import numpy as np
from numpy.typing import NDArray

SIDE = 32
# Among 1,278 Kermany scans, one eye filed under two numbers scores 0.86 or more, and no two
# different eyes score above 0.66.
SAME_PICTURE = 0.82
SKETCH_SIZE = 128
SKETCH_MARGIN = 0.17  # over five standard errors of a sketch's estimate at the threshold
BLOCK = 2048


def signature(pixels: NDArray[np.uint8]) -> NDArray[np.float32]:
    """A unit vector of what varies along the rows. Level layers, which all eyes share, drop out."""
    without_wedges = cv2.threshold(pixels, 249, 0, cv2.THRESH_TOZERO_INV)[1]
    small = cv2.resize(without_wedges, (SIDE, SIDE), interpolation=cv2.INTER_AREA).astype("f4")
    detail = (small - cv2.GaussianBlur(small, (9, 1), 2)).ravel()
    # The floor keeps rounding error in a featureless picture from being scaled up into a pattern.
    return detail / max(float(np.linalg.norm(detail)), 1.0)


def similar_pairs(
    signatures: Iterable[NDArray[np.float32]], count: int
) -> Iterator[tuple[int, int]]:
    """Pairs (i, j), i < j, of nearly identical pictures.

    All pairs are screened on short random projections; the signatures wait on disk and are read
    back only to confirm a candidate.
    """
    if count < 2:
        return
    projection = np.random.default_rng(0).standard_normal((SIDE**2, SKETCH_SIZE), dtype=np.float32)
    sketches = np.empty((count, SKETCH_SIZE), np.float32)
    with tempfile.TemporaryFile() as store:
        for index, vector in enumerate(signatures):
            store.write(vector.astype(np.float16).tobytes())
            sketch = vector @ projection
            sketches[index] = sketch / max(float(np.linalg.norm(sketch)), 1e-6)

        def stored(index: int) -> NDArray[np.float32]:
            store.seek(index * 2 * SIDE**2)
            return np.frombuffer(store.read(2 * SIDE**2), np.float16).astype(np.float32)

        for i, j in _candidates(sketches):
            if stored(i) @ stored(j) >= SAME_PICTURE:
                yield i, j


def _candidates(sketches: NDArray[np.float32]) -> Iterator[tuple[int, int]]:
    for top in range(0, len(sketches), BLOCK):
        for left in range(top, len(sketches), BLOCK):
            scores = sketches[top : top + BLOCK] @ sketches[left : left + BLOCK].T
            for place in np.flatnonzero(scores > SAME_PICTURE - SKETCH_MARGIN).tolist():
                row, column = divmod(place, scores.shape[1])
                if top + row < left + column:
                    yield top + row, left + column
