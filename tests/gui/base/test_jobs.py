import threading

import pytest
from PySide6.QtCore import QEvent, QObject

from circwave.errors import CircWaveError
from circwave_gui.base.jobs import Worker, worker_threads


@pytest.fixture
def worker(state):
    return Worker(state, "test")


def settle(qtbot):
    qtbot.waitUntil(lambda: not worker_threads())
    qtbot.wait(1)


def test_work_runs_elsewhere_and_is_delivered_here_in_order(qtbot, worker):
    seen = []

    def work(job):
        job.report("half")
        return threading.current_thread()

    worker.submit(work, lambda t: seen.extend([t, threading.current_thread()]), None, seen.append)
    assert worker.busy
    settle(qtbot)
    assert seen[0] == "half"
    assert seen[1] is not threading.main_thread()
    assert seen[2] is threading.main_thread()
    assert not worker.busy


@pytest.mark.parametrize(("keep_all", "expected"), [(False, [2]), (True, [0, 1, 2])])
def test_the_newest_request_wins_unless_all_are_kept(qtbot, state, keep_all, expected):
    worker, seen = Worker(state, "test", keep_all=keep_all), []
    for number in range(3):
        worker.submit(lambda _, number=number: number, seen.append)
    settle(qtbot)
    assert seen == expected


def test_a_result_already_on_its_way_is_still_dropped(qtbot, worker):
    seen = []
    worker.submit(lambda job: job.report("stale"), seen.append, None, seen.append)
    for thread in worker_threads():
        thread.join()
    worker.drop()
    settle(qtbot)
    assert seen == []


def test_cancelled_work_still_hands_over_what_it_has(qtbot, worker):
    seen, asked = [], threading.Event()
    worker.submit(lambda job: asked.wait(10) and job.cancelled(), seen.append)
    worker.cancel()
    asked.set()
    settle(qtbot)
    assert seen == [True]


def test_nothing_reaches_a_destroyed_owner(qtbot, qapp):
    owner, seen, gone = QObject(), [], threading.Event()
    job = Worker(owner, "test").submit(lambda _: gone.wait(10), seen.append)
    owner.deleteLater()
    qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gone.set()
    settle(qtbot)
    assert job.cancelled()
    assert seen == []


def test_a_fault_is_a_sentence_and_a_bug_is_raised_too(qtbot, state):
    worker, seen = Worker(state, "test", keep_all=True), []

    def refuse(_):
        raise CircWaveError("a.dcm is empty.")

    with qtbot.captureExceptions() as raised:
        worker.submit(refuse, None, seen.append)
        worker.submit(lambda _: 1 / 0, None, seen.append)
        settle(qtbot)
    assert seen == ["a.dcm is empty.", "An unexpected error stopped the work."]
    assert [kind for kind, *_ in raised] == [ZeroDivisionError]
