"""Limits on how often something may happen, shared by all nodes and kept over restarts."""

import math
import time

from sqlalchemy import Connection, delete, insert, select, update

from arena.server.refusals import Code, RefusedError
from arena.server.store.schema import throttles


def count(db: Connection, key: str, limit: int, seconds: float, what: str) -> None:
    """Count one more, or refuse if `limit` have been counted since a window of `seconds` opened."""
    now = time.time()
    row = db.execute(select(throttles.c.count.label("used"), throttles).where(throttles.c.key == key)).first()
    if row is None or row.expires_at <= now:
        db.execute(delete(throttles).where(throttles.c.key == key))
        db.execute(insert(throttles).values(key=key, count=1, expires_at=now + seconds))
    elif row.used < limit:
        db.execute(update(throttles).where(throttles.c.key == key).values(count=row.used + 1))
    else:
        raise RefusedError(
            Code.THROTTLED, f"too many {what}; try again in {math.ceil(row.expires_at - now)} s"
        )


def refund(db: Connection, keys: list[str]) -> None:
    db.execute(update(throttles).where(throttles.c.key.in_(keys)).values(count=throttles.c.count - 1))
