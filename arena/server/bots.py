"""The server's own players. They think in the pool of workers, against a deadline, and may fail safely."""

import asyncio
import logging
from collections import OrderedDict
from functools import partial
from typing import Any

import arena
from arena.ai import registry
from arena.checking import as_id, known
from arena.errors import ArenaError
from arena.server import metrics, ratings, thinking
from arena.server.hosted import HostedBot
from arena.server.match import Match
from arena.server.messages import BotChoice
from arena.server.refusals import Code, RefusedError
from arena.server.sessions import Sessions
from arena.server.store.matches import Bot, Choice
from arena.server.workers import Asker, Lane, Workers, in_thread

# An agent may hold megabytes, so only this many are kept between decisions; others are made afresh.
KEPT_AGENTS = 64

log = logging.getLogger(__name__)


def _of_level(level: Any, choice: Choice = None) -> Bot:
    agent = {"name": level.agent, "settings": dict(level.settings)}
    return Bot(level.name, agent, choice, ratings.of_bot(level.elo))


def stand_in(rating: float) -> Bot:
    """The level nearest in strength."""
    return _of_level(min(registry.LEVELS, key=lambda level: abs(ratings.of_bot(level.elo).mu - rating)))


class Bots:
    def __init__(
        self, workers: Workers, sessions: Sessions, seconds: float, hosted: dict[str, HostedBot]
    ) -> None:
        self.hosted = hosted
        self._workers, self._sessions, self._seconds = workers, sessions, seconds
        self._agents: OrderedDict[tuple[str, int], bytes] = OrderedDict()
        self._thinking: dict[str, asyncio.Task[Any]] = {}

    async def chosen(self, wish: BotChoice, choice: Choice) -> Bot:
        """The bot that a client asked for, if the server has it."""
        if wish.agent is None:
            levels = {level.name: level for level in registry.LEVELS}
            if wish.level not in levels:
                raise RefusedError(
                    Code.BAD_BOT, f"no level is called {wish.level!r}; try {', '.join(levels)}"
                )
            return _of_level(levels[wish.level], choice)
        name = next((one for one in self.hosted if as_id(one) == as_id(wish.agent)), wish.agent)
        settings = wish.settings
        try:
            if name in self.hosted:
                if settings:
                    raise ArenaError(f"{name} has no settings")
                return Bot(
                    name, {"name": name, "settings": {}, "hosted": True}, choice or self.hosted[name].team
                )
            if as_id(name) not in registry.AGENTS:
                known(name, [*registry.AGENTS, *self.hosted], "agent")
            await asyncio.to_thread(registry.make_builtin, name, settings, 0)
        except ArenaError as error:
            raise RefusedError(Code.BAD_BOT, str(error)) from None
        return Bot(name, {"name": name, "settings": settings}, choice)

    def hosting(self, name: str) -> HostedBot:
        if name not in self.hosted:
            raise RefusedError(Code.BAD_BOT, f"this server no longer hosts {name}")
        return self.hosted[name]

    async def _think(self, match: Match, view: arena.View, spec: dict[str, Any]) -> arena.Action:
        seat, asker = (
            (match.id, view.team_to_act),
            Asker(self._sessions.address_of(match.patron), match.patron or ""),
        )
        if spec.get("hosted"):
            bot = self.hosting(spec["name"])
            bot.expect(seat)
            return await self._workers.occupy(f"hosted {bot.name}", asker, partial(bot.decide, seat, view))
        work = partial(
            thinking.decide, spec, self._agents.pop(seat, None), view.to_bytes(), match.rules.digest
        )
        lessons = [thinking.lesson_in(match.rules), (thinking.practise, spec["name"])]
        lane = Lane.RATED if match.kind == "queue" else Lane.UNRATED
        action, self._agents[seat] = await self._workers.run(lane, asker, work, self._seconds, lessons)
        if len(self._agents) > KEPT_AGENTS:
            self._agents.popitem(last=False)
        return action

    async def decide(self, match: Match, team: int, spec: dict[str, Any]) -> arena.Action | None:
        """A legal action, or None if the agent raised, chose badly or ran out of time, or the match has ended."""
        view = match.battle.view(team)
        task = asyncio.create_task(self._think(match, view, spec))
        self._thinking[match.id] = task
        try:
            await asyncio.wait([task])
        finally:
            del self._thinking[match.id]
            task.cancel()
        if task.cancelled():
            return None
        action = None if task.exception() else task.result()
        if action not in view.legal_actions():
            self._agents.pop((match.id, team), None)
            metrics.BOT_FAILURES.inc()
            cause = task.exception() or f"{action!r} is not legal"
            log.warning("the %s bot loses its turn in match %s: %s", spec["name"], match.id, cause)
            return None
        return action

    def forget(self, match_id: str) -> None:
        if match_id in self._thinking:
            self._thinking[match_id].cancel()
        seats = [(match_id, 0), (match_id, 1)]
        for seat in seats:
            self._agents.pop(seat, None)
        for bot in self.hosted.values():
            if bot.forget(seats):
                in_thread(bot.tidy)
