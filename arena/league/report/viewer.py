"""Replays inside an HTML report. They are worked out here, turn by turn, so the page needs no rules."""

import json
from collections.abc import Iterable, Mapping, Sequence
from importlib.resources import files
from typing import Any, Protocol

from arena.engine.actions import Action
from arena.engine.battle import Battle
from arena.engine.standing import Result
from arena.league.report import Html, join, tag

MAX_FRAMES = 200


class Recorded(Protocol):
    """As much of a `Replay` as is shown."""

    actions: Sequence[Action]
    players: tuple[str, str]
    outcome: Result | None

    def battle(self) -> Battle: ...


def replay_viewer(replays: Mapping[str, Recorded]) -> Html:
    """A board with a slider, and a menu of these replays by their titles."""
    if not replays:
        return tag("p", "No game got as far as its first action.")
    films = [{"title": title} | _film(replay) for title, replay in replays.items()]
    data = Html(
        json.dumps(films, separators=(",", ":")).replace("<", "\\u003c")
    )  # no name can end the script
    viewer = Html(files("arena.league.report").joinpath("viewer.html").read_text("utf-8"))
    return join([tag("script", data, type="application/json", id="films"), viewer])


def _film(replay: Recorded) -> dict[str, Any]:
    battle = replay.battle()
    film = {"players": replay.players, "names": [unit.name for unit in battle.units]}
    frames, turn = [_frame(battle, ["The battle begins."])], battle.turn
    log: list[object] = []
    for action in replay.actions:
        log += battle.play(action)
        if battle.turn != turn and not battle.result and len(frames) < MAX_FRAMES:
            frames.append(_frame(battle, log))
            log, turn = [], battle.turn
    frames.append(_frame(battle, [*log[-60:], *([] if battle.result else [replay.outcome or ""])]))
    return film | {"frames": frames}


def _frame(battle: Battle, log: Iterable[object]) -> dict[str, Any]:
    return {
        "board": battle._repr_svg_(),
        "health": [(unit.health, unit.max_health) for unit in battle.units],
        "damage": battle.pressure.damage,
        "log": "\n".join(map(str, log)),
    }
