"""Bots that stay online, and the matches that anyone starts with one by its name."""

import secrets
import time
from collections.abc import Callable, Sequence
from typing import Any

from sqlalchemy import Connection, Row, delete, insert, select

from arena.server.messages import name_key
from arena.server.refusals import Code, RefusedError
from arena.server.store import accounts, matches
from arena.server.store.matches import Bot, Choice, Human, Terms
from arena.server.store.nodes import SILENCE_SECONDS
from arena.server.store.schema import listeners, nodes, users

KIND = "challenge"


def _listening(db: Connection, *which: Any, limit: int = 1) -> Sequence[Row[Any]]:
    """Best first, leaving out those whose node has died."""
    query = select(users, listeners.c.choice).join(listeners).join(nodes, nodes.c.id == listeners.c.node)
    alive = nodes.c.seen_at > time.time() - SILENCE_SECONDS
    return db.execute(query.where(alive, *which).order_by(users.c.mu.desc(), users.c.id).limit(limit)).all()


def listen(db: Connection, node_id: str, user_id: str, choice: Choice) -> None:
    """Guests' names are not unique, but one that can be challenged is."""
    user = accounts.in_good_standing(accounts.get(db, user_id))
    if not user.bot:
        raise RefusedError(Code.NOT_ALLOWED, "only a bot's account takes challenges; invite a friend instead")
    accounts.check_name_free(db, user.name, user_id)
    if _listening(db, users.c.name_key == user.name_key, users.c.id != user_id):
        raise RefusedError(Code.NAME_TAKEN, f"another bot is online as {user.name}; choose another name")
    stop(db, user_id)
    db.execute(insert(listeners).values(user_id=user_id, choice=choice, node=node_id))


def stop(db: Connection, user_id: str) -> None:
    db.execute(delete(listeners).where(listeners.c.user_id == user_id))


def drop_absent(db: Connection, node_id: str, is_listening: Callable[[str], bool]) -> None:
    for user_id in db.scalars(select(listeners.c.user_id).where(listeners.c.node == node_id)).all():
        if not is_listening(user_id):
            stop(db, user_id)


def takes_challenges(db: Connection, user_id: str) -> bool:
    return bool(_listening(db, users.c.id == user_id))


def challenge(db: Connection, terms: Terms, challenger: Human, name: str, style: str) -> str:
    found = _listening(db, users.c.name_key == name_key(name))
    if not found and any(user.bot for user in accounts.named(db, name)):
        raise RefusedError(Code.AWAY, f"{name} is not online for challenges")
    if not found:
        raise RefusedError(Code.NOT_FOUND, f"no bot's account is called {name}")
    if found[0].id == challenger.user_id:
        raise RefusedError(Code.NOT_ALLOWED, "a bot cannot challenge itself")
    sides: list[Human | Bot] = [challenger, Human(found[0].id, found[0].choice)]
    secrets.SystemRandom().shuffle(sides)
    return matches.start(db, terms, KIND, sides, style=style)


def summary(db: Connection, limit: int) -> list[dict[str, Any]]:
    return [accounts.player(row) | {"match": row.live_match} for row in _listening(db, limit=limit)]
