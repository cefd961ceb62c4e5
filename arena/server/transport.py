"""Socket.IO, bounded in every direction. tests/server/test_transport.py has a test for each bound."""

import asyncio
import logging
import re
from collections import Counter, deque
from contextlib import nullcontext
from contextvars import ContextVar
from types import SimpleNamespace
from typing import Any, Protocol

import engineio
import orjson
import socketio
from aiohttp import web

from arena.server import metrics
from arena.server.connection import LINGER, Connection
from arena.server.door import address_of, is_loopback
from arena.server.messages import MAX_FRAME, read_event
from arena.server.refusals import Code, RefusedError, as_refusal
from arena.server.settings import Settings

MAX_BACKLOG = 1024 * 1024
MAX_REQUESTS = 8  # of one connection at once; a client needs three
_PACKET_BYTES = 200  # what even an empty packet holds while it waits
_EVENT = re.compile(r"(?:2|5[0-9]{1,3}-)([0-9]{0,15})")
_JSON = SimpleNamespace(loads=orjson.loads, dumps=lambda value, **_: orjson.dumps(value).decode())
# Without `async_handlers`, the libraries call back in the task that serves the client's request.
_SERVING: ContextVar[Connection] = ContextVar("serving")

# A long poller sends all that it has in one POST, which past the default of 16 would go unanswered.
engineio.payload.Payload.max_decode_packets = MAX_FRAME // 16

log = logging.getLogger(__name__)


class Application(Protocol):
    async def authenticate(self, connection: Connection, auth: Any) -> Any:
        """Return the connection's session, or raise RefusedError."""

    async def answer(self, connection: Connection, event: str, data: Any) -> dict[str, Any] | None: ...

    def opened(self, session: Any) -> None: ...

    def closed(self, session: Any) -> None: ...


class _Packet(socketio.packet.Packet):
    """Every event goes unparsed to one handler, so that none can run `connect` and none goes unanswered."""

    uses_binary_events = False

    def decode(self, text: str) -> None:
        connection, event = _SERVING.get(), _EVENT.match(text)
        is_stranger = connection.session is None and not connection.closed
        if event:
            self.id, self.data = int(event[1]) if event[1] else None, ["event", text, event.end()]
            if not (is_stranger or connection.closed):
                return
        if not connection.can_spend(1):
            connection.abort()  # A flood that has no answers in which to refuse it.
        elif text == "1" or (text[0] == "0" and is_stranger):
            return super().decode(text)
        elif self.id is not None:
            refusal = _refused(RefusedError(Code.NOT_ALLOWED, "connect with `auth` first"))
            connection.send(_Packet(socketio.packet.ACK, [refusal], id=self.id).encode())
        raise ValueError("nothing to dispatch")


class _Backlog(asyncio.Queue[Any]):
    """What Engine.IO has yet to send to the client being served. It takes all that waits, when it can."""

    def __init__(self) -> None:
        super().__init__()
        self._connection, self._bytes = _SERVING.get(), 0

    async def put(self, packet: Any) -> None:
        if packet is not None:
            if packet.packet_type == engineio.packet.OPEN:
                self._connection.open(packet.data["sid"])
            if self.empty():
                self._bytes = 0
            elif self._bytes > MAX_BACKLOG:
                return self._connection.abort("slow_reader")
            self._bytes += len(packet.encode()) + _PACKET_BYTES
        self.put_nowait(packet)

    async def join(self) -> None:
        """Closing would wait here for a client that may never read."""


class Transport:
    def __init__(self, application: Application, settings: Settings, app: web.Application) -> None:
        # The libraries log a traceback for each piece of nonsense that a client sends.
        quiet = logging.getLogger(f"{__name__}.library")
        quiet.setLevel(logging.WARNING if settings.log_level == "debug" else logging.CRITICAL)
        self.server = server = socketio.AsyncServer(
            async_mode="aiohttp",
            async_handlers=False,
            serializer=_Packet,
            json=_JSON,
            max_http_buffer_size=MAX_FRAME,
            cors_allowed_origins=self._origin_allowed,
            cors_credentials=False,
            transports=["websocket"] if settings.websocket_only else ["polling", "websocket"],
            logger=quiet,
            engineio_logger=quiet,
        )
        # The one reach: no option or hook bounds what waits for a client, so we supply the queue that holds it.
        server.eio.create_queue = _Backlog
        server.on("connect", self._authenticate)
        server.on("event", self._answer)
        server.on("disconnect", self._on_disconnect)
        app.router.add_route("*", "/socket.io/", self._handle)
        self.connections: dict[str, Connection] = {}
        self.accepting = True
        self._application, self._settings = application, settings
        self._signed_in: dict[str, Connection] = {}
        self._per_address: Counter[str] = Counter()
        self._outbox: deque[tuple[str, str]] = deque()
        self._tasks: set[asyncio.Task[Any]] = set()

    async def close_all(self) -> None:
        """Close every transport, which clients take as a reason to reconnect."""
        self.accepting = False
        for connection in list(self.connections.values()):
            connection.abort()
        await self.server.shutdown()

    def _origin_allowed(self, origin: str | None, environ: dict[str, Any]) -> bool:
        host = environ.get("HTTP_HOST")
        return origin in (f"http://{host}", f"https://{host}", *self._settings.allowed_origins)

    def _start(self, work: Any) -> asyncio.Task[Any]:
        self._tasks.add(task := asyncio.create_task(work))
        task.add_done_callback(self._tasks.discard)
        return task

    async def _handle(self, request: web.Request) -> web.StreamResponse:
        connection = self.connections.get(request.query.get("sid", "")) or self._admit(address_of(request))
        if len(connection.requests) >= MAX_REQUESTS or (request.content_length or 0) > MAX_FRAME:
            connection.abort()
            raise web.HTTPBadRequest
        await request.content.wait_eof()  # Engine.IO reads only as much of a POST as has arrived.
        try:
            # An event that has begun runs to its end, even if its client leaves.
            return await asyncio.shield(self._start(self._serve(request, connection)))
        except asyncio.CancelledError:
            connection.abort_in(LINGER)
            raise

    def _admit(self, address: str) -> Connection:
        settings = self._settings
        crowded = self._per_address[address] >= settings.max_per_address and not is_loopback(address)
        if not self.accepting or crowded or len(self.connections) >= settings.max_connections:
            metrics.DROPPED.labels("full").inc()
            cause = "too many connections from your address" if crowded else "the server is full"
            raise web.HTTPUnauthorized(text=f'"{cause}"', content_type="application/json")
        return Connection(self, address, settings)

    async def _serve(self, request: web.Request, connection: Connection) -> web.StreamResponse:
        _SERVING.set(connection)
        headers = request.headers.copy()
        headers.popall("Sec-WebSocket-Extensions", None)  # Deflate would cost 90 KB a connection.
        connection.requests.append(wire := request.transport)
        try:
            async with connection.posting if request.method == "POST" else nullcontext():
                return await self.server.handle_request(request.clone(headers=headers))
        except (OSError, ValueError, TypeError, web.HTTPException):  # It left, or sent nonsense.
            return web.Response(status=400)
        finally:
            if headers.get("Upgrade", "").lower() == "websocket" and connection.id:
                connection.abort()
            connection.requests.remove(wire)

    # What a connection calls

    def add(self, connection: Connection) -> None:
        self.connections[connection.id] = connection
        self._per_address[connection.address] += 1

    def remove(self, connection: Connection) -> None:
        if self.connections.pop(connection.id, None):
            self._per_address[connection.address] -= 1
            if not self._per_address[connection.address]:
                del self._per_address[connection.address]
            self._start(self.server.eio.disconnect(connection.id))

    def post(self, connection: Connection, text: str) -> None:
        if not self._outbox:
            self._start(self._flush())
        self._outbox.append((connection.id, text))

    async def _flush(self) -> None:
        while self._outbox:
            await self.server.eio.send(*self._outbox.popleft())

    # What Socket.IO calls

    async def _authenticate(self, sid: str, _: Any, auth: Any) -> None:
        connection = _SERVING.get()
        try:
            session = await self._application.authenticate(connection, auth or {})
        except Exception as error:
            refusal = as_refusal(error)
            raise socketio.exceptions.ConnectionRefusedError(str(refusal), refusal.to_json()) from None
        if not connection.closed:
            self._signed_in[sid], connection.session = connection, session
            connection.abort_in(None)
            # Each disconnect scans all rooms, and each client has one of its own that nothing here uses.
            await self.server.leave_room(sid, sid)
            self._application.opened(session)

    async def _answer(self, _: str, text: str, start: int) -> Any:
        connection = _SERVING.get()
        try:
            connection.spend(1)
            if not self.accepting:
                raise RefusedError(Code.UNAVAILABLE, "the server is shutting down")
            fields = await self._application.answer(connection, *read_event(text, start))
            answer: Any = orjson.Fragment(orjson.dumps({"ok": True, **(fields or {})}))
        except Exception as error:
            answer = _refused(error)
            # A POST's events are read without a pause, so a flood would have the loop to itself.
            await asyncio.sleep(0.001 if answer["error"]["code"] == Code.RATE_LIMITED else 0)
        await self._flush()  # What the event caused comes before its answer.
        return answer

    def _on_disconnect(self, sid: str, _: str) -> None:
        if connection := self._signed_in.pop(sid, None):
            connection.close()
            session, connection.session = connection.session, None
            try:
                self._application.closed(session)
            except Exception:
                log.exception("closing a session failed")


def _refused(error: Exception) -> dict[str, Any]:
    return {"ok": False, "error": as_refusal(error).to_json()}
