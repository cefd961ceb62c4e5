"""News for every node, posted in the transaction that made it true. Nodes read them in order."""

import time
from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, Row, bindparam, func, insert, select

from arena.server.store.schema import notices

_AFTER = select(notices).where(notices.c.id > bindparam("last")).order_by(notices.c.id)


def post(db: Connection, kind: str, /, **body: Any) -> None:
    # Writers hold one lock, so ids become visible in order and a reader skips none.
    db.execute(insert(notices), {"kind": kind, "body": body, "at": time.time()})
    db.info["posted"] = True


def last_id(db: Connection) -> int:
    return db.scalar(select(func.max(notices.c.id))) or 0


def after(db: Connection, last: int) -> Sequence[Row[Any]]:
    return db.execute(_AFTER, {"last": last}).all()
