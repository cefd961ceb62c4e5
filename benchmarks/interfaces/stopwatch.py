"""The time that some work takes, and the most memory that any one process holds meanwhile."""

import contextlib
import threading
import time
from collections.abc import Callable
from typing import NamedTuple

import psutil

_GLANCE = 0.05


class Reading(NamedTuple):
    seconds: float
    megabytes: int

    def __str__(self) -> str:
        return f"{self.seconds:.3f} s, {self.megabytes} MB"


def timed(work: Callable[[], object], pid: int) -> Reading:
    """Memory is that of the process `pid` and those below it."""
    process, peak, done = psutil.Process(pid), 0, threading.Event()

    def glance() -> None:
        nonlocal peak
        with contextlib.suppress(psutil.Error):
            for one in (process, *process.children(recursive=True)):
                peak = max(peak, one.memory_info().rss)

    def watch() -> None:
        while not done.wait(_GLANCE):
            glance()

    watcher = threading.Thread(target=watch)
    watcher.start()
    began = time.perf_counter()
    try:
        work()
        seconds = time.perf_counter() - began
        glance()
    finally:
        done.set()
        watcher.join()
    return Reading(seconds, round(peak / 1e6))
