from concurrent.futures import ThreadPoolExecutor, wait

import pytest

from circwave import foreground


@pytest.fixture(autouse=True)
def idle_afterwards():
    yield
    foreground.idle()


def test_a_worker_waits_until_the_frame_is_drawn(monkeypatch):
    monkeypatch.setattr(foreground, "LONGEST_S", 60)
    foreground.busy()
    with ThreadPoolExecutor(1) as pool:
        worker = pool.submit(foreground.give_way)
        assert not wait([worker], 0.05).done
        foreground.idle()
        assert wait([worker], 30).done


def test_a_window_that_stays_busy_does_not_hold_it_again(monkeypatch):
    monkeypatch.setattr(foreground, "LONGEST_S", 0)
    foreground.busy()
    monkeypatch.setattr(foreground, "LONGEST_S", 60)
    foreground.busy()
    with ThreadPoolExecutor(1) as pool:
        done = wait([pool.submit(foreground.give_way)], 30).done
        foreground.idle()
    assert done


def test_the_thread_that_draws_never_waits_for_itself(monkeypatch):
    monkeypatch.setattr(foreground._idle, "wait", lambda _: pytest.fail("it waited"))
    foreground.busy()
    foreground.give_way()
