"""Running jobs on all cores or on a Dask cluster, with results in the order of the jobs."""

import collections
import functools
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

from arena.engine.threads import thread_count
from arena.errors import ArenaError, MissingExtraError

Job = TypeVar("Job")
Done = TypeVar("Done")

CONNECT_SECONDS = 20
_JOBS_AHEAD = 8  # for each worker, so that one slow job leaves none of the others idle
_ALONE_SECONDS = 1.2
_QUICK_SECONDS = 0.25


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
    last = 0.0  # seconds that the latest job took in this process

    def run_here() -> Iterator[Done]:
        nonlocal last
        for job in waiting:
            began = time.perf_counter()
            done = work(job)
            last = time.perf_counter() - began
            yield done

    if workers is None:  # left to choose, it starts no process for a run that ends before one could start
        deadline = time.perf_counter() + _ALONE_SECONDS
        for done in run_here():
            yield done
            if time.perf_counter() > deadline:
                break
    ahead = list(itertools.islice(waiting, thread_count(workers)))
    waiting = itertools.chain(ahead, waiting)
    if len(ahead) <= 1:
        yield from run_here()
        return
    with _processes(len(ahead)) as submit:
        started = [submit(bool, work) for _ in ahead]  # unpickling `work` does its imports
        # The first job runs here, so that kernels compile once. Quick ones follow until a worker is up.
        for done in run_here() if last < _QUICK_SECONDS else ():
            yield done
            if last > _QUICK_SECONDS or any(one.done() for one in started):
                break
        yield from _in_order(submit, work, waiting, len(ahead))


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
def _processes(count: int) -> Iterator[Callable[..., Any]]:
    context = multiprocessing.get_context("spawn")
    lifeline, held = context.Pipe(duplex=False)
    pool = ProcessPoolExecutor(count, context, _become_worker, (lifeline,))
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


def _become_worker(lifeline: Any) -> None:
    """End the moment that the parent lets go, even if it was killed, or the job in hand never ends."""

    def follow_parent() -> None:
        multiprocessing.connection.wait([lifeline])
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    sys.stdout = sys.stderr  # what a bot prints must not get into --json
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
