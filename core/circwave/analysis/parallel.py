"""Batches side by side, one core each.

The network's layers are too small for torch to spread well over cores, and its threads wait
for each other badly on a busy machine.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from math import ceil
from threading import Lock
from typing import TypeVar

import numpy as np
import torch

from circwave.workers import Workers

MOST_THREADS = 16  # beyond this, Python's lock is the limit
LARGEST_KEPT_BYTES = 30 * 2**20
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
    # glibc hands freed memory back to the system unless it has seen a larger block freed, so
    # without this every batch would fault its maps in anew.
    np.empty(LARGEST_KEPT_BYTES, np.uint8)
    workers = Workers(min(threads, MOST_THREADS), _keep_to_one_core)
    torch.set_num_threads(threads)  # which is also the default of threads started later
    return workers


def _keep_to_one_core() -> None:
    torch.get_num_threads()  # a thread's first call would undo the next line
    torch.set_num_threads(1)
