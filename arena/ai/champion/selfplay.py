"""Battles that the champion's planner plays inside the kernel, recorded for the value network to learn from."""

from typing import NamedTuple

import numpy as np

from arena.ai.champion.features import FEATURE_COUNT, take_survey
from arena.ai.champion.planning import MIND, new_mind
from arena.ai.champion.rollouts import take_turn
from arena.ai.champion.value import MARGIN, RESULT, ValueNetwork, judge_battle
from arena.ai.search.tree import this_thread
from arena.engine.battle import Battle
from arena.engine.state.records import Array
from arena.engine.state.vocabulary import ONGOING, UNITS
from arena.jit.kernel import long_entry

MAX_TURNS = 200
_BUDGET, _SHORTLIST = 250, 14


class Recording(NamedTuple):
    """The network's inputs at the start of each turn, and team 0's result and margin."""

    inputs: Array
    verdict: tuple[float, float]


@long_entry
def _play(
    state: Array,
    tables: Array,
    tree: Array,
    minds: Array,
    inputs: Array,
    verdict: Array,
    whim: float,
    seed: int,
) -> int:
    battle, judge, turns = state[0], minds[0].judge[0], 0
    while battle.reason == ONGOING and turns < len(inputs):
        take_survey(judge.survey[0], battle, tables[0])
        surveyed = judge.survey[0].units[:].view(np.float32)
        for place in range(UNITS * FEATURE_COUNT):
            inputs[turns, place] = surveyed[place]
        turns += 1
        mind = minds[battle.units[battle.active].team]
        shortlist = _SHORTLIST if mind.uses_network or whim else 0
        take_turn(mind, tree[0], battle, tables[0], _BUDGET, shortlist, whim, seed)
    judge_battle(judge, battle, tables[0])
    verdict[RESULT], verdict[MARGIN] = judge.verdict[RESULT], judge.verdict[MARGIN]
    return turns


class Table:
    """Two networks, or None for the hand-written evaluation, ready to play each other."""

    def __init__(self, first: ValueNetwork | None, second: ValueNetwork | None) -> None:
        minds = np.concatenate([new_mind(first), new_mind(second)], dtype=MIND)
        self._sides = (minds, minds[::-1].copy())
        self._inputs = np.empty((MAX_TURNS, UNITS * FEATURE_COUNT), np.float32)

    def play(self, battle: Battle, side: int, whim: float, seed: int) -> Recording:
        """Play the battle out, with the first network as team `side`."""
        verdict = np.zeros(2)
        arrays = (
            battle.state,
            battle.rules.tables,
            this_thread.tree,
            self._sides[side],
            self._inputs,
            verdict,
        )
        turns = _play(*arrays, whim, seed >> 8)
        return Recording(self._inputs[:turns].astype(np.float16), (verdict[RESULT], verdict[MARGIN]))
