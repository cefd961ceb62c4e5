"""Who is connected, and to which node."""

import time
from collections.abc import Collection

from sqlalchemy import ColumnElement, Connection, bindparam, delete, exists, insert, select, update

from arena.server.store.nodes import SILENCE_SECONDS
from arena.server.store.schema import nodes, presence, users

_AT_NODE = select(presence.c.user_id).where(presence.c.node == bindparam("node"))
_ONE_AT_NODE = _AT_NODE.where(presence.c.user_id == bindparam("user"))
_LEAVE = delete(presence).where(presence.c.node == bindparam("node"), presence.c.user_id == bindparam("user"))
_SEE = update(users).where(users.c.id == bindparam("user"))


def record(db: Connection, node_id: str, connected: Collection[str], user_id: str | None = None) -> None:
    """Bring one user's row up to date, or all of this node's, which makes up for writes that an outage lost."""
    if user_id is None:
        here, listed = set(connected), set(db.scalars(_AT_NODE, {"node": node_id}))
    else:
        here = {user_id} if user_id in connected else set()
        listed = set(db.scalars(_ONE_AT_NODE, {"node": node_id, "user": user_id}))
    if came := here - listed:
        db.execute(insert(presence), [{"node": node_id, "user_id": user} for user in came])
    if left := listed - here:
        db.execute(_LEAVE, [{"node": node_id, "user": user} for user in left])
    if came or left:
        db.execute(_SEE, [{"user": user, "seen_at": time.time()} for user in came | left])


def of(user_id: str | ColumnElement[str]) -> ColumnElement[bool]:
    """The condition that a user is connected to a node that lives."""
    alive = (nodes.c.id == presence.c.node, nodes.c.seen_at > time.time() - SILENCE_SECONDS)
    return exists().where(presence.c.user_id == user_id, *alive)


def has(db: Connection, user_id: str) -> bool:
    return bool(db.scalar(select(of(user_id))))
