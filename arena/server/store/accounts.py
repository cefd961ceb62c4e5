"""Users, their tokens and their saved teams."""

import hashlib
import secrets
import time
from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, Row, bindparam, delete, insert, select, update

from arena.server import ratings
from arena.server.messages import name_key
from arena.server.refusals import Code, RefusedError
from arena.server.store import notices
from arena.server.store.schema import invites, listeners, queue, seats, teams, tokens, users

MAX_TOKENS = 20
MAX_TEAMS = 50
DELETED_NAME = "(deleted)"

User = Row[Any]

_BY_ID = select(users).where(users.c.id == bindparam("id"))
_BY_LOGIN = select(users).where(users.c.login == bindparam("login"))


def player(user: User) -> dict[str, Any]:
    """All that others are told of a user."""
    guest = user.login is None
    return {"id": user.id, "name": user.name, "guest": guest, "bot": user.bot, "rating": round(user.mu)}


def standing(user: User) -> dict[str, Any]:
    tally = {"wins": user.wins, "draws": user.draws, "losses": user.losses}
    return player(user) | tally | {"provisional": ratings.Rating(user.mu, user.sigma).is_provisional}


def hash_token(token: str) -> str:
    # A token is 256 random bits, so a fast hash is enough.
    return hashlib.sha256(token.encode()).hexdigest()


def get(db: Connection, user_id: str) -> User:
    user = db.execute(_BY_ID, {"id": user_id}).first()
    if user is None:
        raise RefusedError(Code.NOT_FOUND, "there is no such player")
    return user


def in_good_standing(user: User) -> User:
    if user.banned:
        raise RefusedError(Code.BANNED, "this account is banned")
    return user


def by_login(db: Connection, name: str) -> User | None:
    return db.execute(_BY_LOGIN, {"login": name_key(name)}).first()


def by_token(db: Connection, token: str) -> User:
    user = db.execute(select(users).join(tokens).where(tokens.c.hash == hash_token(token))).first()
    if user is None:
        raise RefusedError(Code.BAD_TOKEN, "this token is unknown or has been revoked")
    return in_good_standing(user)


def named(db: Connection, name_or_id: str) -> Sequence[User]:
    query = select(users).where((users.c.id == name_or_id) | (users.c.name_key == name_key(name_or_id)))
    return db.execute(query.order_by(users.c.created_at)).all()


def check_name_free(db: Connection, name: str, user_id: str | None = None) -> None:
    owner = by_login(db, name)
    if owner is not None and owner.id != user_id:
        raise RefusedError(Code.NAME_TAKEN, f"the name {name} belongs to a registered player")


def create_guest(db: Connection, name: str, bot: bool = False) -> tuple[str, str]:
    """The new user's id and token."""
    check_name_free(db, name)
    user_id = secrets.token_hex(8)
    row = {"id": user_id, "name": name, "name_key": name_key(name), "bot": bot}
    db.execute(
        insert(users),
        row | dict.fromkeys(("created_at", "seen_at"), time.time()) | ratings.NEWCOMER._asdict(),
    )
    return user_id, _new_token(db, user_id)


def _new_token(db: Connection, user_id: str) -> str:
    token = secrets.token_hex(32)
    db.execute(insert(tokens), {"hash": hash_token(token), "user_id": user_id, "created_at": time.time()})
    return token


def log_in(db: Connection, user_id: str, checked_hash: str) -> str:
    """A new token, unless the password changed while it was being checked."""
    if in_good_standing(get(db, user_id)).password_hash != checked_hash:
        raise RefusedError(Code.BAD_LOGIN, "wrong name or password")
    newest_first = (
        select(tokens.c.hash).where(tokens.c.user_id == user_id).order_by(tokens.c.created_at.desc())
    )
    if oldest := db.scalars(newest_first.offset(MAX_TOKENS - 1)).all():
        _revoke(db, user_id, tokens.c.hash.in_(oldest))
    return _new_token(db, user_id)


def _change(db: Connection, user_id: str, **values: Any) -> None:
    db.execute(update(users).where(users.c.id == user_id).values(values))
    notices.post(db, "standings_changed")


def rename(db: Connection, user_id: str, name: str) -> None:
    check_name_free(db, name, user_id)
    user = get(db, user_id)
    if name_key(name) != user.name_key:  # Another bot may be online under the new one.
        db.execute(delete(listeners).where(listeners.c.user_id == user_id))
    login = None if user.login is None else name_key(name)
    _change(db, user_id, name=name, name_key=name_key(name), login=login)


def register(db: Connection, user_id: str, name: str | None, password_hash: str) -> None:
    user = get(db, user_id)
    if user.login is not None:
        raise RefusedError(Code.NOT_ALLOWED, "this account is already registered")
    name = name or user.name
    rename(db, user_id, name)
    _change(db, user_id, login=name_key(name), password_hash=password_hash)


def set_password(db: Connection, user_id: str, password_hash: str, keep_token: str) -> None:
    _change(db, user_id, password_hash=password_hash)
    _revoke(db, user_id, tokens.c.hash != hash_token(keep_token))


def log_out(db: Connection, user_id: str, token: str | None) -> None:
    """Revoke one token, or with None all of them."""
    _revoke(db, user_id, *([] if token is None else [tokens.c.hash == hash_token(token)]))


def _revoke(db: Connection, user_id: str, *which: Any) -> None:
    theirs = (tokens.c.user_id == user_id, *which)
    gone = db.scalars(select(tokens.c.hash).where(*theirs)).all()
    db.execute(delete(tokens).where(*theirs))
    notices.post(db, "session_ended", user=user_id, reason="logged_out", hashes=gone)


def remove(db: Connection, user_id: str) -> None:
    """Opponents keep their matches, with the name taken out. All else goes with the user's row."""
    if get(db, user_id).live_match is not None:
        raise RefusedError(Code.IN_MATCH, "finish or resign your match first")
    db.execute(update(seats).where(seats.c.user_id == user_id).values(name=DELETED_NAME))
    db.execute(delete(users).where(users.c.id == user_id))
    notices.post(db, "standings_changed")
    notices.post(db, "session_ended", user=user_id, reason="deleted", hashes=None)


def withdraw_offers(db: Connection, user_ids: list[str]) -> None:
    """Of a rematch. A link that has been sent stays open."""
    db.execute(delete(invites).where(invites.c.user_id.in_(user_ids), invites.c.rematch_of.is_not(None)))


def stop_waiting(db: Connection, user_ids: list[str]) -> None:
    db.execute(delete(queue).where(queue.c.user_id.in_(user_ids)))
    withdraw_offers(db, user_ids)


def ban(db: Connection, user_id: str) -> None:
    _change(db, user_id, banned=True)
    stop_waiting(db, [user_id])
    db.execute(delete(invites).where(invites.c.user_id == user_id))
    notices.post(db, "session_ended", user=user_id, reason="banned", hashes=None)


def silence(db: Connection, user_id: str) -> None:
    _change(db, user_id, muted=True)


def pardon(db: Connection, user_id: str) -> None:
    _change(db, user_id, banned=False, muted=False)


def leaderboard(db: Connection, limit: int, offset: int, bots: bool) -> list[dict[str, Any]]:
    rated = users.c.wins + users.c.draws + users.c.losses > 0
    order = (users.c.sigma > ratings.ESTABLISHED_SIGMA, users.c.mu.desc(), users.c.id)
    query = select(users).where(rated, ~users.c.banned, users.c.bot == bots).order_by(*order)
    return [standing(user) for user in db.execute(query.limit(limit).offset(offset))]


def saved_teams(db: Connection, user_id: str) -> Sequence[dict[str, Any]]:
    return db.scalars(select(teams.c.team).where(teams.c.user_id == user_id).order_by(teams.c.name)).all()


def delete_team(db: Connection, user_id: str, name: str) -> bool:
    return db.execute(delete(teams).where(teams.c.user_id == user_id, teams.c.name == name)).rowcount > 0


def save_team(db: Connection, user_id: str, team: dict[str, Any], replace: bool) -> None:
    if not replace and any(one["name"] == team["name"] and one != team for one in saved_teams(db, user_id)):
        raise RefusedError(Code.NAME_TAKEN, f"you already have a team called {team['name']}")
    if not delete_team(db, user_id, team["name"]) and len(saved_teams(db, user_id)) >= MAX_TEAMS:
        raise RefusedError(Code.FULL, f"you can keep {MAX_TEAMS} teams; delete one first")
    db.execute(insert(teams).values(user_id=user_id, name=team["name"], team=team))
