"""Batches side by side, one core each.

The network's layers are too small for torch to spread well over cores, and its threads wait
for each other badly on a busy machine.
"""

import ctypes
import sys
from collections.abc import Iterator, Sequence
from functools import cache
from math import ceil
from threading import Lock
from typing import TypeVar

import torch

from circwave.workers import Workers

MOST_THREADS = 16  # beyond this, Python's lock is the limit
M_TOP_PAD, M_MMAP_THRESHOLD = -2, -3  # glibc's numbers for those settings
Item = TypeVar("Item")
_building = Lock()  # `cache` alone lets two first callers build a pool each


def analysis_workers() -> Workers:
    with _building:
        return _workers()


def even_batches(items: Sequence[Item], most: int, threads: int) -> Iterator[Sequence[Item]]:
    """As many for each thread, and of about one size, so that the threads end together."""
    count = min(ceil(len(items) / (most * threads)) * threads, len(items))
    for number in range(count):
        yield items[number * len(items) // count : (number + 1) * len(items) // count]


@cache
def _workers() -> Workers:
    threads = torch.get_num_threads()
    _keep_freed_memory()
    workers = Workers(min(threads, MOST_THREADS), _keep_to_one_core)
    torch.set_num_threads(threads)  # which is also the default of threads started later
    return workers


def _keep_to_one_core() -> None:
    torch.get_num_threads()  # a thread's first call would undo the next line
    torch.set_num_threads(1)


def _keep_freed_memory() -> None:
    """Or glibc hands it back to the system, and every batch faults its maps in anew."""
    if sys.platform == "linux":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(M_MMAP_THRESHOLD, 2**25)
        mallopt(M_TOP_PAD, 2**26)
