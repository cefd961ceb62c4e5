"""Replays inside an HTML report. They are worked out here, turn by turn, so the page needs no rules."""

import json
from collections.abc import Iterable, Mapping
from importlib.resources import files
from typing import Any

from arena.engine.battle import Battle
from arena.engine.state.position import cell_json
from arena.league.replay import Replay
from arena.league.report import Html, join, tag

MAX_FRAMES = 200


def replay_viewer(replays: Mapping[str, Replay]) -> Html:
    """A board with a slider, and a menu of these replays by their titles."""
    if not replays:
        return tag("p", "No game got as far as its first action.")
    films = [{"title": title} | _film(replay) for title, replay in replays.items()]
    data = Html(
        json.dumps(films, separators=(",", ":")).replace("<", "\\u003c")
    )  # no name can end the script
    viewer = Html(files("arena.league.report").joinpath("viewer.html").read_text("utf-8"))
    return join([tag("script", data, type="application/json", id="films"), viewer])


def _film(replay: Replay) -> dict[str, Any]:
    battle = replay.battle()
    film = {"players": replay.players, "walls": battle.walls, "names": [unit.name for unit in battle.units]}
    frames, turn = [_frame(battle, ["The battle begins."])], battle.turn
    log: list[object] = []
    for action in replay.actions:
        log += battle.play(action)
        if battle.turn != turn and not battle.result and len(frames) < MAX_FRAMES:
            frames.append(_frame(battle, log))
            log, turn = [], battle.turn
    frames.append(_frame(battle, [*log[-60:], *([] if battle.result else [replay.outcome])]))
    return film | {"frames": frames}


def _frame(battle: Battle, log: Iterable[object]) -> dict[str, Any]:
    units = battle.state["units"][0]
    columns = (map(cell_json, units["cell"].tolist()), units["health"].tolist(), units["max_health"].tolist())
    pressure = {"rings": battle.pressure.rings, "damage": battle.pressure.damage}
    return {"units": list(zip(*columns, strict=True)), "log": "\n".join(map(str, log))} | pressure
