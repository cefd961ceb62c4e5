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


def in_threads(job: Callable[[int, int, int], object], count: int, threads: int, chunk: int) -> None:
    """Call `job(thread, start, stop)` on each chunk of `range(count)`. A thread that is slowed takes fewer.

    Thread 0 is this one, which looks for Ctrl-C between chunks.
    """
    starts = iter(range(0, count, chunk))

    def take(thread: int) -> None:
        while (start := next(starts, None)) is not None:
            job(thread, start, min(count, start + chunk))

    others = [_pool(threads - 1, os.getpid()).submit(take, thread) for thread in range(1, threads)]
    try:
        take(0)
    finally:
        starts = iter(())
        for other in others:
            other.result()
