"""Threads that share out work, and the work within that work."""

from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from threading import Barrier, Thread, current_thread
from typing import TypeVar

Item = TypeVar("Item")
Output = TypeVar("Output")


class Workers:
    """Each thread calls `prepare` before this returns."""

    def __init__(self, count: int, prepare: Callable[[], object] = lambda: None) -> None:
        self.count = count
        self._pool = ThreadPoolExecutor(count, "circwave-batch")
        everyone = Barrier(count)

        def start(_: int) -> Thread:
            everyone.wait()
            prepare()
            return current_thread()

        self._threads = set(self._pool.map(start, range(count)))

    def on_own_thread(self) -> bool:
        return current_thread() in self._threads

    def map(
        self,
        work: Callable[[Item], Output],
        items: Iterable[Item],
        share: Callable[[Item], float] = lambda _: 0,
    ) -> Generator[Output, None, None]:
        """In order. Items are taken only just before their turn, so callers share the threads.

        The items under way have at most 1 between them of `share`, such as of the memory.
        `work` may call this too. Its thread then does what no idle one has taken.
        """
        pending: deque[tuple[Item, Future[Output]]] = deque()

        def first() -> Output:
            if self.on_own_thread():
                for place, (item, future) in enumerate(list(pending)):
                    if not pending[0][1].done() and future.cancel():
                        pending[place] = item, _finished(work(item))
            return pending.popleft()[1].result()

        try:
            for item in items:
                while pending and share(item) + sum(share(each) for each, _ in pending) > 1:
                    yield first()
                pending.append((item, self._pool.submit(work, item)))
                if len(pending) > self.count:
                    yield first()
            while pending:
                yield first()
        finally:
            for _, future in pending:
                future.cancel()


def _finished(output: Output) -> Future[Output]:
    future: Future[Output] = Future()
    future.set_result(output)
    return future
