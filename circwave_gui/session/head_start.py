"""Decodes the first scan on the command line while Qt is still loading."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from circwave.errors import CircWaveError
from circwave.readers import Series, find_series
from circwave.scan import Scan


class HeadStart:
    def __init__(self, path: Path) -> None:
        pool = ThreadPoolExecutor(1, "circwave-head-start")
        self._first = pool.submit(_first_scan, path.absolute())
        pool.shutdown(wait=False)

    def reader(self, series: Series) -> Callable[[], Scan]:
        """Like `series.load`, and instant if that is the scan already read."""

        def read() -> Scan:
            scan = self._first.result()
            same = scan and (scan.source, scan.series) == (series.source, series.index)
            return scan if scan and same and series.shape == scan.pixels.shape else series.load()

        return read


def _first_scan(path: Path) -> Scan | None:
    try:
        return next(iter(find_series(path))).load()
    except CircWaveError:
        return None  # told when the window gets to it
