"""A deadline for PostgreSQL's answers. Without one, a connection that goes silent holds its thread for good."""

import socket
import threading
import time
from contextlib import suppress
from typing import Any

from sqlalchemy import Engine, event

# Longer than a transaction may wait for a lock.
DEADLINE = 15.0


class Watchdog:
    """Cuts the line under a transaction that lasts too long, which then fails as in any outage."""

    def __init__(self, *engines: Engine) -> None:
        self._in_use: dict[Any, tuple[float, socket.socket]] = {}
        self._lock, self._stop = threading.Lock(), threading.Event()
        for engine in engines:
            event.listen(engine, "checkout", self._taken)
            event.listen(engine, "checkin", self._returned)
        threading.Thread(target=self._watch, name="watchdog", daemon=True).start()

    def close(self) -> None:
        self._stop.set()

    def _taken(self, connection: Any, record: Any, _: Any) -> None:
        # A copy, since the driver may close its own and the number then be another socket's.
        line = socket.fromfd(connection.fileno(), socket.AF_INET, socket.SOCK_STREAM)
        with self._lock:
            self._in_use[record] = time.monotonic(), line

    def _returned(self, _: Any, record: Any) -> None:
        with self._lock:
            if used := self._in_use.pop(record, None):
                used[1].close()

    def _watch(self) -> None:
        while not self._stop.wait(DEADLINE / 10):
            with self._lock:
                for since, line in self._in_use.values():
                    if time.monotonic() - since > DEADLINE:
                        with suppress(OSError):
                            line.shutdown(socket.SHUT_RDWR)
