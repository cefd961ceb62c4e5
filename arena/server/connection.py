"""One client of the transport: what it is sent, how fast it may speak, and how it is let go."""

import asyncio
import time
from typing import Any, Protocol

import orjson

from arena.server import metrics
from arena.server.refusals import Code, RefusedError
from arena.server.settings import Settings

# Time for last words to reach a client before its connection is cut.
LINGER = 0.5


def encode(event: str, data: Any) -> str:
    """An event, ready for `Connection.send` to any number of clients."""
    return "2" + orjson.dumps((event, data)).decode()


class Carrier(Protocol):
    def add(self, connection: "Connection") -> None: ...

    def remove(self, connection: "Connection") -> None: ...

    def post(self, connection: "Connection", text: str) -> None: ...


class Connection:
    """Sending goes through here and nowhere else, so nothing can reach everyone by mistake."""

    def __init__(self, carrier: Carrier, address: str, settings: Settings) -> None:
        self.id, self.address, self.closed = "", address, False
        self.session: Any = None
        self.requests: list[asyncio.Transport | None] = []
        self.posting = asyncio.Lock()  # A long poller's requests can overlap, and its events must not.
        self._carrier, self._settings = carrier, settings
        self._allowance, self._refilled = 2 * settings.events_per_second, time.monotonic()
        self._timer: asyncio.TimerHandle | None = None

    def open(self, engine_id: str) -> None:
        self.id = engine_id
        self._carrier.add(self)
        self.abort_in(self._settings.auth_seconds)

    def send(self, packet: str) -> None:
        if not self.closed:
            self._carrier.post(self, packet)

    def can_spend(self, events: int) -> bool:
        """Count against the rate limit, if there is room."""
        now, rate = time.monotonic(), self._settings.events_per_second
        self._allowance, self._refilled = min(2 * rate, self._allowance + (now - self._refilled) * rate), now
        if self._allowance < events:
            return False
        self._allowance -= events
        return True

    def spend(self, events: int) -> None:
        if not self.can_spend(events):
            rate = self._settings.events_per_second
            raise RefusedError(Code.RATE_LIMITED, f"slow down: at most {rate:g} events a second")

    def refund(self) -> None:
        self._allowance += 1

    def dismiss(self) -> None:
        """Disconnect in the way that tells a client not to come back."""
        self.send("1")
        self.close()

    def close(self) -> None:
        if not self.closed:
            self.closed = True
            self.abort_in(LINGER)

    def abort(self, why: str | None = None) -> None:
        """Cut the connection without waiting for the client, which will try to reconnect."""
        if why and not self.closed:
            metrics.DROPPED.labels(why).inc()
        self.closed = True
        self.abort_in(None)
        for wire in filter(None, self.requests):
            wire.abort()
        self._carrier.remove(self)

    def abort_in(self, seconds: float | None) -> None:
        if self._timer is not None:
            self._timer.cancel()
        self._timer = None if seconds is None else asyncio.get_running_loop().call_later(seconds, self.abort)
