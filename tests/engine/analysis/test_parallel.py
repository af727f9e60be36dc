import threading
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import pytest

from circwave.analysis import parallel


def test_two_first_callers_build_one_pool(monkeypatch):
    built, second = [], threading.Event()

    def build():
        built.append(object())
        if len(built) > 1:
            second.set()
        second.wait(0.2)  # gives the other caller its chance
        return built[-1]

    monkeypatch.setattr(parallel, "_workers", cache(build))
    with ThreadPoolExecutor(2) as callers:
        answers = list(callers.map(lambda _: parallel.analysis_workers(), (1, 2)))
    assert answers == built * 2


@pytest.mark.parametrize("count", [0, 1, 3, 16, 17, 49, 130])
def test_every_thread_gets_as_many_batches_of_about_one_size(count):
    batches = list(parallel.even_batches(range(count), 8, threads=4))
    sizes = {len(batch) for batch in batches}
    assert [item for batch in batches for item in batch] == list(range(count))
    assert len(batches) == count or len(batches) % 4 == 0
    assert sizes <= {count // max(len(batches), 1) + more for more in (0, 1)}
    assert sizes <= set(range(1, 9))
