import tracemalloc

import pytest

from circwave.errors import CircWaveError
from circwave.readers import read_scan


def refusal(path, *series, **options):
    """The message with which a file is refused."""
    with pytest.raises(CircWaveError) as raised:
        read_scan(path, *series, **options)
    return str(raised.value)


def traced(work):
    """What `work` returns, and the most bytes that it held."""
    tracemalloc.start()
    try:
        return work(), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def spacing_of(scan):
    return scan.spacing.axial, scan.spacing.lateral, scan.spacing.between
