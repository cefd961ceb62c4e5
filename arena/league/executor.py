"""Running jobs on all cores, with results in the order of the jobs."""

import collections
import itertools
import multiprocessing
import signal
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from typing import TypeVar

from arena.engine.threads import thread_count

Job = TypeVar("Job")
Done = TypeVar("Done")


def run_jobs(work: Callable[[Job], Done], jobs: Iterable[Job], workers: int | None = None) -> Iterator[Done]:
    """`map`, over processes. `work` is a module's function; jobs should each take a fraction of a second."""
    count, waiting = thread_count(workers), iter(jobs)
    # The first job runs here, so that kernels compile once and a bad setting fails before any process starts.
    yield from map(work, waiting if count == 1 else itertools.islice(waiting, 1))
    context = multiprocessing.get_context("spawn")
    pool = ProcessPoolExecutor(count, context, signal.signal, (signal.SIGINT, signal.SIG_IGN))
    try:
        running = collections.deque(pool.submit(work, job) for job in itertools.islice(waiting, 4 * count))
        while running:
            running.extend(pool.submit(work, job) for job in itertools.islice(waiting, 1))
            yield running.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
