"""Limits on how often something may happen, shared by all nodes and kept over restarts."""

import math
import time
from typing import Any

from sqlalchemy import Connection, Row, delete, insert, select, update

from arena.server.refusals import Code, RefusedError
from arena.server.store.schema import throttles


def _open(db: Connection, key: str) -> Row[Any] | None:
    query = select(throttles.c.count.label("used"), throttles)
    return db.execute(query.where(throttles.c.key == key, throttles.c.expires_at > time.time())).first()


def check(db: Connection, key: str, limit: int, what: str) -> None:
    if (row := _open(db, key)) and row.used >= limit:
        wait = math.ceil(row.expires_at - time.time())
        raise RefusedError(Code.THROTTLED, f"too many {what}; try again in {wait} s")


def add(db: Connection, key: str, seconds: float) -> int:
    """Count one more, and say how many that makes since a window of `seconds` opened."""
    if row := _open(db, key):
        db.execute(update(throttles).where(throttles.c.key == key).values(count=row.used + 1))
        return row.used + 1
    db.execute(delete(throttles).where(throttles.c.key == key))
    db.execute(insert(throttles).values(key=key, count=1, expires_at=time.time() + seconds))
    return 1


def count(db: Connection, key: str, limit: int, seconds: float, what: str) -> None:
    """Count one more, or refuse if `limit` have been counted already."""
    check(db, key, limit, what)
    add(db, key, seconds)


def refund(db: Connection, keys: list[str]) -> None:
    db.execute(update(throttles).where(throttles.c.key.in_(keys)).values(count=throttles.c.count - 1))
