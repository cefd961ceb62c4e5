"""Socket.IO connections, bounded in every direction.

This is the only module that reaches into python-socketio and python-engineio, whose versions are pinned for
it; tests/server/test_transport.py has a test for each point. The libraries do the handshake, long polling,
upgrades and heartbeats. Events pass them by, because their dispatch lets a client run the `connect` handler,
leaves some events unanswered, queues without bound and makes three tasks for each message.
"""

import asyncio
import ipaddress
import logging
import re
import struct
import time
from collections import Counter
from types import SimpleNamespace
from typing import Any, Protocol

import engineio
import orjson
import socketio
from aiohttp import WSMsgType, web
from engineio.async_drivers import aiohttp as aiohttp_driver

from arena.server import metrics
from arena.server.refusals import Code, RefusedError
from arena.server.settings import Settings

MAX_MESSAGE = 16 * 1024
# Up to here a message is refused unparsed, with an answer; beyond, it closes the connection unread.
MAX_FRAME = 4 * MAX_MESSAGE
MAX_BACKLOG = 1024 * 1024
MAX_DEPTH = 16
# Time for last words to reach a client before its connection is cut.
LINGER = 0.5

_EVENT = re.compile(r"(?:2|5[0-9]{1,3}-)([0-9]{0,15})")
# Some proxies forward "203.0.113.8:51234" or "[2001:db8::1]:51234".
_PORT = re.compile(r"^(?:([0-9.]+)|\[(.+)\])(?::[0-9]+)?$")
_HEARTBEAT_AND_UPGRADE = frozenset({"1", "2probe", "3", "5"})
_JSON = SimpleNamespace(loads=orjson.loads, dumps=lambda value, **_: orjson.dumps(value).decode())

log = logging.getLogger(__name__)


def encode(event: str, data: Any) -> bytes:
    """An event, ready for `Connection.send` to any number of clients."""
    return b"42" + orjson.dumps((event, data))


def is_loopback(address: str) -> bool:
    return ipaddress.ip_address(address).is_loopback


def _frame(text: bytes) -> bytes:
    """A final, unmasked text frame (RFC 6455, section 5.2)."""
    size = len(text)
    if size < 126:
        return struct.pack("!BB", 0x81, size) + text
    if size < 65536:
        return struct.pack("!BBH", 0x81, 126, size) + text
    return struct.pack("!BBQ", 0x81, 127, size) + text


def _too_deep(value: Any, depth: int = 0) -> bool:
    if not isinstance(value, dict | list):
        return False
    children = value.values() if isinstance(value, dict) else value
    return depth >= MAX_DEPTH or any(_too_deep(child, depth + 1) for child in children)


def _parse_event(text: str, start: int) -> tuple[str, Any]:
    if len(text) > MAX_MESSAGE // 4 and len(text.encode()) > MAX_MESSAGE:
        raise RefusedError(Code.TOO_LARGE, f"a message may have at most {MAX_MESSAGE} bytes")
    if text[0] != "2":
        raise RefusedError(Code.MALFORMED, "binary attachments are not accepted")
    try:
        packet = orjson.loads(text[start:])
    except orjson.JSONDecodeError as error:
        raise RefusedError(Code.MALFORMED, f"not JSON: {error}") from None
    if type(packet) is not list or not 1 <= len(packet) <= 2 or type(packet[0]) is not str:
        raise RefusedError(Code.MALFORMED, "an event is a name and one object")
    if text.count("[") + text.count("{") > MAX_DEPTH and _too_deep(packet):
        raise RefusedError(Code.MALFORMED, f"a message may nest at most {MAX_DEPTH} deep")
    return packet[0], packet[1] if len(packet) == 2 else {}


class Connection:
    """One client. Sending goes through here and nowhere else, so nothing can reach everyone by mistake."""

    def __init__(self, socket: Any, address: str, rate: float) -> None:
        self.address = address
        self.session: Any = None
        self.closed = False
        self._socket = socket
        self._wire: asyncio.Transport | None = None
        self._held: list[bytes] = []
        self._answer_due = False
        self._backlog = 0
        self._rate = rate
        self._allowance = 2 * rate
        self._refilled = time.monotonic()
        self._timer: asyncio.TimerHandle | None = None
        self._polling = asyncio.Lock()
        self._closing: asyncio.Task[None] | None = None

    def emit(self, event: str, data: Any) -> None:
        self.send(encode(event, data))

    def send(self, packet: bytes) -> None:
        if self.closed:
            return
        queue = self._socket.queue
        waiting = queue._unfinished_tasks
        if self._socket.upgraded and not waiting:
            self._write(packet)
            return
        if (self._backlog if waiting else 0) > MAX_BACKLOG:
            self._drop_slow_reader()
            return
        self._backlog = (self._backlog if waiting else 0) + len(packet)
        queue.put_nowait(engineio.packet.Packet(engineio.packet.MESSAGE, packet[1:].decode()))

    def _write(self, packet: bytes) -> None:
        self._held.append(_frame(packet))
        if not self._answer_due:
            self._flush()
        elif len(self._held) == 1:
            # An action's update and its answer then share a system call.
            asyncio.get_running_loop().call_soon(self._flush)

    def _flush(self) -> None:
        frames, self._held, wire = self._held, [], self._wire
        if not frames or wire is None or wire.is_closing():
            return
        if wire.get_write_buffer_size() > MAX_BACKLOG:
            self._drop_slow_reader()
        else:
            wire.write(b"".join(frames))

    def _drop_slow_reader(self) -> None:
        metrics.DROPPED.labels("slow_reader").inc()
        self.abort()

    def spend(self, events: int) -> None:
        """Count against the rate limit, or refuse."""
        now = time.monotonic()
        self._allowance = min(2 * self._rate, self._allowance + (now - self._refilled) * self._rate)
        self._refilled = now
        if self._allowance < events:
            raise RefusedError(Code.RATE_LIMITED, f"slow down: at most {self._rate:g} events a second")
        self._allowance -= events

    def refund(self) -> None:
        self._allowance += 1

    def dismiss(self) -> None:
        """Disconnect in the way that tells a client not to come back."""
        self.send(b"41")
        self.closed = True
        self._abort_in(LINGER)

    def abort(self) -> None:
        """Cut the connection without waiting for the client, which will try to reconnect."""
        self.closed = True
        self._abort_in(None)
        if self._wire is not None:
            self._wire.abort()
        if self._closing is None and not self._socket.closed:
            self._socket.queue.put_nowait(None)  # Ends a long poll.
            self._closing = asyncio.create_task(self._socket.close(wait=False, abort=True))

    def _abort_in(self, seconds: float | None) -> None:
        if self._timer is not None:
            self._timer.cancel()
        self._timer = None if seconds is None else asyncio.get_running_loop().call_later(seconds, self.abort)


class Application(Protocol):
    async def authenticate(self, connection: Connection, auth: Any) -> Any:
        """Return the connection's session, or raise RefusedError."""

    async def answer(self, connection: Connection, event: str, data: Any) -> dict[str, Any] | None: ...

    def opened(self, session: Any) -> None: ...

    def closed(self, session: Any) -> None: ...


class _WebSocket:
    """Engine.IO's aiohttp driver, without deflate (90 KB a connection) and with events taken out first."""

    def __init__(self, handler: Any, server: Any) -> None:
        self._handler = handler
        self._transport: Transport = server.handlers["message"].__self__
        self._socket = handler.__self__
        self._connection = self._transport.connections[self._socket.sid]
        self._response = web.WebSocketResponse(max_msg_size=MAX_FRAME, compress=False, timeout=LINGER)

    async def __call__(self, environ: dict[str, Any]) -> web.StreamResponse:
        request, connection = environ["aiohttp.request"], self._connection
        if connection._wire is not None:
            return web.Response(status=400, text="this session already has a WebSocket")
        connection._wire = request.transport
        try:
            await self._response.prepare(request)
            await self._handler(self)
        except (OSError, ValueError):
            pass  # The client left, or sent nonsense, half-way through the upgrade.
        finally:
            connection._wire = None
            self._socket.upgrading = False
        return self._response

    async def close(self) -> None:
        await self._response.close(drain=False)

    async def send(self, message: str) -> None:
        self._connection._write(message.encode())

    async def wait(self) -> str | None:
        """None ends the connection. So would raising, but that leaves all of it in a reference cycle."""
        while True:
            kind, text, _ = await self._response.receive()
            if kind is WSMsgType.BINARY:
                text = "4"
            elif kind is not WSMsgType.TEXT:
                return None
            if text in _HEARTBEAT_AND_UPGRADE:
                await self._transport._throttle(self._connection)
                return text
            if text[:1] != "4" or not self._socket.upgraded:
                return None
            await self._transport._receive(self._connection, text[1:])


def _translate_request(request: web.Request) -> dict[str, Any]:
    # Engine.IO calls read(length) once, which returns only the part of a POST that has arrived.
    body = SimpleNamespace(read=request.content.readexactly)
    return aiohttp_driver.translate_request(request) | {"wsgi.input": body}


class Transport(socketio.AsyncServer):
    def __init__(self, application: Application, settings: Settings) -> None:
        # The libraries log a traceback for each piece of nonsense that a client sends.
        quiet = logging.getLogger(f"{__name__}.library")
        quiet.setLevel(logging.WARNING if settings.log_level == "debug" else logging.CRITICAL)
        super().__init__(
            async_mode="aiohttp",
            async_handlers=False,
            json=_JSON,
            max_http_buffer_size=MAX_FRAME,
            cors_allowed_origins=self._origin_allowed,
            cors_credentials=False,
            transports=["websocket"] if settings.websocket_only else ["polling", "websocket"],
            logger=quiet,
            engineio_logger=quiet,
        )
        self.eio._async = self.eio._async | {"websocket": _WebSocket, "translate_request": _translate_request}
        self.connections: dict[str, Connection] = {}
        self.accepting = True
        self._application = application
        self._settings = settings
        self._per_address: Counter[str] = Counter()
        self.on("connect", self._authenticate)

    async def close_all(self) -> None:
        """Close every transport, which clients take as a reason to reconnect."""
        self.accepting = False
        for connection in list(self.connections.values()):
            connection.abort()
        await self.shutdown()

    def _origin_allowed(self, origin: str | None, environ: dict[str, Any]) -> bool:
        host = environ.get("HTTP_HOST")
        return origin in (f"http://{host}", f"https://{host}", *self._settings.allowed_origins)

    def address_of(self, request: web.Request) -> str:
        """The nearest address that is not a trusted proxy: a client can write anything further left."""
        address = ipaddress.ip_address(request.remote or "0.0.0.0")
        hops = ",".join(request.headers.getall("X-Forwarded-For", ())).split(",")
        while hops and any(address in network for network in self._settings.trusted_proxies):
            try:
                address = ipaddress.ip_address(_PORT.sub(r"\1\2", hops.pop().strip()))
            except ValueError:
                break
        address = getattr(address, "ipv4_mapped", None) or address
        if address.version == 6 and not address.is_loopback:
            # One subscriber has a whole /64.
            address = ipaddress.IPv6Network((int(address), 64), strict=False).network_address
        return str(address)

    async def _handle_eio_connect(self, eio_sid: str, environ: dict[str, Any]) -> str | None:
        settings = self._settings
        address = self.address_of(environ["aiohttp.request"])
        crowded = self._per_address[address] >= settings.max_per_address and not is_loopback(address)
        if not self.accepting or crowded or len(self.connections) >= settings.max_connections:
            metrics.DROPPED.labels("full").inc()
            return "too many connections from your address" if crowded else "the server is full"
        connection = Connection(self.eio.sockets[eio_sid], address, settings.events_per_second)
        connection._abort_in(settings.auth_seconds)
        self.connections[eio_sid] = connection
        self._per_address[address] += 1
        await super()._handle_eio_connect(eio_sid, {"connection": connection})
        return None

    async def _handle_eio_disconnect(self, eio_sid: str, reason: str) -> None:
        connection = self.connections.pop(eio_sid)
        connection.closed = True
        connection._abort_in(LINGER)
        self._per_address[connection.address] -= 1
        if not self._per_address[connection.address]:
            del self._per_address[connection.address]
        await super()._handle_eio_disconnect(eio_sid, reason)
        if not connection._socket.upgraded:
            self.eio.sockets.pop(eio_sid, None)
        session, connection.session = connection.session, None
        if session is not None:
            try:
                self._application.closed(session)
            except Exception:
                log.exception("closing a session failed")

    async def _handle_eio_message(self, eio_sid: str, data: Any) -> None:
        """Long polling's way in. Its requests can overlap, so the lock keeps events in order."""
        if connection := self.connections.get(eio_sid):
            async with connection._polling:
                await self._receive(connection, data if isinstance(data, str) else "")

    async def _throttle(self, connection: Connection) -> None:
        """Slow a flood of packets that have no answer in which to refuse them."""
        try:
            connection.spend(1)
        except RefusedError:
            await asyncio.sleep(1 / self._settings.events_per_second)

    async def _receive(self, connection: Connection, text: str) -> None:
        head = _EVENT.match(text)
        if head is None or connection.closed:
            await self._throttle(connection)
            await self._control(connection, text)
            return
        connection._answer_due = True
        try:
            connection.spend(1)
            if connection.session is None:
                raise RefusedError(Code.NOT_ALLOWED, "connect with `auth` first")
            if not self.accepting:
                raise RefusedError(Code.UNAVAILABLE, "the server is shutting down")
            fields = await self._application.answer(connection, *_parse_event(text, head.end()))
            answer = orjson.dumps({"ok": True, **fields} if fields else {"ok": True})
        except Exception as error:
            refusal = _refusal(error)
            answer = orjson.dumps({"ok": False, "error": refusal.to_json()})
            # Reading never yields while input is buffered, so a flood would have the loop to itself.
            await asyncio.sleep(0.001 if refusal.code is Code.RATE_LIMITED else 0)
        connection._answer_due = False
        if head[1]:
            connection.send(b"43%b[%b]" % (head[1].encode(), answer))

    async def _control(self, connection: Connection, text: str) -> None:
        if connection.closed:
            return
        if text == "1":
            connection.closed = True
            connection._abort_in(LINGER)
        elif text[:1] == "0" and connection.session is None:
            try:
                await super()._handle_eio_message(connection._socket.sid, text)
            except ValueError:
                connection.abort()
            # Only now has the client been told that it is connected, so only now may it be sent events.
            if connection.session is not None:
                self._application.opened(connection.session)

    async def _authenticate(self, sid: str, environ: dict[str, Any], auth: Any) -> None:
        connection: Connection = environ["connection"]
        try:
            session = await self._application.authenticate(connection, auth or {})
        except Exception as error:
            refusal = _refusal(error)
            raise socketio.exceptions.ConnectionRefusedError(str(refusal), refusal.to_json()) from None
        if not connection.closed:
            connection.session = session
            connection._abort_in(None)
        # Each disconnect scans all rooms, and each client has one of its own that nothing here uses.
        await self.leave_room(sid, sid)


def _refusal(error: Exception) -> RefusedError:
    if not isinstance(error, RefusedError):
        log.error("a handler failed", exc_info=error)
        error = RefusedError(Code.INTERNAL, "the server failed; its log has the details")
    metrics.REFUSALS.labels(error.code.value).inc()
    return error
