"""Run folds through joblib: in local processes, or on a Dask cluster."""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager, suppress

from joblib import Parallel, cpu_count, delayed, parallel_config

from circwave.errors import CircWaveError
from circwave.research.fold import FoldTask, run_fold

MOST_DEFAULT_JOBS = 8  # each takes about a gigabyte
POLL_S = 1.0


@contextmanager
def workers(jobs: int | None = None, dask: str | None = None) -> Iterator[Parallel]:
    """Connects at once, so that a wrong address costs no preprocessing."""
    if dask is None:
        count = jobs or min(cpu_count(only_physical_cores=True), MOST_DEFAULT_JOBS)
        yield Parallel(count, return_as="generator_unordered", batch_size=1)
        return
    try:
        from distributed import Client
    except ImportError as error:
        raise CircWaveError(
            '--dask needs an extra. In the checkout: pip install ".[dask]"'
        ) from error
    try:
        client = Client(dask, timeout=10)
    except (OSError, ValueError) as error:
        raise CircWaveError(f"No Dask scheduler answers at {dask}: {error}") from error
    with client:
        with parallel_config(backend="dask"):
            pool = Parallel(jobs or -1, return_as="generator_unordered", batch_size=1)
        yield pool


def run_folds(
    pool: Parallel, tasks: Sequence[FoldTask], on_progress: Callable[[float], None]
) -> None:
    """Save each outcome as it arrives. Progress is in folds, and moves with every epoch."""
    finished = threading.Event()

    def watch() -> None:
        while not finished.wait(POLL_S):
            on_progress(sum(map(_share_done, tasks)))

    for task in tasks:  # left by an interrupted or damaged run
        task.progress_file.unlink(missing_ok=True)
        task.file.unlink(missing_ok=True)
    progress_files = {task.file: task.progress_file for task in tasks}
    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        for file, outcome in pool(delayed(run_fold)(task) for task in tasks):
            outcome.save(file)
            progress_files[file].unlink(missing_ok=True)
    except BrokenExecutor as error:
        raise CircWaveError(
            "A worker was killed, probably for lack of memory. Run again with fewer --jobs: the "
            "finished folds are kept."
        ) from error
    finally:
        finished.set()
        watcher.join()
    on_progress(len(tasks))


def _share_done(task: FoldTask) -> float:
    if task.file.exists():
        return 1
    with suppress(OSError):
        return task.progress_file.stat().st_size / (task.recipe.epochs + 1)
    return 0
