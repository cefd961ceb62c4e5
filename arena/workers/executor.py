"""Running jobs on all cores or on a Dask cluster, with results in the order of the jobs."""

import collections
import functools
import gc
import itertools
import multiprocessing.connection
import os
import signal
import sys
import threading
import time
import warnings
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from arena.errors import ArenaError, MissingExtraError
from arena.jit.threads import thread_count

CONNECT_SECONDS = 20
_JOBS_AHEAD = 8  # for each worker, so that one slow job leaves none of the others idle
_SPAWN_SECONDS = 1.2
_MOST_THREADS = 4  # more only wait for the GIL
_MOST_WORKERS = 61 if sys.platform == "win32" else sys.maxsize  # a ProcessPoolExecutor takes no more there


class WorkerError(ArenaError):
    """The processes that were to run the jobs could not be reached, or died."""


def run_jobs[Job, Done](
    work: Callable[[Job], Done], jobs: Iterable[Job], workers: int | None = None, cluster: str | None = None
) -> Generator[Done, None, None]:
    """`Crew.map`, for work that comes all at once."""
    with Crew(workers, cluster) as crew:
        yield from crew.map(work, jobs)


def run_in_threads[Job, Done](
    work: Callable[[Job], Done], jobs: Iterable[Job], workers: int | None = None
) -> Iterator[Done]:
    """For jobs that mostly release the GIL, and whose results are too large to send between processes."""
    with ThreadPoolExecutor(min(thread_count(workers), _MOST_THREADS)) as pool:
        yield from _in_order(pool.submit, work, iter(jobs), 1)


class Crew(ExitStack):
    """`workers` processes, or the Dask scheduler at the address `cluster`, from first need to the end of a `with`."""

    def __init__(self, workers: int | None = None, cluster: str | None = None) -> None:
        super().__init__()
        self._workers, self._cluster = workers, cluster
        self._hired: tuple[Callable[..., Any], int] | None = None
        self._deadline = time.perf_counter() + _SPAWN_SECONDS

    def map[Job, Done](self, work: Callable[[Job], Done], jobs: Iterable[Job]) -> Iterator[Done]:
        """`work` is a module's function. Jobs should each take a fraction of a second, and return what they make
        rather than write it: one may be cut short, run twice or run on another machine.
        """
        waiting = iter(jobs)
        if self._cluster and not self._hired:
            self._hired = self.enter_context(_cluster(self._cluster))
        if not self._hired:
            count = min(thread_count(self._workers), _MOST_WORKERS)
            # The first job runs here, so that kernels compile once and a bad setting fails before any process starts.
            yield from map(work, waiting if count == 1 else itertools.islice(waiting, 1))
            forks = count > 1 and _can_fork()
            if (
                self._workers is None and not forks
            ):  # a short run would end before a new process had loaded the engine
                for job in waiting:
                    yield work(job)
                    if time.perf_counter() > self._deadline:
                        break
            ahead = list(itertools.islice(waiting, count))
            if len(ahead) <= 1:
                yield from map(work, ahead)
                return
            self._hired = self.enter_context(_processes(len(ahead), forks)), len(ahead)
            waiting = itertools.chain(ahead, waiting)
        yield from _in_order(self._hired[0], work, waiting, self._hired[1])


def _can_fork() -> bool:
    """A fork starts with the engine loaded, which saves a second. It is safe only if no other thread runs."""
    if sys.platform != "linux" or threading.active_count() > 1:
        return False
    # NumPy's BLAS puts its idle threads away at a fork, so after one, only threads that matter are counted.
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # this child cannot deadlock
        if not (child := os.fork()):
            os._exit(0)
    os.waitpid(child, 0)
    # The allocator that comes with pyarrow keeps one, and is made to be forked.
    names = (file.read_text() for file in Path("/proc/self/task").glob("*/comm"))
    try:
        return sum(not name.startswith("jemalloc") for name in names) == 1
    except OSError:  # a thread ended meanwhile
        return False


def _in_order[Job, Done](
    submit: Callable[..., Any], work: Callable[[Job], Done], jobs: Iterator[Job], workers: int
) -> Iterator[Done]:
    # Inside a partial, a job is safe from Dask, which would take its tuples and dataclasses apart.
    futures = (submit(functools.partial(work, job)) for job in jobs)
    running = collections.deque(itertools.islice(futures, _JOBS_AHEAD * workers))
    while running:
        yield running.popleft().result()
        running.extend(itertools.islice(futures, 1))


@contextmanager
def _processes(count: int, forks: bool) -> Iterator[Callable[..., Any]]:
    context: Any = multiprocessing.get_context("fork" if forks else "spawn")
    lifeline, held = context.Pipe(duplex=False)
    pool = ProcessPoolExecutor(count, context, _become_worker, (lifeline, held))
    try:
        yield pool.submit
    except BrokenExecutor:
        raise WorkerError(
            "a worker process died. A bot may have ended it or used up the memory; in a script, "
            'start the run under `if __name__ == "__main__":`'
        ) from None
    finally:
        held.close()
        with suppress(RuntimeError):  # Ctrl-C can come while its thread is half started.
            pool.shutdown()
        lifeline.close()


def _become_worker(lifeline: Any, held: Any) -> None:
    """End the moment that the parent lets go, even if it was killed, or the job in hand never ends."""

    def follow_parent() -> None:
        multiprocessing.connection.wait([lifeline])
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    held.close()
    gc.freeze()  # or a fork's collector would copy every page
    sys.stdout = sys.stderr = sys.__stderr__  # what a bot prints must not get into --json
    threading.Thread(target=follow_parent, daemon=True).start()


@contextmanager
def _cluster(address: str) -> Iterator[tuple[Callable[..., Any], int]]:
    try:
        import distributed
    except ImportError:
        raise MissingExtraError("--cluster", "cluster") from None
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise WorkerError(f"no Dask scheduler answers at {address}: {error}") from None
    try:
        try:
            client.wait_for_workers(1, timeout=CONNECT_SECONDS)
        except TimeoutError:
            raise WorkerError(f"{address} has no workers; start one with `dask worker {address}`") from None
        yield functools.partial(client.submit, pure=False), sum(client.nthreads().values())
    except (distributed.KilledWorker, distributed.comm.core.CommClosedError, CancelledError) as error:
        raise WorkerError(f"the cluster at {address} lost a job for good: {error}") from None
    finally:
        client.close()
