"""Starting and looking up matches."""

import secrets
import time
from collections.abc import Container, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row, Select, bindparam, insert, select, update

import arena
from arena.content.teams import team_fault
from arena.engine.terrain.maps import CLASSIC, make_map
from arena.errors import DataError
from arena.league.teams.changes import Hold, Workshop
from arena.server.ratings import Rating
from arena.server.refusals import Code, RefusedError
from arena.server.store import accounts, moves, notices, presence, schema
from arena.server.store.moves import Cause, Move
from arena.server.store.schema import matches, seats, users

# How long the node that made the last move has a bot's turn to itself, before any node may take it.
HEAD_START = 2.0

Choice = str | dict[str, Any] | None


@dataclass(frozen=True)
class Terms:
    """What this node's new matches are played under."""

    rules: arena.Rules
    turn_seconds: float
    node_id: str


@dataclass(frozen=True)
class Human:
    user_id: str
    choice: Choice = None


@dataclass(frozen=True)
class Bot:
    name: str
    agent: dict[str, Any]
    choice: Choice = None
    rating: Rating | None = None


class Stored(NamedTuple):
    row: Row[Any]
    seats: Sequence[Row[Any]]
    moves: list[Move]

    def actions(self) -> list[arena.Action]:
        return [arena.Action.parse(move.action) for move in self.moves if move.action is not None]


def clock(battle: arena.Battle, bots: Sequence[bool], deadline: float, pace: float) -> float:
    """When some node must next look at a match that stands so."""
    server_acts = battle.result is None and (battle.must_pass or bots[battle.team_to_act])
    return time.time() + pace + HEAD_START if server_acts else deadline


def save_rules(db: Connection, rules: arena.Rules) -> None:
    if db.scalar(select(schema.rules.c.digest).where(schema.rules.c.digest == rules.digest)) is None:
        db.execute(insert(schema.rules).values(digest=rules.digest, data=rules.to_json()))


def rule_data(db: Connection, digest: str) -> dict[str, Any]:
    return db.execute(select(schema.rules.c.data).where(schema.rules.c.digest == digest)).scalar_one()


def free_user(db: Connection, user_id: str) -> accounts.User:
    user = accounts.in_good_standing(accounts.get(db, user_id))
    if user.live_match is not None:
        raise RefusedError(Code.IN_MATCH, f"{user.name} is already in a match")
    return user


def _seat(db: Connection, side: Human | Bot) -> dict[str, Any]:
    if isinstance(side, Bot):
        mu, sigma = side.rating or (None, None)
        who = {"user_id": None, "name": side.name, "guest": False, "bot": True, "agent": side.agent}
    else:
        user = free_user(db, side.user_id)
        mu, sigma = user.mu, user.sigma
        who = {"user_id": user.id, "name": user.name, "guest": not user.login, "bot": user.bot, "agent": None}
    return who | {"choice": side.choice, "mu": mu, "sigma": sigma}


def choice_fault(choice: Choice, rules: arena.Rules) -> str | None:
    """Why these rules forbid a team or the name of one, if they do."""
    if isinstance(choice, dict):
        return team_fault(choice, rules)
    if choice not in (None, "random", *rules.presets):
        return f"no preset is called {str(choice)[:40]!r}; try {', '.join(rules.presets)}"
    return None


def _settled(choice: Choice, rules: arena.Rules) -> Choice:
    """The team that the lot gives, so that a rematch has the same."""
    if choice is None and rules.presets:
        return secrets.choice(list(rules.presets))
    if choice in (None, "random"):
        return {"units": Workshop(rules, Hold(), (), secrets.randbits(63)).start(None)}
    return choice


_SEAT_USER = update(users).where(users.c.id == bindparam("user")).values(live_match=bindparam("match"))


def start(
    db: Connection,
    terms: Terms,
    kind: str,
    sides: Sequence[Human | Bot],
    pace: float = 0.0,
    started_by: str | None = None,
    style: str = CLASSIC,
) -> str:
    """Seat both sides, in order of team, and return the match's id."""
    match_id, now = secrets.token_hex(8), time.time()
    sides = [replace(side, choice=_settled(side.choice, terms.rules)) for side in sides]
    rows = [_seat(db, side) | {"match_id": match_id, "team": team} for team, side in enumerate(sides)]
    try:
        # The map is public, so it comes from a seed of its own and says nothing about the dice.
        choices = (sides[0].choice, sides[1].choice)
        walls = make_map(style, secrets.randbits(63))
        battle = arena.new_battle(secrets.randbits(63), teams=choices, rules=terms.rules, walls=walls)
    except DataError:
        # The details could be about the opponent's team.
        raise RefusedError(Code.BAD_TEAM, "a team is no longer valid under this server's rules") from None
    match: dict[str, Any] = {
        "id": match_id,
        "kind": kind,
        "rules": terms.rules.digest,
        "start": battle.position(),
    }
    match |= {"seed": secrets.randbits(63), "pace": pace, "started_by": started_by, "started_at": now}
    db.execute(insert(matches), match | {"map": style})
    db.execute(insert(seats), rows)
    deadline = now + terms.turn_seconds
    due_at = clock(battle, [isinstance(side, Bot) for side in sides], deadline, pace)
    moves.append(db, [Move(match_id, 0, None, None, Cause.START.value, deadline, due_at)])
    humans = [side.user_id for side in sides if isinstance(side, Human)]
    if humans:
        db.execute(_SEAT_USER, [{"user": user_id, "match": match_id} for user_id in humans])
        accounts.stop_waiting(db, humans)
    notices.post(db, "match_started", match_id=match_id, users=humans, starter=terms.node_id)
    return match_id


_ROW = select(matches).where(matches.c.id == bindparam("match"))
_SEATS = select(seats).where(seats.c.match_id == bindparam("match")).order_by(seats.c.team)


def load(db: Connection, match_id: str, from_seq: int = 0) -> Stored:
    key = {"match": match_id}
    row = db.execute(_ROW, key).first()
    if row is None:
        raise RefusedError(Code.NOT_FOUND, "there is no such match")
    return Stored(row, db.execute(_SEATS, key).all(), moves.since(db, match_id, from_seq))


def seat_json(seat: Row[Any]) -> dict[str, Any]:
    rating = None if seat.mu is None else round(seat.mu)
    who = {"id": seat.user_id, "name": seat.name, "guest": seat.guest, "bot": seat.bot}
    return who | {"rating": rating, "rating_change": seat.rating_change}


def result_json(row: Row[Any]) -> dict[str, Any] | None:
    return None if row.ended_at is None else {"winner": row.winner, "reason": row.reason}


_SUMMARY = select(*(matches.c[name] for name in ("id", "kind", "started_at", "ended_at", "winner", "reason")))


def _summaries(db: Connection, query: Select[Any]) -> list[dict[str, Any]]:
    rows = db.execute(query.order_by(matches.c.started_at.desc())).all()
    players: dict[str, list[dict[str, Any]]] = {row.id: [] for row in rows}
    for seat in db.execute(select(seats).where(seats.c.match_id.in_(players)).order_by(seats.c.team)):
        players[seat.match_id].append(seat_json(seat))
    return [
        {
            "match": row.id,
            "kind": row.kind,
            "players": players[row.id],
            "started_at": row.started_at,
            "ended_at": row.ended_at,
            "result": result_json(row),
        }
        for row in rows
    ]


def live(db: Connection, limit: int) -> list[dict[str, Any]]:
    return _summaries(db, _SUMMARY.where(matches.c.ended_at.is_(None)).limit(limit))


def history(db: Connection, user_id: str, limit: int, offset: int) -> list[dict[str, Any]]:
    query = _SUMMARY.join(seats).where(seats.c.user_id == user_id, matches.c.ended_at.is_not(None))
    return _summaries(db, query.limit(limit).offset(offset))


def finished_exhibitions(db: Connection, limit: int, offset: int) -> list[dict[str, Any]]:
    recent = (matches.c.kind == "exhibition", matches.c.ended_at > time.time() - 7 * 24 * 3600)
    return _summaries(db, _SUMMARY.where(*recent).limit(limit).offset(offset))


def exhibitions(db: Connection) -> Sequence[Any]:
    """The live ones: id, started_by, whether that user `is_here`, and when they were last seen."""
    is_here = presence.of(matches.c.started_by).label("is_here")
    query = select(matches.c.id, matches.c.started_by, is_here, users.c.seen_at).where(
        matches.c.ended_at.is_(None)
    )
    query = query.outerjoin_from(matches, users, users.c.id == matches.c.started_by)
    return db.execute(query.where(matches.c.kind == "exhibition").order_by(matches.c.started_at)).all()


def rated_starts(db: Connection, known: Container[str]) -> dict[str, dict[str, Any] | None]:
    """The live rated matches, with the start positions of those not yet known."""
    rated = db.scalars(select(matches.c.id).where(matches.c.ended_at.is_(None), matches.c.kind == "queue"))
    return {
        one: None if one in known else db.execute(_ROW, {"match": one}).one().start for one in rated.all()
    }
