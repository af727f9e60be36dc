"""Find B-scans that are the same picture, or the same place in one eye scanned again."""

from collections.abc import Iterator
from typing import IO

import cv2
import numpy as np
from numpy.typing import NDArray

SIDE = 32
# Among 1,278 Kermany scans, one eye filed under two numbers scores 0.86 or more, and no two
# different eyes score above 0.66.
SAME_PICTURE = 0.82
SKETCH_SIZE = 128
SKETCH_MARGIN = 0.17  # over five standard errors of a sketch's estimate at the threshold
WEDGE_WHITE = 249  # grey levels; white wedges would make unlike pictures alike
BLOCK = 2048


def signature(pixels: NDArray[np.uint8]) -> NDArray[np.float32]:
    """A unit vector of what varies along the rows. Level layers, which all eyes share, drop out."""
    without_wedges = cv2.threshold(pixels, WEDGE_WHITE, 0, cv2.THRESH_TOZERO_INV)[1]
    small = cv2.resize(without_wedges, (SIDE, SIDE), interpolation=cv2.INTER_AREA).astype("f4")
    detail = (small - cv2.GaussianBlur(small, (9, 1), 2)).ravel()
    # The floor keeps rounding error in a featureless picture from being scaled up into a pattern.
    return detail / max(float(np.linalg.norm(detail)), 1.0)


class Signatures:
    """All pairs are screened on short random projections. The signatures themselves wait in
    `store`, an empty file, and are read back only to confirm a candidate."""

    def __init__(self, count: int, store: IO[bytes]) -> None:
        random = np.random.default_rng(0)
        self._projection = random.standard_normal((SIDE**2, SKETCH_SIZE), dtype=np.float32)
        self._sketches = np.empty((count, SKETCH_SIZE), np.float32)
        self._store, self._count = store, 0

    def add(self, pixels: NDArray[np.uint8]) -> None:
        vector = signature(np.ascontiguousarray(pixels))
        self._store.write(vector.astype(np.float16).tobytes())
        sketch = vector @ self._projection
        self._sketches[self._count] = sketch / max(float(np.linalg.norm(sketch)), 1e-6)
        self._count += 1

    def similar_pairs(self, groups: NDArray[np.intp]) -> Iterator[tuple[int, int]]:
        """Nearly identical pictures in different groups. Within a volume, most are alike."""
        for top in range(0, self._count, BLOCK):
            for left in range(top, self._count, BLOCK):
                scores = self._sketches[top : top + BLOCK] @ self._sketches[left : left + BLOCK].T
                close = np.flatnonzero(scores > SAME_PICTURE - SKETCH_MARGIN)
                first, second = top + close // scores.shape[1], left + close % scores.shape[1]
                new = (first < second) & (groups[first] != groups[second])
                for i, j in zip(first[new].tolist(), second[new].tolist(), strict=True):
                    if self._stored(i) @ self._stored(j) >= SAME_PICTURE:
                        yield i, j

    def _stored(self, index: int) -> NDArray[np.float32]:
        self._store.seek(index * 2 * SIDE**2)
        return np.frombuffer(self._store.read(2 * SIDE**2), np.float16).astype(np.float32)
