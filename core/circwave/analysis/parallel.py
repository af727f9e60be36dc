"""Batches side by side, one core each.

The network's layers are too small for torch to spread well over cores, and its threads wait
for each other badly on a busy machine.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from math import ceil
from threading import Barrier, Lock
from typing import TypeVar

import numpy as np
import torch

MOST_THREADS = 16  # beyond this, Python's lock is the limit
LARGEST_KEPT_BYTES = 30 * 2**20
Item = TypeVar("Item")
Output = TypeVar("Output")
_building = Lock()  # `cache` alone lets two first callers build a pool each


def parallel_map(work: Callable[[Item], Output], items: Iterable[Item]) -> Iterator[Output]:
    """Like `map`. Items are taken only just before their turn, so callers share the threads."""
    with _building:
        pool, size = _pool()
    pending: deque[Future[Output]] = deque()
    for item in items:
        pending.append(pool.submit(work, item))
        if len(pending) > size:
            yield pending.popleft().result()
    for future in pending:
        yield future.result()


def even_batches(items: Sequence[Item], most: int) -> Iterator[Sequence[Item]]:
    """As many for each thread, and of about one size, so that the threads end together."""
    threads = thread_count()
    count = min(ceil(len(items) / (most * threads)) * threads, len(items))
    for number in range(count):
        yield items[number * len(items) // count : (number + 1) * len(items) // count]


def thread_count() -> int:
    with _building:
        return _pool()[1]


@cache
def _pool() -> tuple[ThreadPoolExecutor, int]:
    threads = torch.get_num_threads()
    size = min(threads, MOST_THREADS)
    everyone = Barrier(size)
    # glibc hands freed memory back to the system unless it has seen a larger block freed, so
    # without this every batch would fault its maps in anew.
    np.empty(LARGEST_KEPT_BYTES, np.uint8)

    def keep_to_one_core(_: int) -> None:
        torch.get_num_threads()  # a thread's first call would undo the next line
        torch.set_num_threads(1)
        everyone.wait()

    pool = ThreadPoolExecutor(size, "circwave-batch")
    list(pool.map(keep_to_one_core, range(size)))
    torch.set_num_threads(threads)  # which is also the default of threads started later
    return pool, size
