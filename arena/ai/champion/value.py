"""The value network: each unit through shared layers, summed by team, then one team set against the other.

It gives two numbers for team 0, and their opposites for team 1: the expected result, from -1 to 1, and the
margin, which tells a rout from a narrow win and so keeps it pressing when the result is all but certain.
"""

import functools
import math
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from arena.abilities.loading import DATA
from arena.ai.champion.features import FEATURE_COUNT, FEATURE_NAMES, SURVEY, take_survey
from arena.ai.learning.network import Network, forward, load_networks, save_networks
from arena.engine.state.records import Array, State, record
from arena.engine.state.tables import Tables
from arena.engine.state.vocabulary import HORIZON, NONE, ONGOING, TEAM_SIZE, UNITS
from arena.errors import DataError
from arena.files import FilePath
from arena.jit.kernel import kernel

Judge: TypeAlias = Any

SHIPPED = DATA / "champion.safetensors"
RESULT, MARGIN = 0, 1
MAX_LAYERS, MAX_WIDTH = 6, 512
_LEAST_ROOM = 9 * 1024  # parameters


@functools.cache
def judge_record(room: int) -> np.dtype[Any]:
    """With room for this many parameters."""
    return record(
        values=("f4", (MAX_LAYERS + 2) * MAX_WIDTH),
        teams=("f4", (2, MAX_WIDTH)),
        parameters=("f4", room),
        verdict=("f8", 2),
        head_start="i8",
        unit_layers="i8",
        head_layers="i8",
        unit_sizes=("i8", MAX_LAYERS + 1),
        head_sizes=("i8", MAX_LAYERS + 1),
        survey=(SURVEY, 1),
    )


class ValueNetwork(NamedTuple):
    unit: Network
    head: Network

    def save(self, path: FilePath, **notes: Any) -> None:
        save_networks(path, "champion", self._asdict(), FEATURE_NAMES, **notes)

    def equip(self, judge: Array) -> None:
        parameters = np.concatenate([self.unit.parameters, self.head.parameters])
        judge["parameters"][0, : len(parameters)], judge["head_start"] = parameters, len(self.unit.parameters)
        for name, network in self._asdict().items():
            judge[f"{name}_layers"] = len(network.layers)
            judge[f"{name}_sizes"][0, : len(network.sizes)] = network.sizes


def room_for(*networks: ValueNetwork | None) -> int:
    """It goes up by doubling, since the search is compiled for each."""
    most = max(len(one.unit.parameters) + len(one.head.parameters) if one else 1 for one in networks)
    return _LEAST_ROOM << ((most - 1) // _LEAST_ROOM).bit_length()


def load_value_network(path: Path | None = None) -> ValueNetwork:
    """The file says how many layers there are, and how wide."""
    network = ValueNetwork(*load_networks(path or SHIPPED, "champion", FEATURE_NAMES, ValueNetwork._fields))
    unit, head = network.unit.sizes.tolist(), network.head.sizes.tolist()
    if (head[0], head[-1]) != (2 * unit[-1], 2):
        raise DataError(
            f"{path}: after units of {unit}, the head must go from {2 * unit[-1]} to 2, not {head}"
        )
    if max(len(unit), len(head)) > MAX_LAYERS + 1 or max(*unit, *head[1:]) > MAX_WIDTH:
        raise DataError(
            f"{path}: each part may have {MAX_LAYERS} layers of {MAX_WIDTH}, not {unit} and {head}"
        )
    return network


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
        return
    take_survey(judge.survey[0], battle, tables)
    values, inputs = judge.values[:], judge.survey[0].units[:].view(np.float32)
    unit_sizes, head_sizes = (
        judge.unit_sizes[: judge.unit_layers + 1],
        judge.head_sizes[: judge.head_layers + 1],
    )
    width = unit_sizes[judge.unit_layers]
    for place in range(width):
        judge.teams[0, place] = judge.teams[1, place] = 0
    for index in range(UNITS):
        if battle.units[index].health:
            for feature in range(FEATURE_COUNT):
                values[feature] = inputs[index * FEATURE_COUNT + feature]
            summary = values[forward(judge.parameters[:], unit_sizes, values) :]
            for place in range(width):
                judge.teams[index // TEAM_SIZE, place] += max(np.float32(0), summary[place])
    result = margin = 0.0
    for team in range(2):
        for place in range(width):
            values[place], values[width + place] = judge.teams[team, place], judge.teams[1 - team, place]
        outputs = values[forward(judge.parameters[judge.head_start :], head_sizes, values) :]
        result += (1 - 2 * team) * outputs[RESULT]
        margin += (1 - 2 * team) * outputs[MARGIN]
    judge.verdict[RESULT], judge.verdict[MARGIN] = math.tanh(result), margin
