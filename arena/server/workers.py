"""The one pool of processes in which a server thinks: for bots, replays, explanations, reviews and team tests."""

import asyncio
import atexit
import logging
import math
import threading
import time
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from enum import StrEnum
from typing import NamedTuple

from aiohttp import web

from arena.errors import ArenaError
from arena.server import metrics
from arena.server.door import is_loopback
from arena.workers.forfeit import ForfeitError
from arena.workers.isolation.host import CAN_FORK
from arena.workers.isolation.link import Lesson, Nursery
from arena.workers.isolation.worker import WorkerProcess

# A fork takes milliseconds to replace, and a process started afresh takes seconds.
IDLE_SECONDS = 60 if CAN_FORK else 1800
# Work that nobody waits for gets this long to end by itself, which spares its process.
LAST_CHANCE_SECONDS = 0.2
HALF_LIFE_SECONDS = 10  # of the time that counts against whoever used it
MAX_WAITING, MAX_PER_ADDRESS = 64, 4  # studies in one lane, which each hold their upload

nursery = Nursery()
atexit.register(nursery.close)

log = logging.getLogger(__name__)


class Lane(StrEnum):
    """Each has places of its own, so no work waits behind a slower or less urgent kind."""

    RATED = "rated"
    UNRATED = "unrated"
    QUICK_STUDY = "quick_study"
    LONG_STUDY = "long_study"


_STUDIES = (Lane.QUICK_STUDY, Lane.LONG_STUDY)


class Asker(NamedTuple):
    """Time is shared between addresses first, and then between the players at each."""

    address: str
    player: str = ""


class StoppedError(ArenaError):
    """The work ran out of time or memory, or failed."""


def in_thread[T](work: Callable[[], T]) -> asyncio.Future[T]:
    """Like `asyncio.to_thread`, but a long compile uses up no pool and holds up no exit."""
    future: Future[T] = Future()

    def run() -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(work())
            except Exception as error:
                future.set_exception(error)

    threading.Thread(target=run, name="bot", daemon=True).start()
    return asyncio.wrap_future(future)


class Workers:
    def __init__(self, places: int) -> None:
        """`places` is how many may work at once in each lane. No process starts until one is needed."""
        self._places = places
        self._waiting: dict[str, dict[asyncio.Future[None], Asker]] = {lane: {} for lane in Lane}
        self._running: dict[str, list[Asker]] = {lane: [] for lane in Lane}
        self._used: dict[Asker | str, float] = {}
        self._charged_at = time.monotonic()
        self._idle: dict[WorkerProcess, asyncio.TimerHandle] = {}
        self._closed = False

    async def run[T](
        self, lane: Lane, asker: Asker, work: Callable[[], T], seconds: float, lessons: Sequence[Lesson] = ()
    ) -> T:
        """`work` must pickle. Its process is ended after `seconds`, or when this call is cancelled."""
        worker: WorkerProcess | None = None

        def take_worker() -> None:
            nonlocal worker
            if worker := next(reversed(self._idle), None):
                self._idle.pop(worker).cancel()

        def attempt(is_wanted: Callable[[], bool]) -> T:
            nonlocal worker
            if worker and not worker.is_running:
                worker.close()
                worker = None
            worker = worker or WorkerProcess(nursery)
            try:
                return worker.run(work, seconds, lessons, is_wanted)
            except ForfeitError as error:
                worker.close()
                worker = None
                if error.args[0].reason == "crash":
                    log.error("a worker failed: %s", error.args[0])
                    raise StoppedError("the work failed; the server's log has the details") from None
                raise StoppedError(f"this asks too much of the server: {error.args[0].message}") from None

        return await self.occupy(
            lane, asker, attempt, take_worker, lambda: self._rest(worker) if worker else None
        )

    async def occupy[T](
        self,
        lane: str,
        asker: Asker,
        attempt: Callable[[Callable[[], bool]], T],
        before: Callable[[], object] = int,
        after: Callable[[], object] = int,
    ) -> T:
        """Hold a place while `attempt(is_wanted)` runs in a thread, between two calls on the loop.

        A lane that is no `Lane` is a hosted bot's.
        """
        await self._take_place(lane, asker)
        started, unwanted_at = time.monotonic(), math.inf

        def leave_place(done: asyncio.Future[T]) -> None:
            done.exception()  # Its asker may have gone, and asyncio would log a failure that nobody has read.
            after()
            self._charge(asker, time.monotonic() - started)
            self._leave_place(lane, asker)

        before()
        working = in_thread(lambda: attempt(lambda: time.monotonic() < unwanted_at))
        working.add_done_callback(leave_place)
        try:
            # Not `shield`, which logs the failure of work whose asker has gone.
            await asyncio.wait([working])
            return working.result()
        finally:
            unwanted_at = time.monotonic() + LAST_CHANCE_SECONDS

    async def teach(self, lesson: Lesson) -> None:
        """Have later workers start with a lesson learnt. A worker learns it first, since it may have to compile."""
        if not (nursery.is_running and lesson in nursery.lessons):
            await self.run(Lane.LONG_STUDY, Asker("::1"), int, 1, [lesson])
            if CAN_FORK:
                await in_thread(lambda: nursery.learn(lesson))

    async def close(self) -> None:
        """Those at work end when their askers are cancelled."""
        self._closed = True
        await asyncio.gather(*map(self._retire, list(self._idle)))

    def report(self) -> None:
        metrics.WORKERS.set(len(self._idle) + sum(map(len, self._running.values())))
        for lane, waiting in self._waiting.items():
            metrics.WAITING.labels(str(lane)).set(len(waiting))

    # Who goes next

    async def _take_place(self, lane: str, asker: Asker) -> None:
        waiting = self._waiting.setdefault(lane, {})
        self._running.setdefault(lane, [])
        if lane in _STUDIES:
            theirs = [*waiting.values(), *self._running[lane]].count(asker)
            if len(waiting) >= MAX_WAITING or (theirs >= MAX_PER_ADDRESS and not is_loopback(asker.address)):
                raise ArenaError("the server is busy with other replays and teams; try again in a moment")
        place: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        waiting[place] = asker
        self._fill_places()
        try:
            await asyncio.shield(place)
        except asyncio.CancelledError:
            if waiting.pop(place, None) is None:  # It was given the place in the same instant.
                self._leave_place(lane, asker)
            raise

    def _leave_place(self, lane: str, asker: Asker) -> None:
        self._running[lane].remove(asker)
        self._fill_places()

    def _fill_places(self) -> None:
        for lane, running in self._running.items():
            while len(running) < self._places and (place := self._next_in(lane)):
                running.append(self._waiting[lane].pop(place))
                place.set_result(None)

    def _next_in(self, lane: str) -> asyncio.Future[None] | None:
        """Of those who hold fewest places, whoever has used least time of late."""
        if lane not in (Lane.RATED, *_STUDIES) and self._waiting[Lane.RATED]:
            return None  # The cores are needed there.
        held, used = Counter(asker.address for asker in self._running[lane]), self._used
        ranks = {
            place: (held[asker.address], used.get(asker.address, 0), used.get(asker, 0))
            for place, asker in self._waiting[lane].items()
            # A study can hold its place for seconds, so an address has one at a time.
            if not (lane in _STUDIES and held[asker.address] and not is_loopback(asker.address))
        }
        return min(ranks, key=ranks.__getitem__, default=None)

    def _charge(self, asker: Asker, seconds: float) -> None:
        if (since := time.monotonic() - self._charged_at) > 1:
            kept, self._charged_at = 0.5 ** (since / HALF_LIFE_SECONDS), time.monotonic()
            self._used = {who: used * kept for who, used in self._used.items() if used * kept > 1e-3}
        for who in (asker, asker.address):
            self._used[who] = self._used.get(who, 0) + seconds

    # Idle processes

    def _rest(self, worker: WorkerProcess) -> None:
        seconds = 0 if self._closed else IDLE_SECONDS
        self._idle[worker] = asyncio.get_running_loop().call_later(seconds, self._retire, worker)

    def _retire(self, worker: WorkerProcess) -> asyncio.Future[None]:
        self._idle.pop(worker).cancel()
        return in_thread(worker.close)


WORKERS = web.AppKey("workers", Workers)
