"""One server process: its database, its connections, its referee and its background work."""

import asyncio
import importlib
import logging
import pkgutil
import secrets
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Concatenate

from aiohttp import web
from sqlalchemy import URL
from sqlalchemy import Connection as Db

import arena
from arena.ai import registry
from arena.server import handlers, hooks, metrics, signin, thinking
from arena.server.background import Background, logged
from arena.server.bots import Bots
from arena.server.browser import studies
from arena.server.browser.study import HOSTED, RATED_MATCHES
from arena.server.connection import Connection
from arena.server.door import PROXIES, Door, is_loopback
from arena.server.hosted import hosted_bots
from arena.server.messages import MAX_FRAME, parse
from arena.server.referee import Referee
from arena.server.refusals import Code, RefusedError
from arena.server.sessions import Session, Sessions
from arena.server.settings import Settings
from arena.server.store import (
    accounts,
    challenges,
    connect,
    hints,
    matches,
    nodes,
    notices,
    presence,
    queue,
    settling,
    throttles,
)
from arena.server.store.database import Database
from arena.server.transport import Transport
from arena.server.workers import WORKERS, Workers, in_thread

NOTICE_POLL_SECONDS = 1.0

log = logging.getLogger(__name__)


def load_handlers() -> list[Any]:
    """Import every module of `handlers/`, which registers its hooks."""
    names = sorted(module.name for module in pkgutil.iter_modules(handlers.__path__))
    return [importlib.import_module(f"{handlers.__name__}.{name}") for name in names]


class Node:
    def __init__(self, settings: Settings, url: URL, rules: arena.Rules) -> None:
        """Call on the event loop, with the database already migrated."""
        self.id = secrets.token_hex(4)
        self.settings = settings
        self.rules = rules
        self.terms = matches.Terms(rules, settings.turn_seconds, self.id)
        self._news = asyncio.Event()
        self.db = Database(url, self.id, self._news.set)
        self.sessions = Sessions()
        self.workers = Workers(settings.bot_threads)
        hosted = hosted_bots(settings.bot, rules, settings.bot_seconds)
        self.bots = Bots(self.workers, self.sessions, settings.bot_seconds, hosted)
        self.background = Background()
        self.referee = Referee(self.db, self.sessions, self.bots, self.background, settings, rules)
        self.started_at, self.last_beat = time.time(), 0.0
        self.outages = self.standings_revision = 0
        self._expects_thinking = False
        self._rated: dict[str, studies.Likeness] = {}

        self._door = Door(settings)
        self.app = web.Application(client_max_size=MAX_FRAME, middlewares=[self._door.admit])
        self.app[NODE], self.app[PROXIES] = self, settings.trusted_proxies
        self.app[WORKERS], self.app[RATED_MATCHES] = self.workers, self._rated_matches
        self.app[HOSTED] = hosted
        self.transport = Transport(self, settings, self.app)
        for module in load_handlers():
            self.app.add_routes(getattr(module, "routes", []))
        self._timers = {name: metrics.EVENT_SECONDS.labels(name) for name in hooks.EVENTS}
        self._runner = web.AppRunner(
            self.app, access_log=None, shutdown_timeout=0.5, handler_cancellation=True
        )

    async def start(self) -> int:
        """Begin serving, and return the port."""
        for bot in self.bots.hosted.values():
            await in_thread(bot.load)
        await self.db.write(matches.save_rules, self.rules)
        await self.beat()
        if not connect.is_sqlite(self.db.url):
            hints.listen(self.db.url, self.id, self._on_hint, self.background.stopping)
        self.background.spawn(self._read_notices(await self.db.read(notices.last_id)))
        await self._runner.setup()
        await web.TCPSite(self._runner, self.settings.host, self.settings.port, backlog=1024).start()
        for seconds, chore in hooks.CHORES:
            self.background.spawn(self._repeat(seconds, chore))
        return self._runner.addresses[0][1]

    async def stop(self) -> None:
        """Drain the writes, let their answers out, then close the transports."""
        self.background.stop()
        self.transport.accepting = False
        for site in list(self._runner.sites):
            await site.stop()
        retired = self.db.write(nodes.retire, self.id)
        await self.db.close(timeout=2)
        retired.cancel()
        await asyncio.sleep(0.05)
        await self.transport.close_all()
        await self._runner.cleanup()
        await asyncio.gather(
            self.workers.close(), *(in_thread(bot.close) for bot in self.bots.hosted.values())
        )

    def expect_thinking(self) -> None:
        """At the first sign that someone will want a bot, load what workers need, so that they start ready."""

        async def teach() -> None:
            levels = [(thinking.practise, level.agent) for level in registry.LEVELS]
            for lesson in (thinking.lesson_in(self.rules), (studies.practise,), *levels):
                await self.workers.teach(lesson)

        if not self._expects_thinking:
            self._expects_thinking = True
            self.background.spawn(teach())

    async def _rated_matches(self) -> list[studies.Likeness]:
        known = self._rated
        starts = await self.db.read(matches.rated_starts, known)
        self._rated = {
            one: studies.Likeness.of(start) if start else known[one] for one, start in starts.items()
        }
        return list(self._rated.values())

    # Background work

    def write_for_present[**P, T](
        self, job: Callable[Concatenate[Db, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> asyncio.Future[T]:
        """A write after which the queue may be paired. It first drops those who left, perhaps in an outage."""

        def run(db: Db) -> T:
            queue.drop_absent(db, self.id, self.sessions.is_searching)
            challenges.drop_absent(db, self.id, self.sessions.is_listening)
            return job(db, *args, **kwargs)

        return self.db.write(run)

    async def start_unrated[**P, T](
        self, session: Session, job: Callable[Concatenate[Db, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """A write that may start a match at a client's word, within the limits on how many it can leave behind."""
        address = session.connection.address

        def run(db: Db) -> T:
            settling.check_empty_matches(db, session.user_id)
            if not is_loopback(address):
                throttles.count(db, f"matches:{address}", self.settings.matches_per_hour, 3600, "new matches")
            return job(db, *args, **kwargs)

        return await self.db.write(run)

    async def beat(self) -> None:
        def run(db: Db) -> float:
            presence.record(db, self.id, self.sessions.by_user)
            return nodes.beat(db, self.id, len(self.sessions.by_user))

        outage = await self.write_for_present(run)
        self.last_beat = time.monotonic()
        if outage:
            log.info("no node ran for %.0f s; turn clocks are extended by as much", outage)

    @property
    def in_touch(self) -> bool:
        """False in an outage, and after one until `beat` has given the clocks their time back."""
        return time.monotonic() - self.last_beat < nodes.SILENCE_SECONDS

    def cut_slow_clients(self) -> None:
        assert self._runner.server
        self._door.cut_slow(self._runner.server)

    async def _repeat(self, seconds: float, chore: hooks.Handler) -> None:
        while True:
            await asyncio.sleep(seconds)
            await logged(chore(self))

    async def _read_notices(self, last: int) -> None:
        while True:
            with suppress(TimeoutError):
                async with asyncio.timeout(NOTICE_POLL_SECONDS):
                    await self._news.wait()
            self._news.clear()
            for notice in await logged(self.db.read(notices.after, last)) or ():
                try:
                    await hooks.NOTICES[notice.kind](self, **notice.body)
                except Exception as error:
                    if isinstance(error, RefusedError) and error.code is Code.UNAVAILABLE:
                        break  # This one comes round again.
                    log.exception("a %s notice failed", notice.kind)
                last = notice.id

    def _on_hint(self, moved: list[tuple[str, int]], posted: bool) -> None:
        if posted:
            self._news.set()
        for match_id, seq in moved:
            if self.referee.follows(match_id):
                self.background.spawn(self.referee.reach(match_id, seq))

    # What the transport calls

    async def authenticate(self, connection: Connection, auth: Any) -> Session:
        return await signin.sign_in(self.db, connection, auth, self.settings.guests_per_hour)

    async def answer(self, connection: Connection, event: str, data: Any) -> dict[str, Any] | None:
        hook = hooks.EVENTS.get(event)
        if hook is None:
            raise RefusedError(Code.UNKNOWN_EVENT, f"there is no event called {event[:40]!r}")
        if hook.cost > 1:
            connection.spend(hook.cost - 1)
        started = time.perf_counter()
        reply = await hook.handler(self, connection.session, parse(hook.request, data))
        self._timers[event].observe(time.perf_counter() - started)
        return reply

    def opened(self, session: Session) -> None:
        self.sessions.add(session)
        self._note_presence(session)
        self.background.spawn(self._resume(session))

    async def _resume(self, session: Session) -> None:
        """Catch up on what was announced between signing in and being listed: a match, or the token's end."""
        try:
            user = await self.db.read(accounts.by_token, session.token)
            if user.live_match is not None:
                await self.referee.get(user.live_match)
        except RefusedError as refusal:
            if refusal.code is Code.UNAVAILABLE:
                session.connection.abort()
            else:
                session.end("banned" if refusal.code is Code.BANNED else "logged_out")

    def closed(self, session: Session) -> None:
        self.sessions.remove(session)
        self._note_presence(session)

    def _note_presence(self, session: Session) -> None:
        """Asked for at once, so that it is written before anything that a client asks for next."""
        if not self.background.stopping.is_set():
            write = self.write_for_present if session.queued or session.listening else self.db.write
            noted = write(presence.record, self.id, self.sessions.by_user, session.user_id)
            self.background.spawn(asyncio.wait_for(noted, None))


NODE = web.AppKey("node", Node)
