"""Play on an Arena server from Python. The client reconnects by itself and picks its match up again.

async with Client("http://127.0.0.1:8000", guest="Ada's bot") as client:
    last_update = await client.play(MyBot())
"""

import asyncio
import logging
import random
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Self
from urllib.parse import urlsplit

import aiohttp
import engineio
import socketio

import arena
from arena.errors import ArenaError
from arena.numbers import plain

Json = dict[str, Any]

ANSWER_SECONDS = 20
# After this long without news of a match, the client asks instead of waiting on.
QUIET_SECONDS = 10

_CONNECTION_FAULTS = (
    socketio.exceptions.SocketIOError,
    engineio.exceptions.EngineIOError,
    aiohttp.ClientError,
    OSError,
)

log = logging.getLogger(__name__)


class ServerError(ArenaError):
    """The server refused something. `code` is one of those in docs/protocol.md."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


class UnreachableError(ArenaError):
    """The connection failed, so what was last sent may or may not have been done."""


class Client:
    def __init__(
        self,
        url: str,
        *,
        guest: str | None = None,
        token: str | None = None,
        name: str | None = None,
        password: str | None = None,
        patience: float = 300,
    ) -> None:
        """Give `guest`, `token`, or `name` and `password`. It reconnects for up to `patience` seconds."""
        self.url = url if "://" in url else f"http://{url}"
        self.token = token
        self.patience = patience
        self._first_auth: Json = {"name": name, "password": password}
        if name is None:
            self._first_auth = {"guest": guest or "bot", "bot": True}
        self._socket: socketio.AsyncClient | None = None
        self._http: aiohttp.ClientSession | None = None
        self._rules: arena.Rules | None = None
        self._lost = asyncio.Event()
        self._updates: asyncio.Queue[Json | None] = asyncio.Queue()

    async def __aenter__(self) -> Self:
        self._http = aiohttp.ClientSession()
        try:
            await self._connect()
        except BaseException:
            await self.__aexit__()
            raise
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._hang_up()
        if self._http is not None:
            await self._http.close()

    async def _hang_up(self) -> None:
        socket, self._socket = self._socket, None
        if socket is not None:
            with suppress(TimeoutError, OSError):
                await asyncio.wait_for(socket.disconnect(), 2)

    async def _connect(self) -> None:
        await self._hang_up()
        # The library's own reconnection gives no hook for changing `auth` or for giving up on a refusal.
        self._socket = socket = socketio.AsyncClient(
            reconnection=False, handle_sigint=False, http_session=self._http
        )
        self._lost = lost = asyncio.Event()
        refusals: list[Any] = []

        def on_disconnect(*_: object) -> None:
            lost.set()
            self._updates.put_nowait(None)

        socket.on("connect_error", refusals.append)
        socket.on("disconnect", on_disconnect)
        socket.on("match:update", self._updates.put_nowait)
        auth = {"token": self.token} if self.token else self._first_auth
        try:
            # The library drops a URL's path, under which a proxy may have put the server.
            path = f"{urlsplit(self.url).path.rstrip('/')}/socket.io"
            await socket.connect(
                self.url, auth=auth, transports=["websocket"], socketio_path=path, wait_timeout=ANSWER_SECONDS
            )
        except (socketio.exceptions.ConnectionError, ValueError, TypeError, TimeoutError):
            lost.set()
            error = refusals[0].get("data") if refusals and isinstance(refusals[0], dict) else None
            if error and error["code"] != "unavailable":
                raise ServerError(error["code"], error["message"]) from None
            raise UnreachableError(f"no Arena server answers at {self.url}") from None
        if self.token is None:
            self.token = (await self._ask("account:get", {}))["token"]

    async def _reconnect(self) -> None:
        give_up, pause = time.monotonic() + self.patience, 0.1
        log.warning("lost the connection to %s; reconnecting", self.url)
        while True:
            # At random, so that a restarted server is not met by all its clients at once.
            await asyncio.sleep(pause * random.uniform(0.5, 1.5))
            try:
                return await self._connect()
            except UnreachableError:
                if time.monotonic() > give_up:
                    raise
            pause = min(2 * pause, 2)

    async def _ask(self, event: str, data: Json) -> Json:
        while self._socket is not None and not self._lost.is_set():
            answer = asyncio.ensure_future(self._socket.call(event, data, timeout=ANSWER_SECONDS))
            lost = asyncio.ensure_future(self._lost.wait())
            try:
                await asyncio.wait((answer, lost), return_when=asyncio.FIRST_COMPLETED)
                # Any other exception is a fault in what was sent, which sending it again would not mend.
                if not answer.done() or isinstance(answer.exception(), _CONNECTION_FAULTS):
                    break
            finally:
                answer.cancel()
                lost.cancel()
            reply = answer.result()
            if reply["ok"]:
                return reply
            if reply["error"]["code"] == "unavailable":
                break
            if reply["error"]["code"] != "rate_limited":
                raise ServerError(reply["error"]["code"], reply["error"]["message"])
            await asyncio.sleep(0.2)
        self._lost.set()
        raise UnreachableError(f"lost the connection to {self.url}")

    async def call(self, event: str, data: Json | None = None) -> Json:
        """Send any event and return its answer. If the connection fails first, it is sent again."""
        give_up = time.monotonic() + self.patience
        while True:
            if self._lost.is_set():
                await self._reconnect()
            try:
                return await self._ask(event, plain(data or {}))
            except UnreachableError:
                if time.monotonic() > give_up:
                    raise

    async def _next_update(self) -> Json | None:
        """None when it is time to ask the server how things stand."""
        try:
            async with asyncio.timeout(QUIET_SECONDS):
                return await self._updates.get()
        except TimeoutError:
            return None

    async def find_match(self, event: str = "queue:join", data: Json | None = None) -> str:
        """Your match under way, or else the one that `event` leads to. A challenge waits while its bot is busy."""
        while True:
            try:
                match = (await self.call("account:get"))["match"] or (await self.call(event, data)).get(
                    "match"
                )
            except ServerError as error:
                # Either it has just begun, or an answer was lost; any other refusal stands.
                if not (match := (await self.call("account:get"))["match"]):
                    if (event, error.code) != ("challenge:send", "in_match"):
                        raise error from None
                    await asyncio.sleep(1)
                    continue
            if match:
                return match
            await self._next_update()

    async def play(
        self, agent: Any, match: str | None = None, on_update: Callable[[Json], object] | None = None
    ) -> Json:
        """Let `agent` play a match, by default one from the queue, and return the last update."""
        match = match or await self.find_match()
        about = {"match": match}
        data = (await self.call("match:rules", about))["rules"]
        if self._rules is None or self._rules.to_json() != data:
            self._rules = arena.rules_from_json(data)
        rules = self._rules
        update: Json | None = None
        seen = -1
        while True:
            if update is None:
                update = await self.call("match:sync", about)
            if update["match"] == match and update["seq"] > seen:
                seen = update["seq"]
                if on_update is not None:
                    on_update(update)
                if update["result"] is not None:
                    return update
                if update["legal"]:
                    await self._act(agent, rules, update)
            update = await self._next_update()

    async def _act(self, agent: Any, rules: arena.Rules, update: Json) -> None:
        # In a thread, or a slow agent would miss the server's heartbeats.
        action = await asyncio.to_thread(lambda: agent.act(arena.load_view(update["view"], rules)))
        with suppress(KeyError, TypeError):
            action = rules.actions[
                rules.codes[action]
            ]  # whatever equals an action plays as it, as it does locally
        if not isinstance(action, arena.Action):
            raise ArenaError(f"the agent's act() returned {action!r}, not one of view.legal_actions()")
        try:
            await self.call(
                "match:act", {"match": update["match"], "seq": update["seq"], "action": action.to_json()}
            )
        except ServerError as error:
            if error.code not in ("stale", "match_over"):
                raise
            log.warning("%s came too late: %s", action, error)
