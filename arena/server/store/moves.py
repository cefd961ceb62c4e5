"""Each match's numbered steps, and the times at which the server must next look at it."""

from collections.abc import Sequence
from enum import StrEnum
from functools import cache
from itertools import chain
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, case, func, select, tuple_, update

import arena
from arena.server.store.schema import matches, moves

END_TURN = arena.Action("end_turn")


class Cause(StrEnum):
    START = "start"
    CHOICE = "choice"
    STUN = "stun"
    # The seat did not choose in time; a bot that fails counts too.
    CLOCK = "clock"
    # The clock ran out on a player who was not connected, and starts again. Like START, it has no action.
    GRACE = "grace"
    # Resigned or abandoned. It has none either.
    ENDING = "ending"


class Move(NamedTuple):
    match_id: str
    seq: int
    team: int | None
    action: str | None
    cause: str
    deadline: float
    due_at: float


@cache
def _insert(count: int, dialect: str) -> str:
    row = f"({','.join(['?' if dialect == 'sqlite' else '%s'] * len(Move._fields))})"
    rows = ",".join([row] * count)
    return f"INSERT INTO moves ({','.join(Move._fields)}) VALUES {rows} ON CONFLICT DO NOTHING"


def append(db: Connection, new: list[Move]) -> list[bool]:
    """Store each move whose seq is still free, and say which were.

    This is every action's path, so it is one statement for the whole group, written out by hand.
    """
    if not new:
        return []
    # In one order on every node, or two groups could wait for each other.
    values = tuple(chain.from_iterable(sorted(new, key=lambda move: move[:2])))
    if db.exec_driver_sql(_insert(len(new), db.dialect.name), values).rowcount == len(new):
        stored = [True] * len(new)
    else:
        # A row equal to ours down to its due time is ours, or as good as ours.
        keys = tuple_(moves.c.match_id, moves.c.seq).in_([move[:2] for move in new])
        there = {tuple(row) for row in db.execute(select(moves).where(keys))} if len(new) > 1 else set()
        stored = [move in there for move in new]
    db.info.setdefault("moved", []).extend(move[:2] for move, ok in zip(new, stored, strict=True) if ok)
    return stored


_SINCE = (
    select(moves)
    .where(moves.c.match_id == bindparam("match"), moves.c.seq >= bindparam("first"))
    .order_by(moves.c.seq)
)


def since(db: Connection, match_id: str, seq: int) -> list[Move]:
    """The moves from `seq` on."""
    return [Move(*row) for row in db.execute(_SINCE, {"match": match_id, "first": seq})]


def at(db: Connection, match_id: str, seq: int) -> Move:
    return Move(*db.execute(select(moves).where(moves.c.match_id == match_id, moves.c.seq == seq)).one())


_earlier = moves.alias("earlier")
_LAST_SEQ = select(func.max(_earlier.c.seq)).where(_earlier.c.match_id == matches.c.id).scalar_subquery()
_LAST_DUE = (
    select(_earlier.c.due_at)
    .where(_earlier.c.match_id == matches.c.id)
    .order_by(_earlier.c.seq.desc())
    .limit(1)
    .scalar_subquery()
)
_LIVE = matches.c.ended_at.is_(None)


def due(db: Connection, now: float) -> Sequence[str]:
    return db.scalars(select(matches.c.id).where(_LIVE, now >= _LAST_DUE)).all()


def latest(db: Connection, match_ids: list[str]) -> list[tuple[str, int]]:
    found: list[tuple[str, int]] = []
    for start in range(0, len(match_ids), 1000):
        query = select(matches.c.id, _LAST_SEQ).where(matches.c.id.in_(match_ids[start : start + 1000]))
        found += [(match_id, seq) for match_id, seq in db.execute(query)]
    return found


def extend_clocks(db: Connection, seconds: float) -> None:
    """Move every live deadline, and the due times that wait for one. Bots carry on at once."""
    last = tuple_(moves.c.match_id, moves.c.seq).in_(select(matches.c.id, _LAST_SEQ).where(_LIVE))
    later = moves.c.deadline + seconds
    due_at = case((moves.c.due_at == moves.c.deadline, later), else_=moves.c.due_at)
    db.execute(update(moves).where(last).values(deadline=later, due_at=due_at))
