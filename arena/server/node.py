"""One server process: its database, its connections, its referee and its background work."""

import asyncio
import importlib
import logging
import pkgutil
import secrets
import threading
import time
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from typing import Any, Concatenate

from aiohttp import web
from sqlalchemy import URL
from sqlalchemy import Connection as Db

import arena
from arena.abilities.loading import stored_rules
from arena.server import handlers, hooks, metrics, signin
from arena.server.bots import Bots
from arena.server.browser.study import ADDRESS_OF
from arena.server.messages import parse
from arena.server.referee import Referee
from arena.server.refusals import Code, RefusedError
from arena.server.sessions import Session, Sessions
from arena.server.settings import Settings
from arena.server.store import connect, hints, matches, nodes, notices, queue
from arena.server.store.database import Database, P, T
from arena.server.transport import MAX_FRAME, Connection, Transport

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
        self.bots = Bots(settings.bot_threads, settings.bot_seconds)
        self.referee = Referee(self)
        self.transport = Transport(self, settings)
        self.last_beat = 0.0
        self._rule_sets = {rules.digest: rules}
        self._tasks: set[asyncio.Task[None]] = set()
        self._stopping = threading.Event()

        self.app = web.Application(client_max_size=MAX_FRAME)
        self.app[NODE] = self
        self.app[ADDRESS_OF] = self.transport.address_of
        self.transport.attach(self.app)
        for module in load_handlers():
            self.app.add_routes(getattr(module, "routes", []))
        self._timers = {name: metrics.EVENT_SECONDS.labels(name) for name in hooks.EVENTS}
        self._runner = web.AppRunner(self.app, access_log=None, shutdown_timeout=0.5, keepalive_timeout=75)

    async def start(self) -> int:
        """Begin serving, and return the port."""
        await self.db.write(matches.save_rules, self.rules)
        await self.beat()
        if not connect.is_sqlite(self.db.url):
            hints.listen(self.db.url, self.id, self._on_hint, self._stopping)
        self.spawn(self._read_notices(await self.db.read(notices.last_id)))
        await self._runner.setup()
        await web.TCPSite(self._runner, self.settings.host, self.settings.port, backlog=1024).start()
        for seconds, chore in hooks.CHORES:
            self.spawn(self._repeat(seconds, chore))
        self.spawn(self.bots.warm_levels())
        return self._runner.addresses[0][1]

    async def stop(self) -> None:
        """Drain the writes, let their answers out, then close the transports."""
        self._stopping.set()
        self.transport.accepting = False
        for site in list(self._runner.sites):
            await site.stop()
        for task in self._tasks:
            task.cancel()
        retired = self.db.write(nodes.retire, self.id)
        await self.db.close(timeout=2)
        retired.cancel()
        await asyncio.sleep(0.05)
        await self.transport.close_all()
        await self._runner.cleanup()

    async def rules_for(self, digest: str) -> arena.Rules:
        """The rules that a match began under, which need not be this node's."""
        if digest not in self._rule_sets:
            data = await self.db.read(matches.rule_data, digest)
            self._rule_sets[digest] = await asyncio.to_thread(stored_rules, data)
        return self._rule_sets[digest]

    # Background work

    def spawn(self, work: Coroutine[Any, Any, Any]) -> None:
        """Run in the background until the node stops. A failure is logged, and costs nothing else."""
        if self._stopping.is_set():
            work.close()
            return
        task = asyncio.create_task(_logged(work))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        task.add_done_callback(lambda _: work.close())  # In case it was cancelled before it began.

    def write_for_present(
        self, job: Callable[Concatenate[Db, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> asyncio.Future[T]:
        """A write after which the queue may be paired. It first drops those who left, perhaps in an outage."""

        def run(db: Db) -> T:
            queue.drop_absent(db, self.id, self.sessions.is_searching)
            return job(db, *args, **kwargs)

        return self.db.write(run)

    async def beat(self) -> None:
        outage = await self.write_for_present(nodes.beat, self.id, len(self.sessions.by_user))
        self.last_beat = time.monotonic()
        if outage:
            log.info("no node ran for %.0f s; turn clocks are extended by as much", outage)

    @property
    def in_touch(self) -> bool:
        """False in an outage, and after one until `beat` has given the clocks their time back."""
        return time.monotonic() - self.last_beat < nodes.SILENCE_SECONDS

    async def _repeat(self, seconds: float, chore: hooks.Handler) -> None:
        while True:
            await asyncio.sleep(seconds)
            await _logged(chore(self))

    async def _read_notices(self, last: int) -> None:
        while True:
            with suppress(TimeoutError):
                async with asyncio.timeout(NOTICE_POLL_SECONDS):
                    await self._news.wait()
            self._news.clear()
            for notice in await _logged(self.db.read(notices.after, last)) or ():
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
                self.spawn(self.referee.reach(match_id, seq))

    # What the transport calls

    async def authenticate(self, connection: Connection, auth: Any) -> Session:
        return await signin.sign_in(self, connection, auth)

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
        self.spawn(signin.resume(self, session))

    def closed(self, session: Session) -> None:
        self.sessions.remove(session)
        if session.queued and not self._stopping.is_set():
            left = self.db.write(queue.drop_absent, self.id, self.sessions.is_searching)
            self.spawn(asyncio.wait_for(left, None))


NODE = web.AppKey("node", Node)


async def _logged(work: Awaitable[Any]) -> Any:
    try:
        return await work
    except RefusedError as refusal:
        log.debug("background work was put off: %s", refusal)
    except Exception:
        log.exception("background work failed")
