"""The server's own players. They think off the event loop, against a deadline, and may fail safely."""

import asyncio
import logging
import secrets
import threading
from collections import OrderedDict
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

import arena
from arena.ai import registry
from arena.errors import ArenaError
from arena.server import metrics, ratings
from arena.server.messages import BotChoice
from arena.server.refusals import Code, RefusedError
from arena.server.store.matches import Bot, Choice

T = TypeVar("T")

# An agent may hold megabytes, so only this many are kept between decisions; others are made afresh.
KEPT_AGENTS = 64
COMPILE_SECONDS = 180

log = logging.getLogger(__name__)


def _contained(work: Callable[[], T]) -> T:
    try:
        return work()
    except SystemExit as error:  # It would stop the event loop.
        raise RuntimeError("the agent tried to exit") from error


def in_thread(work: Callable[[], T]) -> asyncio.Future[T]:
    """Like `asyncio.to_thread`, but a long compile uses up no pool and holds up no exit."""
    future: Future[T] = Future()

    def run() -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(_contained(work))
            except Exception as error:
                future.set_exception(error)

    threading.Thread(target=run, name="bot", daemon=True).start()
    return asyncio.wrap_future(future)


def _of_level(level: Any, choice: Choice = None) -> Bot:
    agent = {"name": level.agent, "settings": dict(level.settings)}
    return Bot(level.name, agent, choice, ratings.of_bot(level.elo))


def stand_in(rating: float) -> Bot:
    """The level nearest in strength."""
    return _of_level(min(registry.LEVELS, key=lambda level: abs(ratings.of_bot(level.elo).mu - rating)))


async def chosen(wish: BotChoice, choice: Choice) -> Bot:
    """The bot that a client asked for, if the registry has it."""
    if wish.agent is None:
        levels = {level.name: level for level in registry.LEVELS}
        if wish.level not in levels:
            raise RefusedError(Code.BAD_BOT, f"no level is called {wish.level!r}; try {', '.join(levels)}")
        return _of_level(levels[wish.level], choice)
    name, settings = wish.agent, wish.settings
    try:
        await asyncio.to_thread(registry.make_builtin, name, settings, 0)
    except ArenaError as error:
        raise RefusedError(Code.BAD_BOT, str(error)) from None
    return Bot(name, {"name": name, "settings": settings}, choice)


class _Worker:
    """A thread that lasts, since the engine and the AIs set up scratch space for each thread that calls them."""

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="bot")
        self.ready = self._thread.submit(arena.warm_up)

    async def run(self, work: Callable[[], T], seconds: float) -> T:
        if not self.ready.done():
            await asyncio.wrap_future(self.ready)
        async with asyncio.timeout(seconds):
            return await asyncio.wrap_future(self._thread.submit(_contained, work))


class Bots:
    def __init__(self, threads: int, seconds: float) -> None:
        self._slots = asyncio.Semaphore(threads)
        self._idle = [_Worker() for _ in range(threads)]
        self._seconds = seconds
        self._agents: OrderedDict[tuple[str, int], Any] = OrderedDict()
        self._warming: dict[str, asyncio.Future[Any]] = {}

    async def warm(self, name: str) -> None:
        """An AI compiles on its first decision, so that one is made here, where no deadline runs."""

        def practise() -> None:
            battle = arena.new_battle(seed=0)
            try:
                registry.make_builtin(name, {}, 0).act(battle.view(battle.team_to_act))
            except Exception:
                log.exception("the %s bot failed while warming up", name)

        if name not in self._warming:
            self._warming[name] = asyncio.ensure_future(
                asyncio.wait([in_thread(practise)], timeout=COMPILE_SECONDS)
            )
        if not self._warming[name].done():
            await asyncio.shield(self._warming[name])

    async def warm_levels(self) -> None:
        # The workers first: they would wait for Numba's lock behind a compile.
        await asyncio.gather(*(asyncio.wrap_future(worker.ready) for worker in self._idle))
        for level in registry.LEVELS:
            await self.warm(level.agent)

    async def decide(
        self, match_id: str, team: int, spec: dict[str, Any], view: arena.View
    ) -> arena.Action | None:
        """A legal action, or None if the agent raised, chose badly or ran out of time."""
        await self.warm(spec["name"])
        kept = self._agents.pop((match_id, team), None)

        def think() -> tuple[Any, arena.Action]:
            agent = kept or registry.make_builtin(spec["name"], spec["settings"], secrets.randbits(31))
            action = agent.act(view)
            if action not in view.legal_actions():
                raise ValueError(f"{action!r} is not legal")
            return agent, action

        try:
            async with self._slots:
                # One that fails is not put back, as it may never finish.
                worker = self._idle.pop() if self._idle else _Worker()
                agent, action = await worker.run(think, self._seconds)
                self._idle.append(worker)
        except Exception as error:
            metrics.BOT_FAILURES.inc()
            log.warning("the %s bot loses its turn in match %s: %r", spec["name"], match_id, error)
            return None
        self._agents[match_id, team] = agent
        if len(self._agents) > KEPT_AGENTS:
            self._agents.popitem(last=False)
        return action

    def forget(self, match_id: str) -> None:
        for team in (0, 1):
            self._agents.pop((match_id, team), None)
