"""Batches side by side, one core each.

The network's layers are too small for torch to spread well over cores, and its threads wait
for each other badly on a busy machine.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from threading import Barrier
from typing import TypeVar

import torch

MOST_LANES = 8  # beyond this, Python's lock is the limit
Item = TypeVar("Item")
Result = TypeVar("Result")


def in_lanes(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Like `map`. Items are taken only just before their turn, so callers share the lanes."""
    pool, lanes = _lanes()
    pending: deque[Future[Result]] = deque()
    for item in items:
        pending.append(pool.submit(work, item))
        if len(pending) > lanes:
            yield pending.popleft().result()
    for future in pending:
        yield future.result()


@cache
def _lanes() -> tuple[ThreadPoolExecutor, int]:
    threads = torch.get_num_threads()
    lanes = min(threads, MOST_LANES)
    everyone = Barrier(lanes)

    def keep_to_one_core(_: int) -> None:
        torch.get_num_threads()  # a thread's first call would undo the next line
        torch.set_num_threads(1)
        everyone.wait()

    pool = ThreadPoolExecutor(lanes, "circwave-lane")
    list(pool.map(keep_to_one_core, range(lanes)))
    torch.set_num_threads(threads)  # which is also the default of threads started later
    return pool, lanes
