"""Between PostgreSQL nodes: "match X reached seq N" and "there are notices". A lost hint only delays."""

import asyncio
import logging
import threading
from collections.abc import Callable

import orjson
from sqlalchemy import URL, Connection

from arena.server.store.connect import libpq_parameters

# A NOTIFY holds 8,000 bytes.
_PER_HINT = 200

log = logging.getLogger(__name__)


def send(db: Connection, node_id: str, moved: list[tuple[str, int]], posted: bool) -> None:
    """PostgreSQL delivers these when, and only if, the transaction commits."""
    if db.dialect.name == "postgresql" and (moved or posted):
        for start in range(0, max(len(moved), 1), _PER_HINT):
            hint = orjson.dumps((node_id, moved[start : start + _PER_HINT], posted)).decode()
            db.exec_driver_sql("SELECT pg_notify('arena', %s)", (hint,))


def listen(
    url: URL, node_id: str, on_hint: Callable[[list[tuple[str, int]], bool], None], stop: threading.Event
) -> None:
    """Call `on_hint(moved, posted)` on the running loop for other nodes' hints, until `stop` is set."""
    import psycopg

    loop = asyncio.get_running_loop()

    def run() -> None:
        has_complained = False
        while not stop.is_set():
            try:
                with psycopg.connect(**libpq_parameters(url), autocommit=True) as connection:
                    connection.execute("LISTEN arena")
                    has_complained = False
                    while not stop.is_set():
                        for hint in connection.notifies(timeout=1):
                            sender, moved, posted = orjson.loads(hint.payload)
                            if sender != node_id and not stop.is_set():
                                loop.call_soon_threadsafe(on_hint, moved, posted)
            except (psycopg.Error, ValueError) as error:
                if not has_complained and not stop.is_set():
                    log.warning("not hearing other nodes: %s", str(error).partition("\n")[0])
                has_complained = True
                stop.wait(1)

    threading.Thread(target=run, name="hints", daemon=True).start()
