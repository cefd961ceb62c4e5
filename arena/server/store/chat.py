"""Chat lines, and who has muted whom."""

import time
from typing import Any

from sqlalchemy import Connection, delete, insert, select

from arena.server.refusals import Code, RefusedError
from arena.server.store import accounts, notices, throttles
from arena.server.store.schema import chat, mutes, seats, users

KEPT_SECONDS = 7 * 24 * 3600
LINES_PER_10_SECONDS = 6
MAX_MUTES = 200
_LOBBY = ""


def _audience(db: Connection, match_id: str | None) -> list[str]:
    return list(db.scalars(select(seats.c.user_id).where(seats.c.match_id == match_id))) if match_id else []


def say(db: Connection, user_id: str, match_id: str | None, text: str) -> None:
    if accounts.in_good_standing(accounts.get(db, user_id)).muted:
        raise RefusedError(Code.MUTED, "the host has muted this account")
    if match_id is not None and user_id not in _audience(db, match_id):
        raise RefusedError(Code.NOT_IN_MATCH, "only a match's players may write in its chat")
    throttles.count(db, f"chat:{user_id}", LINES_PER_10_SECONDS, 10, "chat messages")
    line = insert(chat).values(room=match_id or _LOBBY, user_id=user_id, text=text, at=time.time())
    key = db.execute(line).inserted_primary_key
    assert key is not None
    notices.post(db, "chat", line_id=key.id)


_LINES = select(users, chat.c.id.label("line"), chat.c.room, chat.c.text, chat.c.at).join(chat)


def _line(row: Any) -> dict[str, Any]:
    player = accounts.player(row)
    return {"id": row.line, "match": row.room or None, "player": player, "text": row.text, "at": row.at}


def delivery(db: Connection, line_id: int) -> tuple[dict[str, Any], list[str], set[str]] | None:
    """A line, its match's players, and those who have muted its writer."""
    row = db.execute(_LINES.where(chat.c.id == line_id)).first()
    if row is None:
        return None
    deaf = set(db.scalars(select(mutes.c.user_id).where(mutes.c.muted_id == row.id)))
    return _line(row), _audience(db, row.room), deaf


def recent(db: Connection, user_id: str, match_id: str | None) -> list[dict[str, Any]]:
    heard = chat.c.user_id.not_in(select(mutes.c.muted_id).where(mutes.c.user_id == user_id))
    query = _LINES.where(chat.c.room == (match_id or _LOBBY), heard, ~users.c.banned)
    return [_line(row) for row in db.execute(query.order_by(chat.c.id.desc()).limit(50))][::-1]


def muted_by(db: Connection, user_id: str) -> list[dict[str, Any]]:
    query = select(users).join(mutes, mutes.c.muted_id == users.c.id).where(mutes.c.user_id == user_id)
    return [accounts.player(user) for user in db.execute(query)]


def mute(db: Connection, user_id: str, other_id: str, muted: bool) -> None:
    accounts.get(db, other_id)
    db.execute(delete(mutes).where(mutes.c.user_id == user_id, mutes.c.muted_id == other_id))
    if muted:
        if len(muted_by(db, user_id)) >= MAX_MUTES:
            raise RefusedError(Code.FULL, f"you can mute at most {MAX_MUTES} players")
        db.execute(insert(mutes).values(user_id=user_id, muted_id=other_id))
