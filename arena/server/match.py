"""A match in one node's memory. It is a cache: the database can always rebuild it, and always wins."""

import asyncio
import time
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import orjson
from sqlalchemy import Row

import arena
from arena.engine.state.position import unit_json
from arena.server.store.matches import Stored, result_json, seat_json
from arena.server.store.moves import Cause, Move


def fragment(value: Any) -> orjson.Fragment:
    """JSON to keep and send many times. It is copied, since orjson's own bytes have kilobytes to spare."""
    return orjson.Fragment(bytes(memoryview(orjson.dumps(value))))


@lru_cache(maxsize=16384)
def _action_json(action: arena.Action) -> orjson.Fragment:
    return fragment(action.to_json())


_REMARKS = {
    Cause.CLOCK.value: "Team {} loses the turn to the clock",
    Cause.GRACE.value: "Team {} is not connected, and gets a second clock",
    Cause.ENDING.value: "Team {} gives up the match",
}


def _remarks(move: Move, active: int) -> list[dict[str, Any]]:
    """What happened outside the rules of battle, in the form of an event."""
    if move.team is None or move.cause not in _REMARKS:
        return []
    return [
        {
            "type": move.cause,
            "unit": active,
            "team": move.team,
            "text": _REMARKS[move.cause].format(move.team),
        }
    ]


class Match:
    def __init__(self, stored: Stored, rules: arena.Rules) -> None:
        """The match at its start; `play` brings it forward."""
        row = stored.row
        self.id: str = row.id
        self.kind: str = row.kind
        self.pace: float = row.pace
        self.rules = rules
        self.battle = arena.load_position(row.start, seed=row.seed, rules=rules)
        self.seq = 0
        self.deadline = stored.moves[0].deadline
        self.result: dict[str, Any] | None = None
        self.agents: list[dict[str, Any] | None] = [seat.agent for seat in stored.seats]
        self.bots = [agent is not None for agent in self.agents]
        self.missed_turns = [0, 0]
        self.has_had_grace = [False, False]
        self._active = self.battle.active
        self.remarks: list[dict[str, Any]] = []
        self.lock = asyncio.Lock()
        self.announced = False
        self._written: dict[int | None, dict[bytes, orjson.Fragment]] = {0: {}, 1: {}, None: {}}
        self._seat(stored.seats)
        # Whose share of the workers its bots use.
        self.patron: str | None = row.started_by or self.users[0] or self.users[1]

    def _seat(self, seats: Sequence[Row[Any]]) -> None:
        self.users: list[str | None] = [seat.user_id for seat in seats]
        self._players = fragment([seat_json(seat) for seat in seats])

    def team_of(self, user_id: str) -> int | None:
        return self.users.index(user_id) if user_id in self.users else None

    @property
    def waits_for_server(self) -> bool:
        return self.result is None and (self.bots[self.battle.team_to_act] or self.battle.must_pass)

    def play(self, move: Move) -> Any:
        """Apply a stored move, and return its events if it has any."""
        events = None if move.action is None else self.battle.play(arena.Action.parse(move.action))
        self.note(move)
        return events

    def note(self, move: Move) -> None:
        """Take in a move that `battle` already shows."""
        self.seq, self.deadline = move.seq, move.deadline
        self.remarks, self._active = _remarks(move, self._active), self.battle.active
        if move.team is not None and move.cause == Cause.GRACE:
            self.has_had_grace[move.team] = True
        if move.team is not None and move.cause in (Cause.CHOICE, Cause.CLOCK):
            self.missed_turns[move.team] = (
                self.missed_turns[move.team] + 1 if move.cause == Cause.CLOCK else 0
            )

    def end(self, stored: Stored) -> None:
        self.result = result_json(stored.row)
        self._seat(stored.seats)

    def _view_json(self, view: arena.View) -> dict[str, Any]:
        """Most actions change a unit or two, so the others keep the JSON that this team was last sent."""
        before = self._written[view.team]
        written: dict[bytes, orjson.Fragment] = {}

        def write_unit(unit: bytes, *how: Any) -> orjson.Fragment:
            written[unit] = json = before.get(unit) or fragment(unit_json(unit, *how))
            return json

        self._written[view.team] = written
        return view.to_json(write_unit=write_unit)

    def told(self, events: Any, team: int | None) -> list[dict[str, Any]]:
        """What a team saw of the last move."""
        return self.remarks + seen(events, team)

    def update(self, team: int | None, told: Sequence[dict[str, Any]] = ()) -> dict[str, Any]:
        """The one thing that a client is told of a live match: all of it comes from that team's view."""
        view = self.battle.view(team)
        to_act = self.result is None and team == self.battle.team_to_act and not self.battle.must_pass
        return {
            "match": self.id,
            "seq": self.seq,
            "team": team,
            "view": self._view_json(view),
            "legal": [_action_json(action) for action in view.legal_actions()] if to_act else (),
            "events": told,
            "result": self.result,
            "players": self._players,
            "kind": self.kind,
            "deadline": None if self.result else self.deadline,
            "now": time.time(),
        }


def seen(events: Any, team: int | None) -> list[dict[str, Any]]:
    return [] if events is None else [event.to_json() for event in events.seen_by(team)]
