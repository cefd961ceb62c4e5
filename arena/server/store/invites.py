"""Invitations by link, and rematches. A user has one open offer, of either kind."""

import secrets
import time
from collections.abc import Container
from typing import Any

from sqlalchemy import Connection, Row, delete, insert, select

from arena.server.ratings import Rating
from arena.server.refusals import Code, RefusedError
from arena.server.store import accounts, challenges, matches, notices, presence
from arena.server.store.matches import Bot, Choice, Human, Terms
from arena.server.store.schema import invites, seats

LINK_SECONDS = 3600
REMATCH_SECONDS = 120
_IS_LINK = invites.c.rematch_of.is_(None)


def _open(db: Connection, *which: Any) -> Row[Any] | None:
    return db.execute(select(invites).where(invites.c.expires_at > time.time(), *which)).first()


def cancel(db: Connection, user_id: str) -> None:
    db.execute(delete(invites).where(invites.c.user_id == user_id))


def link_of(db: Connection, user_id: str) -> dict[str, Any] | None:
    invite = _open(db, invites.c.user_id == user_id, _IS_LINK)
    return {"code": invite.code, "map": invite.map, "team": invite.choice} if invite else None


def offers(db: Connection, user_id: str) -> list[dict[str, Any]]:
    """The rematches that a user has offered, and those offered to them by someone who is still here."""
    other = seats.alias()
    query = select(invites.c.rematch_of, invites.c.user_id, other.c.name).where(
        invites.c.expires_at > time.time(),
        presence.of(invites.c.user_id),
        *(seats.c.match_id == invites.c.rematch_of, seats.c.user_id == user_id),
        *(other.c.match_id == invites.c.rematch_of, other.c.team != seats.c.team),
    )
    return [
        {"match": match, "opponent": name, "mine": by == user_id} for match, by, name in db.execute(query)
    ]


def create(
    db: Connection, user_id: str, choice: Choice, style: str, rematch_of: str | None = None
) -> dict[str, Any]:
    # A link that has been sent keeps working when its host changes team, even during another match.
    sent = None if rematch_of else link_of(db, user_id)
    host = accounts.get(db, user_id) if sent else matches.free_user(db, user_id)
    code = sent["code"] if sent else secrets.token_hex(8)
    cancel(db, user_id)
    expires_at = time.time() + (REMATCH_SECONDS if rematch_of else LINK_SECONDS)
    row = {"user_id": user_id, "code": code, "choice": choice, "map": style, "rematch_of": rematch_of}
    db.execute(insert(invites).values(expires_at=expires_at, **row))
    return {"code": code, "host": accounts.player(host), "map": style}


def _link(db: Connection, code: str) -> Row[Any]:
    invite = _open(db, invites.c.code == code, _IS_LINK)
    if invite is None:
        raise RefusedError(Code.NOT_FOUND, "this invitation has been used or withdrawn, or has expired")
    return invite


def describe(db: Connection, code: str) -> dict[str, Any]:
    invite = _link(db, code)
    return {"code": code, "host": accounts.player(accounts.get(db, invite.user_id)), "map": invite.map}


def accept(db: Connection, terms: Terms, code: str, guest: Human) -> str:
    invite = _link(db, code)
    if invite.user_id == guest.user_id:
        raise RefusedError(Code.NOT_ALLOWED, "this is your own invitation; send it to a friend")
    if not presence.has(db, invite.user_id):
        name = accounts.get(db, invite.user_id).name
        raise RefusedError(Code.AWAY, f"{name} is not connected; the invitation holds, so try again soon")
    cancel(db, invite.user_id)
    return matches.start(db, terms, "friend", [Human(invite.user_id, invite.choice), guest], style=invite.map)


def _offers_rematch(db: Connection, user_id: str, match_id: str) -> bool:
    return _open(db, invites.c.user_id == user_id, invites.c.rematch_of == match_id) is not None


def rematch(db: Connection, terms: Terms, match_id: str, user_id: str, hosted: Container[str]) -> str | None:
    """The new match, with sides swapped; or None if a person has still to agree."""
    old = matches.load(db, match_id)
    mine = next((seat for seat in old.seats if seat.user_id == user_id), None)
    if mine is None:
        raise RefusedError(Code.NOT_IN_MATCH, "you did not play in this match")
    if old.row.ended_at is None:
        raise RefusedError(Code.MATCH_NOT_OVER, "this match is still being played")
    theirs = old.seats[1 - mine.team]
    other: Human | Bot
    if theirs.agent is not None:
        if theirs.agent.get("hosted") and theirs.name not in hosted:
            raise RefusedError(Code.BAD_BOT, f"this server no longer hosts {theirs.name}")
        rating = None if theirs.mu is None else Rating(theirs.mu, theirs.sigma)
        other = Bot(theirs.name, theirs.agent, theirs.choice, rating)
    elif theirs.user_id is None:
        raise RefusedError(Code.NOT_FOUND, "your opponent has deleted their account")
    elif challenges.takes_challenges(db, theirs.user_id) or (
        _offers_rematch(db, theirs.user_id, match_id) and presence.has(db, theirs.user_id)
    ):
        other = Human(theirs.user_id, theirs.choice)
    else:
        if not _offers_rematch(db, user_id, match_id):
            create(db, user_id, mine.choice, old.row.map, rematch_of=match_id)
            notices.post(db, "rematch_offered", match_id=match_id, user=theirs.user_id)
        return None
    me = Human(user_id, mine.choice)
    kind = (
        "bot" if isinstance(other, Bot) else challenges.KIND if old.row.kind == challenges.KIND else "friend"
    )
    sides = [other, me] if mine.team == 0 else [me, other]
    return matches.start(db, terms, kind, sides, old.row.pace, style=old.row.map)
