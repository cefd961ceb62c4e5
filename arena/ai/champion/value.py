"""The value network: each unit through shared layers, summed by team, then one team set against the other.

It gives two numbers for team 0, and their opposites for team 1: the expected result, from -1 to 1, and the
margin, which tells a rout from a narrow win and so keeps it pressing when the result is all but certain.
"""

import itertools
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
SUMMARY = 32
UNIT_SIZES = (FEATURE_COUNT, 64, SUMMARY)
HEAD_SIZES = (2 * SUMMARY, 32, 2)
RESULT, MARGIN = 0, 1


def _parameter_count(sizes: tuple[int, ...]) -> int:
    return sum((count + 1) * width for count, width in itertools.pairwise(sizes))


JUDGE = record(
    verdict=("f8", 2),
    unit_sizes=("i8", len(UNIT_SIZES)),
    head_sizes=("i8", len(HEAD_SIZES)),
    survey=(SURVEY, 1),
    teams=("f4", (2, SUMMARY)),
    values=("f4", sum(UNIT_SIZES) + sum(HEAD_SIZES)),
    unit=("f4", _parameter_count(UNIT_SIZES)),
    head=("f4", _parameter_count(HEAD_SIZES)),
)


class ValueNetwork(NamedTuple):
    unit: Network
    head: Network

    def save(self, path: FilePath, **notes: Any) -> None:
        save_networks(path, "champion", self._asdict(), FEATURE_NAMES, **notes)

    def equip(self, judge: Array) -> None:
        for name, network in self._asdict().items():
            judge[name], judge[f"{name}_sizes"] = network.parameters, network.sizes


def load_value_network(path: Path | None = None) -> ValueNetwork:
    network = ValueNetwork(*load_networks(path or SHIPPED, "champion", FEATURE_NAMES, ValueNetwork._fields))
    if (tuple(network.unit.sizes), tuple(network.head.sizes)) != (UNIT_SIZES, HEAD_SIZES):
        raise DataError(f"{path}: expected layers of {UNIT_SIZES} and {HEAD_SIZES}")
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
    for place in range(SUMMARY):
        judge.teams[0, place] = judge.teams[1, place] = 0
    for index in range(UNITS):
        if battle.units[index].health:
            for feature in range(FEATURE_COUNT):
                values[feature] = inputs[index * FEATURE_COUNT + feature]
            summary = values[forward(judge.unit[:], judge.unit_sizes[:], values) :]
            for place in range(SUMMARY):
                judge.teams[index // TEAM_SIZE, place] += max(np.float32(0), summary[place])
    result = margin = 0.0
    for team in range(2):
        for place in range(SUMMARY):
            values[place], values[SUMMARY + place] = judge.teams[team, place], judge.teams[1 - team, place]
        outputs = values[forward(judge.head[:], judge.head_sizes[:], values) :]
        result += (1 - 2 * team) * outputs[RESULT]
        margin += (1 - 2 * team) * outputs[MARGIN]
    judge.verdict[RESULT], judge.verdict[MARGIN] = math.tanh(result), margin
