"""Lay one tracing of vessels on another. Places are complex numbers, x + iy, in µm.

Coarse copies are correlated at each angle. From the best fit, small patches find their own
shifts, and the eyes are the same only if many patches agree on one shift, turn and scale.
"""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from circwave.follow_up.maps import lattice, sampled
from circwave.foreground import give_way
from circwave.measurement.thickness_map import ThicknessMap

COARSE = 4  # points of a tracing in one of the coarse copy
PADDED = 144  # coarse points; leaves room for a shift of half the picture
ANGLES = np.arange(-30, 31, 2.0)  # degrees
PATCH, PATCH_REACH = 40, 10  # points of a tracing: a patch's side, and how far it may move
LEAST_LIKENESS = 0.5  # correlation, for a patch to count as found
AGREEING = 1.5  # points from where the fit puts it
LEAST_AGREEING, LEAST_SHARE = 8, 0.3  # patches, and of those that hold vessels
MOST_STRETCH = 0.12


@dataclass(frozen=True)
class Fit:
    """A place in the second tracing is `turn * place + offset` of that in the first."""

    turn: complex
    offset: complex
    agreeing: int  # patches
    tried: int

    @property
    def holds(self) -> bool:
        enough = self.agreeing >= max(LEAST_AGREEING, LEAST_SHARE * self.tried)
        return enough and abs(abs(self.turn) - 1) <= MOST_STRETCH


def register(first: ThicknessMap, second: ThicknessMap) -> Fit:
    fit = _by_patches(first, second, _coarsely(first, second))
    return _by_patches(first, second, fit) if fit.agreeing >= LEAST_AGREEING / 2 else fit


def _coarsely(first: ThicknessMap, second: ThicknessMap) -> Fit:
    one, other = _coarse(first), _coarse(second)
    target, middle = _spectrum(other), (len(one) - 1) / 2
    best = (-np.inf, 0.0, 0j)
    for angle in ANGLES:
        give_way()
        turning = cv2.getRotationMatrix2D((middle, middle), -angle, 1)
        turned = _spectrum(cv2.warpAffine(one, turning, one.shape))
        product = cv2.mulSpectrums(target, turned, 0, conjB=True)
        _, peak, _, place = cv2.minMaxLoc(cv2.idft(product, flags=cv2.DFT_REAL_OUTPUT))
        if peak > best[0]:
            best = peak, angle, complex(*((np.array(place) + PADDED // 2) % PADDED - PADDED // 2))
    turn, half = np.exp(1j * np.radians(best[1])), (len(first.values) - 1) / 2 * (1 + 1j)
    here, there = (complex(*each.origin) + each.step * half for each in (first, second))
    return Fit(turn, there + best[2] * COARSE * second.step - turn * here, 0, 0)


def _coarse(tracing: ThicknessMap) -> NDArray:
    small = cv2.resize(
        np.nan_to_num(tracing.values), None, None, 1 / COARSE, 1 / COARSE, cv2.INTER_AREA
    )
    return small - cv2.GaussianBlur(small, (0, 0), 2)


def _spectrum(picture: NDArray) -> NDArray:
    padded = np.zeros((PADDED, PADDED), np.float32)
    padded[: picture.shape[0], : picture.shape[1]] = picture
    return cv2.dft(padded)


def _by_patches(first: ThicknessMap, second: ThicknessMap, guess: Fit) -> Fit:
    places = lattice(second)
    moved = sampled(first, (places - guess.offset) / guess.turn)
    shared = ~np.isnan(moved + second.values)
    one, other = np.nan_to_num(moved), np.pad(np.nan_to_num(second.values), PATCH_REACH)
    pairs, tried = [], 0
    starts = range(len(one) % PATCH // 2, len(one) - PATCH + 1, PATCH)
    for top in starts:
        for left in starts:
            give_way()
            box = np.s_[top : top + PATCH, left : left + PATCH]
            if shared[box].mean() < 0.8 or one[box].std() < 0.4:
                continue
            tried += 1
            around = other[top:, left:][: PATCH + 2 * PATCH_REACH, : PATCH + 2 * PATCH_REACH]
            shift = _peak(cv2.matchTemplate(around, one[box], cv2.TM_CCOEFF_NORMED))
            if shift is not None:
                middle = places[box].mean()
                pairs.append(((middle - guess.offset) / guess.turn, middle + shift * second.step))
    if len(pairs) < 3:
        return Fit(guess.turn, guess.offset, 0, tried)
    here, there = (np.column_stack([each.real, each.imag]) for each in np.array(pairs).T)
    matrix, agree = cv2.estimateAffinePartial2D(
        here, there, ransacReprojThreshold=AGREEING * second.step
    )
    if matrix is None:
        return Fit(guess.turn, guess.offset, 0, tried)
    return Fit(complex(*matrix[:, 0]), complex(*matrix[:, 2]), int(agree.sum()), tried)


def _peak(likeness: NDArray) -> complex | None:
    """Its place from the middle, to a fraction of a point. None if it is low or at the rim."""
    _, best, _, (x, y) = cv2.minMaxLoc(likeness)
    if best < LEAST_LIKENESS or not (0 < x < 2 * PATCH_REACH and 0 < y < 2 * PATCH_REACH):
        return None
    across, down = (
        (after - before) / max(2 * (2 * best - before - after), 1e-6)
        for before, _, after in (likeness[y, x - 1 : x + 2], likeness[y - 1 : y + 2, x])
    )
    return complex(x + across - PATCH_REACH, y + down - PATCH_REACH)
