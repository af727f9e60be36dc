"""What Heidelberg's VOL and E2E formats share."""

from datetime import date

import numpy as np

from circwave.readers import facts
from circwave.readers.pixels import Grey
from circwave.scan import Pattern

PATTERNS = {
    1: Pattern.LINE,
    2: Pattern.CIRCLE,
    3: Pattern.RASTER,
    4: Pattern.RASTER,
    5: Pattern.RADIAL,
}


def displayed(reflectivity: np.ndarray) -> Grey:
    """The logarithmic grey scale of the scanner's own exports. Unscanned pixels become black."""
    valid = (reflectivity >= 0) & (reflectivity < 1.99)
    level = (np.log(np.where(valid, reflectivity, 0) + 2.44e-4) + 8.3) * (255 / 8.285)
    return level.clip(0, 255).round().astype(np.uint8)


def day_of_ticks(ticks: int) -> date | None:
    """From a Windows FILETIME: tenths of a microsecond since 1601."""
    return facts.plausible_day(date(1601, 1, 1).toordinal() + ticks // 864_000_000_000)


def day_of_serial(days: float) -> date | None:
    """From a Windows OLE date."""
    return facts.plausible_day(date(1899, 12, 30).toordinal() + days)
