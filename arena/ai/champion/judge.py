"""The value network: each unit through shared layers, summed by team, then one team set against the other.

It gives team 0's expected result, from -1 to 1, and its margin, which tells a rout from a narrow win and so keeps it
pressing when the result is all but certain. Team 1's are their opposites. The third number is the chance of a draw.
"""

import functools
import math
from typing import Any

import numpy as np

from arena.ai.champion.features import take_survey
from arena.ai.champion.prior import MAX_LAYERS
from arena.ai.champion.survey import FEATURE_COUNT, SURVEY
from arena.ai.champion.tags import MAX_TAGS, TAGS, clear_tags
from arena.ai.learning.network import (
    ROWS_AT_ONCE,
    add_rows,
    forward,
    room_for_values,
)
from arena.engine.state.records import State, record
from arena.engine.state.tables import Tables
from arena.engine.state.vocabulary import HORIZON, NONE, ONGOING, TEAM_SIZE, UNITS
from arena.jit.kernel import kernel, unsigned

type Judge = Any

VERDICTS = 3
RESULT, MARGIN, DRAW = range(VERDICTS)
MAX_WIDTH = 512
_MOST_CHANGES = FEATURE_COUNT + 2 * MAX_TAGS + ROWS_AT_ONCE


@functools.cache
def judge_record(room: int) -> np.dtype[Any]:
    """With room for this many parameters."""
    return record(
        parameters=("f4", room),
        teams=("f4", (2, MAX_WIDTH)),
        sums=("f4", (UNITS, MAX_WIDTH)),  # the first layer's outputs, for the inputs last seen
        values=("f4", room_for_values([2 * MAX_WIDTH] + [MAX_WIDTH] * MAX_LAYERS)),
        verdict=("f8", VERDICTS),
        head_start="i8",
        unit_layers="i8",
        head_layers="i8",
        unit_sizes=("i8", MAX_LAYERS + 1),
        head_sizes=("i8", MAX_LAYERS + 1),
        survey=(SURVEY, 1),
        last_features=("f4", (UNITS, FEATURE_COUNT)),
        last_tags=(TAGS, UNITS),
        places=("i4", _MOST_CHANGES),
        changes=("f4", _MOST_CHANGES),
    )


@kernel
def final_margin(battle: State, tables: Tables) -> float:
    """For team 0: its share of health left less team 1's, and something for the turns that a win had to spare."""
    margin = 0.0
    for index in range(UNITS):
        unit = battle.units[index]
        margin += (
            (1 - 2 * unit.team)
            * (unit.health / unit.max_health + 0.5 * (unit.health > 0))
            / (1.5 * TEAM_SIZE)
        )
    if battle.winner != NONE:
        margin += (1 - 2 * battle.winner) * 0.01 * min(HORIZON, tables.turn_limit - battle.turn)
    return margin


@kernel
def judge_battle(judge: Judge, battle: State, tables: Tables) -> None:
    """Fill `judge.verdict` for a battle that is over, or at the start of a turn."""
    if battle.reason != ONGOING:
        judge.verdict[RESULT] = 0 if battle.winner == NONE else 1 - 2 * battle.winner
        judge.verdict[MARGIN] = final_margin(battle, tables)
        judge.verdict[DRAW] = battle.winner == NONE
        return
    take_survey(judge.survey[0], battle, tables)
    values, sizes = judge.values[:], judge.head_sizes[: judge.head_layers + 1]
    width = sizes[0] // 2
    for place in range(width):
        judge.teams[0, place] = judge.teams[1, place] = 0
    for index in range(UNITS):
        if battle.units[index].health:
            summary, team = values[_summarise(judge, index) :], judge.teams[index // TEAM_SIZE]
            for place in range(width):
                team[place] += max(np.float32(0), summary[place])
    result = margin = draw = 0.0
    for side in range(2):
        for place in range(width):
            values[place], values[width + place] = judge.teams[side, place], judge.teams[1 - side, place]
        outputs = values[forward(judge.parameters[judge.head_start :], sizes, values) :]
        result += (1 - 2 * side) * outputs[RESULT]
        margin += (1 - 2 * side) * outputs[MARGIN]
        draw += outputs[DRAW] if sizes[judge.head_layers] > DRAW else -np.inf
    judge.verdict[RESULT], judge.verdict[MARGIN] = math.tanh(result), margin
    judge.verdict[DRAW] = 0.5 + 0.5 * math.tanh(draw / 2)


@kernel
def _summarise(judge: Judge, index: int) -> int:
    """Run the shared layers on one unit, and return where their outputs start in `judge.values`.

    Near positions share most inputs, so the first layer takes in only the changes, as in Stockfish's NNUE.
    """
    sizes = judge.unit_sizes[: judge.unit_layers + 1]
    sums, values = judge.sums[index, : sizes[1]], judge.values[:]
    add_rows(judge.parameters[:], judge.places[:], judge.changes[:], _list_changes(judge, index), sums)
    for place in range(len(sums)):
        values[place] = max(np.float32(0), sums[place])
    return forward(judge.parameters[(sizes[0] + 1) * sizes[1] :], sizes[1:], values)


@kernel
def _list_changes(judge: Judge, index: int) -> int:
    """Fill `judge.places` and `judge.changes` with how a unit's inputs differ from the last, and count them."""
    survey, listed = judge.survey[0], 0
    features, last = survey.units[index : index + 1].view(np.float32), judge.last_features[index]
    for place in range(FEATURE_COUNT):
        listed = _list(judge, listed, place, features[place] - last[place])
        last[place] = features[place]
    tags, old = survey.tags[index], judge.last_tags[index]
    for at in range(max(tags.count, old.count)):
        if tags.places[at] != old.places[at] or tags.amounts[at] != old.amounts[at]:
            listed = _list(judge, listed, FEATURE_COUNT + old.places[at], -old.amounts[at])
            listed = _list(judge, listed, FEATURE_COUNT + tags.places[at], tags.amounts[at])
    judge.last_tags[index] = tags
    for spare in range(listed, listed + ROWS_AT_ONCE):
        judge.places[spare] = judge.changes[spare] = 0
    return listed


@kernel
def _list(judge: Judge, listed: int, place: int, change: float) -> int:
    """A change of 0 is written but not counted, since a branch would often be mispredicted."""
    judge.places[unsigned(listed)], judge.changes[unsigned(listed)] = place, change
    return listed + (change != 0)


@kernel
def start_afresh(judge: Judge) -> None:
    """Forget the last inputs, so that no rounding error is carried from one search into the next."""
    width = judge.unit_sizes[1]
    biases = judge.parameters[judge.unit_sizes[0] * width :]
    for index in range(UNITS):
        clear_tags(judge.last_tags[index])
        for place in range(FEATURE_COUNT):
            judge.last_features[index, place] = 0
        for place in range(width):
            judge.sums[index, place] = biases[place]
