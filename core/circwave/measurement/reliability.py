"""Where the traced lines can be believed. Lengths are in a section's rows and columns."""

import cv2
import numpy as np
from numpy.typing import NDArray

from circwave.measurement.section import COLUMN, ROW, Section

THINNEST, THICKEST = 70 / ROW, 1500 / ROW
LONGEST_BRIDGE = round(1600 / COLUMN)  # of Bruch's membrane, unseen between two seen stretches
SHORTEST_STRETCH = round(450 / COLUMN)
SHARPEST_BEND = 0.07  # of Bruch's membrane, in rows per column squared
LEAST_CONTRAST = 20  # grey levels from the vitreous to the RPE


def reliable_columns(
    section: Section, ilm: NDArray, rpe: NDArray, bruch: NDArray, rival: NDArray
) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """For the ILM and for Bruch's membrane. Neither is reliable anywhere in a picture that does
    not show a sharp retina the right way up. `rival` is a course that fits about as well."""
    across = section.along(ilm, -16, 8)
    step = across[:, 17:21].mean(axis=1) - across[:, 11:14].mean(axis=1)
    ilm_faults = (
        (ilm < section.ceiling + 5)
        | (_around(step, 5) < 0.1)
        | (_around(across[:, :12].mean(axis=1), 9) > 0.36)  # tissue over it
        | (_around(abs(np.gradient(ilm)), 3) > 6.5)
    )
    bruch_faults = (
        (bruch > section.image.shape[1] - 4)
        | (bruch - ilm < THINNEST)
        | (bruch - ilm > THICKEST)
        | (abs(rival - bruch) > 8)
        | (bruch < rpe - 10)
        | ~_bruch_supported(section, rpe, bruch)
        | widen(_around(abs(np.gradient(np.gradient(bruch))), 9) > SHARPEST_BEND, 8)
    )
    ilm_reliable, bruch_reliable = _clear_of(ilm_faults), _clear_of(bruch_faults)
    both = ilm_reliable & bruch_reliable
    # A wide lesion can hide most of Bruch's membrane, but then the surface is plain to see.
    enough = both.mean() >= (0.25 if ilm_reliable.mean() > 0.85 else 0.5)
    believed = enough and _is_retina(section, ilm, rpe, bruch, both)
    return ilm_reliable & believed, bruch_reliable & believed


def widen(mask: NDArray[np.bool_], columns: int) -> NDArray[np.bool_]:
    return np.convolve(mask, np.ones(2 * columns + 1))[columns : columns + len(mask)] > 0


def _bruch_supported(section: Section, rpe: NDArray, bruch: NDArray) -> NDArray[np.bool_]:
    """Where it shows under the RPE, and between such places if it shows there now and then."""

    def level(first: int, last: int) -> NDArray:
        return _around(section.along(bruch, first, last).mean(axis=1), 13)

    band, under = level(-6, -1), level(2, 7)
    # A scar, or choroid lit through lost RPE, is bright for far deeper than the RPE.
    as_band = (band > 0.3) & (under < 0.85 * band) & (level(-36, -22) < 0.9 * band)
    as_line = level(-2, 0) - np.maximum(level(-7, -4), level(2, 4)) > 0.035
    as_band &= (abs(bruch - rpe) < 5) & (bruch - section.surface > 30)
    as_line &= (under > 0.08) & _bridged(as_band, len(bruch), 40)
    return _bridged(as_band | as_line, LONGEST_BRIDGE, 5)


def _clear_of(faults: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """The stretches that keep a margin from every fault and are long enough to mean something."""
    half = SHORTEST_STRETCH // 2
    return widen(~widen(faults, half + 2), half)


def _is_retina(
    section: Section, ilm: NDArray, rpe: NDArray, bruch: NDArray, where: NDArray[np.bool_]
) -> bool:
    """Clear vitreous, darker layers over a bright band, and under it a choroid that fades."""

    def level(line: NDArray, first: int, last: int) -> float:
        return float(np.median(section.along(line, first, last)[where].mean(axis=1)))

    vitreous = section.along(ilm, -60, -10)[where]
    vitreous = vitreous[ilm[where] > 60] if np.any(ilm[where] > 60) else vitreous
    band = level(rpe, -6, -1)
    nuclei = min(level(ilm + share * (rpe - ilm), -2, 3) for share in (0.4, 0.55, 0.7))
    surface = section.along(ilm, -16, 16)[where].mean(axis=0)
    return (
        section.contrast >= LEAST_CONTRAST
        and float(np.median(vitreous.mean(axis=1))) < 0.2
        and float(np.median(vitreous[:, -20:].std(axis=1))) < 0.2
        and np.diff(surface).max() > 0.1 * np.ptp(surface)  # not blurred
        and level(ilm, 2, 24) > 0.15
        and nuclei < 0.8 * band
        and level(bruch, 3, 12) > 0.1
        and level(bruch, 90, 120) < 0.5 * band
    )


def _bridged(seen: NDArray[np.bool_], longest: int, beyond: int) -> NDArray[np.bool_]:
    """The seen columns, the gaps between them up to `longest`, and some columns `beyond` them."""
    result = widen(seen, beyond)
    places = np.flatnonzero(seen)
    gaps = np.diff(places)
    for gap in np.flatnonzero((gaps > 1) & (gaps <= longest)):
        result[places[gap] : places[gap + 1]] = True
    return result


def _around(values: NDArray, columns: int) -> NDArray:
    return cv2.blur(values[None], (columns, 1))[0]
