"""What Heidelberg's VOL and E2E formats share."""

from collections.abc import Sequence
from datetime import date

import numpy as np

from circwave.readers import facts, geometry
from circwave.readers.pixels import Grey
from circwave.scan import Pattern

PATTERNS = {
    1: Pattern.LINE,
    2: Pattern.CIRCLE,
    3: Pattern.RASTER,
    4: Pattern.RASTER,
    5: Pattern.RADIAL,
}
_DISC_CIRCLES = 3


def displayed(reflectivity: np.ndarray) -> Grey:
    """The logarithmic grey scale of the scanner's own exports. Unscanned pixels become black."""
    valid = (reflectivity >= 0) & (reflectivity < 1.99)
    level = (np.log(np.where(valid, reflectivity, 0) + 2.44e-4) + 8.3) * (255 / 8.285)
    return level.clip(0, 255).round().astype(np.uint8)


def has_circles(ends: Sequence[Sequence[float]]) -> bool:
    """The disc protocol is a star of lines and then circles, which have a centre for an end."""
    lines = np.asarray(ends, float).reshape(-1, 2, 2)
    if len(lines) <= _DISC_CIRCLES + 1 or not (np.abs(lines) < 1e6).all():
        return False
    star, circles = geometry.usable(lines[:-_DISC_CIRCLES]), lines[-_DISC_CIRCLES:]
    if star is None or geometry.pattern_of(star) is not Pattern.RADIAL:
        return False
    length = geometry.lengths(star).min()
    return bool((geometry.lengths(circles) < 0.75 * length).all())


def day_of_ticks(ticks: int) -> date | None:
    """From a Windows FILETIME: tenths of a microsecond since 1601."""
    return facts.plausible_day(date(1601, 1, 1).toordinal() + ticks // 864_000_000_000)


def day_of_serial(days: float) -> date | None:
    """From a Windows OLE date."""
    return facts.plausible_day(date(1899, 12, 30).toordinal() + days)
