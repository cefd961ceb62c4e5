"""The teams and walls that a caller asks for, as the record that deals battles."""

import functools
import os
from collections.abc import Sequence
from typing import Any

import numpy as np
from pydantic import TypeAdapter

from arena.checking import as_id, check, known
from arena.content.positions import Cell
from arena.content.teams import check_team, loadouts
from arena.engine.battle import Battle
from arena.engine.rules.setup import ANY_PRESET, GIVEN, RANDOM_BUILD, SETUP, START_CELLS, new_setup
from arena.engine.state.records import SIDE, Array
from arena.engine.state.rule_set import Rules
from arena.engine.state.units import offset
from arena.errors import DataError
from arena.files import FilePath, read_json
from arena.numbers import plain

type TeamChoice = FilePath | dict[str, Any] | None
type Teams = TeamChoice | Sequence[TeamChoice]
type Walls = Sequence[Sequence[int]] | None

_WALLS = TypeAdapter(list[Cell])


def resolve_teams(teams: Teams, rules: Rules) -> list[str | dict[str, Any] | None]:
    """For each side: None (a preset by the seed), "random" or a checked team. One choice serves both sides.

    A pair may also be typed as one text, with a comma between.
    """
    teams = plain(teams)
    if isinstance(teams, str) and "," in teams and not os.path.isfile(teams):  # noqa: PTH113 (it never raises)
        teams = [side.strip() for side in teams.split(",")]
    sides = list(teams) if isinstance(teams, list | tuple) else [teams, teams]
    if len(sides) != 2:
        raise DataError(f"teams: expected one choice for both sides or a pair, not {len(sides)}")
    return [resolve_team(side, rules) for side in sides]


def resolve_team(team: Any, rules: Rules) -> str | dict[str, Any] | None:
    name = as_id(team)
    if team is None or name == "presets":
        if not rules.presets:
            raise DataError("teams: these rules have no presets")
        return None
    if name == "random":
        return name
    if isinstance(team, os.PathLike) or (isinstance(team, str) and ("." in team or os.sep in team)):
        return check_team(read_json(team), rules, str(team))
    if isinstance(team, str):
        return rules.presets[known(team, [*rules.presets, "random"], "team")]
    return check_team(team, rules)


def make_setup(teams: Teams, walls: Walls, rules: Rules) -> Array:
    if walls is None and (teams is None or teams == "random"):
        return _usual_setup(teams, rules)
    return _build(teams, walls, rules)


@functools.lru_cache(maxsize=16)
def _usual_setup(teams: str | None, rules: Rules) -> Array:
    return _build(teams, None, rules)


def _build(teams: Teams, walls: Walls, rules: Rules) -> Array:
    setup = new_setup()
    for side, team in enumerate(resolve_teams(teams, rules)):
        setup["sources"][0, side] = (
            ANY_PRESET if team is None else RANDOM_BUILD if team == "random" else GIVEN
        )
        if isinstance(team, dict):
            setup["teams"][0, side] = loadouts(team, rules)
    if walls is not None:
        setup["has_walls"] = True
        for x, y in check(_WALLS, walls, "walls"):
            if any(x * SIDE + y in cells for cells in START_CELLS):
                raise DataError(f"walls: [{x}, {y}] is a start cell")
            setup["walls"][0, x * SIDE + y] = True
    return setup


def resuming(battles: Sequence[Battle], rules: Rules) -> Array:
    """A set-up for each of these battles, which deals it as it stands with fresh dice."""
    if not battles:
        raise DataError("positions: expected at least one")
    setups = np.zeros(len(battles), SETUP)
    setups["resumes"] = True
    # By bytes, or NumPy would leave stray ones between the fields.
    starts = setups.view(np.uint8).reshape(len(battles), -1)[:, offset(SETUP, "start") :]
    for index, battle in enumerate(battles):
        if battle.result:
            raise DataError(f"positions[{index}]: the battle is over")
        if battle.rules.digest != rules.digest:
            raise DataError(f"positions[{index}]: it is under other rules than the rest")
        starts[index] = np.frombuffer(battle.memory, np.uint8)
    return setups
