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
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, ProcessPoolExecutor
from contextlib import contextmanager
from typing import Any, TypeVar

import psutil

from arena.engine.threads import thread_count
from arena.errors import ArenaError, MissingExtraError

Job = TypeVar("Job")
Done = TypeVar("Done")

CONNECT_SECONDS = 20
_JOBS_AHEAD = 8  # for each worker, so that one slow job leaves none of the others idle
_SPAWN_SECONDS = 1.2


class WorkerError(ArenaError):
    """The processes that were to run the jobs could not be reached, or died."""


def run_jobs(
    work: Callable[[Job], Done], jobs: Iterable[Job], workers: int | None = None, cluster: str | None = None
) -> Generator[Done, None, None]:
    """`map`, over `workers` processes or over the Dask scheduler at the address `cluster`.

    `work` is a module's function. Jobs should each take a fraction of a second, and return what they make
    rather than write it: one may be cut short, run twice or run on another machine.
    """
    waiting = iter(jobs)
    if cluster:
        with _cluster(cluster) as (submit, count):
            yield from _in_order(submit, work, waiting, count)
        return
    count, deadline = thread_count(workers), time.perf_counter() + _SPAWN_SECONDS
    # The first job runs here, so that kernels compile once and a bad setting fails before any process starts.
    yield from map(work, waiting if count == 1 else itertools.islice(waiting, 1))
    forks = count > 1 and _can_fork()
    if workers is None and not forks:  # a short run would end before a new process had loaded the engine
        for job in waiting:
            yield work(job)
            if time.perf_counter() > deadline:
                break
    ahead = list(itertools.islice(waiting, count))
    if len(ahead) <= 1:
        yield from map(work, ahead)
        return
    with _processes(len(ahead), forks) as submit:
        yield from _in_order(submit, work, itertools.chain(ahead, waiting), len(ahead))


def _can_fork() -> bool:
    """A fork starts with the engine loaded, which saves a second. It is safe only if no other thread runs."""
    if sys.platform != "linux" or threading.active_count() > 1:
        return False
    # NumPy's BLAS puts its idle threads away at a fork, so after one, only threads that matter are counted.
    if not (child := os.fork()):
        os._exit(0)
    os.waitpid(child, 0)
    return psutil.Process().num_threads() == 1


def _in_order(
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
