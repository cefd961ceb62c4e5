"""Spreading a range of battles over threads, which kernels can use because they release the GIL."""

import functools
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from arena.errors import DataError


def cores() -> int:
    """The cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def thread_count(asked: int | None) -> int:
    if asked is not None and asked < 1:
        raise DataError(f"threads must be at least 1, not {asked}")
    return asked or cores()


@functools.cache
def _pool(threads: int, _process: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(threads, "arena")


def in_threads(job: Callable[[int, int, int], object], count: int, threads: int) -> None:
    """Call `job(thread, start, stop)` on equal shares of `range(count)`, one of them in this thread."""
    bounds = [count * thread // threads for thread in range(threads + 1)]
    others = [
        _pool(threads - 1, os.getpid()).submit(job, thread, bounds[thread], bounds[thread + 1])
        for thread in range(1, threads)
    ]
    job(0, 0, bounds[1])
    for other in others:
        other.result()
