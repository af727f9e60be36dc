"""Lets a window draw its frame before background work goes on.

A thread's priority is not enough: the window also waits for Python's lock, hundreds of times in a
frame. Without a window, nothing here ever waits.
"""

from threading import Event, current_thread, main_thread
from time import monotonic

LONGEST_S = 0.04  # a window that stays busy does not stop the work
_idle = Event()
_idle.set()
_deadline = 0.0


def busy() -> None:
    global _deadline
    if _idle.is_set():
        _deadline = monotonic() + LONGEST_S
        _idle.clear()


def idle() -> None:
    _idle.set()


def give_way(*_: object) -> None:
    """For workers to call every millisecond or few. It serves as a module's hook too."""
    if not _idle.is_set() and current_thread() is not main_thread():  # which draws
        _idle.wait(_deadline - monotonic())
