"""What a worker makes of a replay: its frames, an agent's reasons at any step, and a review of one side's play."""

import functools
from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import arena
from arena.engine.log import Events
from arena.engine.state.vocabulary import TEAM_SIZE
from arena.errors import ArenaError, DataError
from arena.files import parse_json
from arena.league.replay import Replay
from arena.server.browser.catalogue import catalogue
from arena.server.browser.mind import Question, mind
from arena.server.thinking import RULES

MAX_ACTIONS = 3000
MAX_EVENTS = 50_000
_SAME_MAP = 0.7  # of a match's walls; two maps drawn by lot share so many less than once in 10,000 times


class Likeness(NamedTuple):
    """What anyone can see of a battle, and no action changes."""

    roles: list[str]
    walls: frozenset[tuple[int, ...]]

    @classmethod
    def of(cls, position: dict[str, Any]) -> Self:
        return cls(
            sorted(unit["role"] for unit in position["units"]), frozenset(map(tuple, position["walls"]))
        )

    def passes_for(self, other: Self) -> bool:
        return self.roles == other.roles and len(self.walls & other.walls) >= _SAME_MAP * len(other.walls)


@functools.lru_cache(maxsize=8)
def open_replay(content: bytes) -> Replay:
    obj = parse_json(content, "the file")
    if isinstance(obj, dict) and isinstance(obj.get("actions"), list) and len(obj["actions"]) > MAX_ACTIONS:
        raise DataError(f"the browser shows replays of up to {MAX_ACTIONS:,} actions; use `arena replay`")
    return Replay.from_json(obj, "the file")


def _open_for_advice(content: bytes, rated: Sequence[Likeness]) -> Replay:
    replay = open_replay(content)
    if any(map(Likeness.of(replay.start).passes_for, rated)):
        raise ArenaError("this looks like a rated match that is under way, and no AI advises on one")
    return replay


def step_of(replay: Replay, step: str) -> int:
    if not (step.isascii() and step.isdigit() and len(step) < 7 and int(step) <= len(replay.actions)):
        raise DataError(f"step must be from 0 to {len(replay.actions)}, not {step!r:.40}")
    return int(step)


def _frame(battle: arena.Battle, events: Events | None, side: int | None) -> dict[str, Any]:
    view = battle.view(side or 0)
    shown = view.to_json()
    if side is None:
        shown["units"][TEAM_SIZE:] = battle.view(1).to_json()["units"][TEAM_SIZE:]
    happened = [] if events is None else events if side is None else events.seen_by(side)
    return {"view": shown, "events": [event.to_json() for event in happened], "order": view.turn_order()}


def frames(content: bytes, side: int | None) -> dict[str, Any]:
    """The position after each action as one side saw it, or with nothing hidden."""
    replay, steps, told = open_replay(content), [], 0
    for _, events, battle in replay.steps():
        if (told := told + len(events)) > MAX_EVENTS:
            raise DataError(f"the browser shows replays of up to {MAX_EVENTS:,} events; use `arena replay`")
        steps.append(_frame(battle, events, side))
    return {
        "players": replay.players,
        "result": replay.outcome and replay.outcome.to_json(),
        "actions": [action.to_json() for action in replay.actions],
        "frames": [_frame(replay.battle(), None, side), *steps],
        "catalogue": catalogue(replay.rules),
    }


def mind_in_replay(
    content: bytes, agent: dict[str, Any], step: str, rated: Sequence[Likeness]
) -> dict[str, Any] | Question:
    replay = _open_for_advice(content, rated)
    return mind(agent, replay, step_of(replay, step))


def mind_in_match(
    agents: Sequence[dict[str, Any]], step: str, digest: str, *so_far: Any
) -> dict[str, Any] | Question:
    """`so_far` is the match's start, seed and actions."""
    replay = Replay(RULES[digest], *so_far)
    actions = step_of(replay, step)
    return mind(agents[replay.battle(actions).team_to_act], replay, actions)


def review_of(content: bytes, side: int | None, rated: Sequence[Likeness]) -> dict[str, Any]:
    from arena.league.review import review  # Here, so that the server starts without loading the champion.

    if side is None:
        raise DataError("a review is of one side: 0 or 1")
    return review(_open_for_advice(content, rated), side).to_json()


def practise() -> None:
    """Load what opening a replay needs."""
    battle = arena.new_battle(seed=0)
    _frame(battle, battle.play(battle.legal_actions()[0]), None)
