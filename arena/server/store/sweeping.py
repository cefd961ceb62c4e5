"""Removing what has expired, and what holds nothing that anyone made."""

import time

from sqlalchemy import Connection, delete, exists, select

from arena.server.store import presence, schema
from arena.server.store.chat import KEPT_SECONDS
from arena.server.store.schema import chat, matches, moves, mutes, nodes, seats, teams, users

IDLE_GUEST_SECONDS = 7 * 24 * 3600
_AT_ONCE = 5000


def sweep(db: Connection) -> None:
    now = time.time()
    db.execute(delete(schema.notices).where(schema.notices.c.at < now - 600))
    db.execute(delete(chat).where(chat.c.at < now - KEPT_SECONDS))
    db.execute(delete(schema.presence).where(schema.presence.c.node.not_in(select(nodes.c.id))))
    for table in (schema.invites, schema.throttles):
        db.execute(delete(table).where(table.c.expires_at < now))

    empty = db.scalars(select(matches.c.id).where(matches.c.expires_at < now).limit(_AT_ONCE)).all()
    for column in (moves.c.match_id, seats.c.match_id, matches.c.id):
        db.execute(delete(column.table).where(column.in_(empty)))

    has_nothing = [~exists().where(table.c.user_id == users.c.id) for table in (seats, teams, chat, mutes)]
    is_idle = (users.c.seen_at < now - IDLE_GUEST_SECONDS, ~presence.of(users.c.id))
    db.execute(delete(users).where(users.c.login.is_(None), *is_idle, *has_nothing))
