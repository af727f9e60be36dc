from itertools import count
from threading import Barrier, Event, current_thread

import pytest

from circwave.workers import Workers

PATIENCE_S = 20  # only a failing test waits so long


@pytest.mark.parametrize("threads", [1, 2, 5])
def test_work_within_work_ends_in_order_though_every_thread_is_taken(threads):
    workers = Workers(threads)

    def row(first):
        return list(workers.map(lambda second: first * second, range(9)))

    assert list(workers.map(row, range(12))) == [[a * b for b in range(9)] for a in range(12)]


def test_idle_threads_help_with_work_within_work():
    workers, everyone = Workers(3), Barrier(3, timeout=PATIENCE_S)

    def meet(_):
        everyone.wait()
        return current_thread()

    (threads,) = workers.map(lambda _: set(workers.map(meet, range(3))), [None])
    assert len(threads) == 3


def test_only_prepared_threads_work():
    prepared = set()
    workers = Workers(2, lambda: prepared.add(current_thread()))
    assert len(prepared) == 2
    assert set(workers.map(lambda _: current_thread(), range(50))) <= prepared


def test_items_are_taken_only_just_ahead():
    items = count()
    assert next(Workers(3).map(abs, items)) == 0
    assert next(items) == 4


def test_large_items_wait_for_each_other_and_hold_no_small_ones_back():
    shares, begun, together = [0.6, 0.6, 5, 0.1, 0.1, 0.1], [], Barrier(3, timeout=PATIENCE_S)

    def work(share):
        begun.append(share)
        if share < 0.5:
            together.wait()

    counts = [len(begun) for _ in Workers(3).map(work, shares, share=float)]
    assert counts == [1, 2, 3, 6, 6, 6]


def test_what_has_not_begun_is_dropped_on_closing():
    workers, closed, begun = Workers(1), Event(), []

    def items():
        yield 0
        workers._pool.submit(closed.wait, PATIENCE_S)  # another caller's work comes between
        yield 1

    outputs = workers.map(begun.append, items())
    next(outputs)
    outputs.close()
    closed.set()
    list(workers.map(begun.append, [2]))
    assert begun == [0, 2]


def test_an_error_within_reaches_the_caller_and_the_threads_live_on():
    workers = Workers(2)
    with pytest.raises(ZeroDivisionError):
        list(workers.map(lambda n: list(workers.map(lambda m: 1 / m, range(n, 4))), range(4)))
    assert list(workers.map(abs, [-1, -2])) == [1, 2]
