import threading
from concurrent.futures import ThreadPoolExecutor
from functools import cache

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
