"""The end of a match: its result, its players' ratings, and what follows if it was empty."""

import time
from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, Row, bindparam, exists, func, select, update

import arena
from arena.server import ratings
from arena.server.ratings import Rating
from arena.server.store import accounts, moves, notices, queue, throttles
from arena.server.store.matches import load
from arena.server.store.moves import Cause, Move
from arena.server.store.schema import matches, seats, users

ABORTED = arena.Result(None, "aborted")
# An empty match is one that ended before both sides had played a turn.
EMPTY_KEPT_SECONDS = 3600
MAX_EMPTY, _EMPTY_WINDOW = 30, 600

_KIND = select(matches.c.kind).where(matches.c.id == bindparam("match"))
_END = update(matches).where(matches.c.id == bindparam("match"))
_FREE = update(users).where(
    users.c.id.in_(select(seats.c.user_id).where(seats.c.match_id == bindparam("match")))
)
_CHANGE_USER = update(users).where(users.c.id == bindparam("user"))
_CHANGE_SEAT = update(seats).where(seats.c.match_id == bindparam("match"), seats.c.team == bindparam("side"))


def finish(db: Connection, last: Move, result: arena.Result) -> bool:
    """Store the last move and settle the match with it. False, with nothing done, if its seq was taken."""
    if not moves.append(db, [last])[0]:
        return False
    key = {"match": last.match_id}
    is_rated, expires_at = db.scalar(_KIND, key) == "queue", None
    if is_rated or last.cause == Cause.ENDING:
        row, both, played = load(db, last.match_id)
        if len(_have_played(played)) == len(both):
            if is_rated and result != arena.Result(None, "abandoned"):
                _rate(db, both, result.winner)
                notices.post(db, "standings_changed")
        elif last.cause == Cause.ENDING:
            result, expires_at = ABORTED if is_rated else result, time.time() + EMPTY_KEPT_SECONDS
            for user_id in filter(
                None, [row.started_by, *(both[team].user_id for team in _to_blame(played))]
            ):
                if is_rated:
                    queue.note_abort(db, user_id)
                else:
                    throttles.add(db, f"empty:{user_id}", _EMPTY_WINDOW)
    ending = {"ended_at": time.time(), "winner": result.winner, "reason": result.reason}
    db.execute(_END, key | ending | {"expires_at": expires_at})
    db.execute(_FREE, key | {"live_match": None})
    return True


def check_empty_matches(db: Connection, user_id: str) -> None:
    throttles.check(db, f"empty:{user_id}", MAX_EMPTY, "matches given up at the start")


def _have_played(played: list[Move]) -> set[int | None]:
    """The teams that chose an action in a turn that has ended."""
    ended = max((move.seq for move in played if move.action == str(moves.END_TURN)), default=0)
    return {move.team for move in played if move.cause == Cause.CHOICE and move.seq <= ended}


def _to_blame(played: list[Move]) -> set[int]:
    """Whoever let the clock run out without playing, or else whoever ended it."""
    absent = {move.team for move in played if move.cause == Cause.CLOCK} - _have_played(played)
    return {team for team in absent or {played[-1].team} if team is not None}


def _meetings(db: Connection, people: Sequence[accounts.User]) -> int:
    """Recent rated matches between two people, found among those of whoever has played fewer."""
    if len(people) < 2:
        return 0
    newer, older = sorted(people, key=lambda user: user.wins + user.draws + user.losses)
    other = seats.alias()
    met = exists().where(
        other.c.match_id == seats.c.match_id, other.c.team == 1 - seats.c.team, other.c.user_id == older.id
    )
    counts = (seats.c.rating_change.is_not(None), matches.c.ended_at > time.time() - ratings.MEMORY_SECONDS)
    played = seats.join(matches, matches.c.id == seats.c.match_id)
    query = select(func.count()).select_from(played).where(seats.c.user_id == newer.id, met, *counts)
    return db.execute(query).scalar_one()


def _rate(db: Connection, both: Sequence[Row[Any]], winner: int | None) -> None:
    # A user has one live seat, so the rating they sat down with is still theirs.
    before = [Rating(seat.mu, seat.sigma) for seat in both]
    people = {seat.user_id: accounts.get(db, seat.user_id) for seat in both if seat.user_id is not None}
    afters = ratings.after_match(before, winner, _meetings(db, [*people.values()]))
    for seat, after in zip(both, afters, strict=True):
        if seat.user_id is not None:
            tally = "draws" if winner is None else "wins" if winner == seat.team else "losses"
            count = getattr(people[seat.user_id], tally) + 1
            db.execute(_CHANGE_USER, after._asdict() | {"user": seat.user_id, tally: count})
            change = round(after.mu) - round(seat.mu)
            db.execute(_CHANGE_SEAT, {"match": seat.match_id, "side": seat.team, "rating_change": change})
