"""The arena queue. Pairing is a transaction, so two nodes cannot seat one player twice."""

import secrets
import time
from collections.abc import Callable, Sequence
from typing import Any

from sqlalchemy import Connection, Row, bindparam, delete, insert, select, update

from arena.server import pairing
from arena.server.store import accounts, matches, throttles
from arena.server.store.matches import Bot, Choice, Human, Terms, choice_fault
from arena.server.store.nodes import SILENCE_SECONDS
from arena.server.store.schema import nodes, queue, users

# Of one day's aborts the first is free, and each later one doubles the wait.
_ABORTS_KEPT, _FIRST_WAIT, _LONGEST_WAIT = 24 * 3600, 30, 1800

_WAITING = (
    select(users, queue.c.choice, queue.c.since, queue.c.node, queue.c.with_bots)
    .join(queue)
    .join(nodes, nodes.c.id == queue.c.node)
    .where(nodes.c.seen_at > bindparam("alive"))
    .order_by(queue.c.since)
)
_OF_USER = queue.c.user_id == bindparam("user")
_REJOIN = update(queue).where(_OF_USER)


def waiting(db: Connection) -> Sequence[Row[Any]]:
    """Longest first, leaving out those whose node has died."""
    return db.execute(_WAITING, {"alive": time.time() - SILENCE_SECONDS}).all()


def waited(db: Connection, user_id: str) -> float | None:
    since = db.scalar(select(queue.c.since).where(_OF_USER), {"user": user_id})
    return None if since is None else time.time() - since


def join(db: Connection, terms: Terms, user_id: str, choice: Choice, with_bots: bool = False) -> str | None:
    """Joining again changes the team and keeps the place. Returns the match, if there is one at once."""
    matches.free_user(db, user_id)
    throttles.check(db, f"benched:{user_id}", 1, "aborted matches")
    accounts.withdraw_offers(db, [user_id])  # Or a friendly match could come out of the search.
    entry = {"choice": choice, "node": terms.node_id, "with_bots": with_bots}
    if not db.execute(_REJOIN, entry | {"user": user_id}).rowcount:
        db.execute(insert(queue), entry | {"user_id": user_id, "since": time.time()})
    return pair_players(db, terms).get(user_id)


def leave(db: Connection, user_id: str) -> None:
    db.execute(delete(queue).where(_OF_USER), {"user": user_id})


def drop_absent(db: Connection, node_id: str, is_searching: Callable[[str], bool]) -> None:
    """Only those who joined at this node: the others are for their own nodes to know."""
    for user_id in db.scalars(select(queue.c.user_id).where(queue.c.node == node_id)).all():
        if not is_searching(user_id):
            leave(db, user_id)


def note_abort(db: Connection, user_id: str) -> None:
    if earlier := throttles.add(db, f"aborts:{user_id}", _ABORTS_KEPT) - 1:
        throttles.add(db, f"benched:{user_id}", min(_LONGEST_WAIT, _FIRST_WAIT * 2 ** (earlier - 1)))


def _seatable(db: Connection, terms: Terms) -> list[Row[Any]]:
    """Someone whose team only another node's rules allow is left for that node to seat."""
    return [
        row for row in waiting(db) if row.node == terms.node_id or not choice_fault(row.choice, terms.rules)
    ]


def pair_players(db: Connection, terms: Terms) -> dict[str, str]:
    """Start a match for each pair close enough in rating. Returns each seated user's match.

    People meet people. Then bots meet each other, and the people who asked to meet bots too.
    """
    everyone, now = _seatable(db, terms), time.time()
    seated: dict[str, str] = {}
    for pool in (
        [row for row in everyone if not row.bot],
        [row for row in everyone if row.bot or row.with_bots],
    ):
        rows = [row for row in pool if row.id not in seated]
        for two in pairing.pair([row.mu for row in rows], [now - row.since for row in rows]):
            match_id = _start(db, terms, [Human(rows[index].id, rows[index].choice) for index in two])
            seated |= {rows[index].id: match_id for index in two}
    return seated


def advance(db: Connection, terms: Terms, bot_after: float, stand_in: Callable[[float], Bot]) -> None:
    """Pair those whom waiting has brought within reach, and give a bot to whoever has waited too long."""
    pair_players(db, terms)
    for row in _seatable(db, terms):
        if time.time() - row.since >= bot_after:
            _start(db, terms, [Human(row.id, row.choice), stand_in(row.mu)])


def _start(db: Connection, terms: Terms, sides: list[Human | Bot]) -> str:
    secrets.SystemRandom().shuffle(sides)
    return matches.start(db, terms, "queue", sides)


def summary(db: Connection, limit: int) -> list[dict[str, Any]]:
    return [accounts.player(row) | {"since": row.since} for row in waiting(db)[:limit]]
