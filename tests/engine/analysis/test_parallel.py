import threading
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import pytest

from circwave.analysis import parallel


def test_two_first_callers_build_one_pool(monkeypatch):
    built, second = [], threading.Event()

    def build():
        built.append(pool)
        if len(built) > 1:
            second.set()
        second.wait(0.2)  # gives the other caller its chance
        return pool, 1

    monkeypatch.setattr(parallel, "_pool", cache(build))
    with ThreadPoolExecutor(1) as pool, ThreadPoolExecutor(2) as callers:
        answers = list(callers.map(lambda n: list(parallel.parallel_map(abs, [-n, 3])), (1, 2)))
    assert answers == [[1, 3], [2, 3]] and len(built) == 1


@pytest.mark.parametrize("count", [0, 1, 3, 16, 17, 49, 130])
def test_every_thread_gets_as_many_batches_of_about_one_size(count, monkeypatch):
    monkeypatch.setattr(parallel, "thread_count", lambda: 4)
    batches = list(parallel.even_batches(range(count), 8))
    sizes = {len(batch) for batch in batches}
    assert [item for batch in batches for item in batch] == list(range(count))
    assert len(batches) == count or len(batches) % 4 == 0
    assert sizes <= {count // max(len(batches), 1) + more for more in (0, 1)}
    assert sizes <= set(range(1, 9))
