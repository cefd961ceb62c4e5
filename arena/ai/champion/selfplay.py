"""Battles that the champion's planner plays inside the kernel, recorded for the value network to learn from."""

from typing import NamedTuple

import numpy as np

from arena.ai.champion.features import FEATURE_COUNT, take_survey
from arena.ai.champion.planning import new_mind
from arena.ai.champion.rollouts import take_turn
from arena.ai.champion.value import MARGIN, RESULT, ValueNetwork, judge_battle, room_for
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
def _play(minds: Array, tree: Array, tables: Array, state: Array, inputs: Array, seed: int) -> int:
    """Return how many turns there were. The verdict is left with the first mind's judge."""
    battle, judge, turns = state[0], minds[0].judge[0], 0
    while battle.reason == ONGOING and turns < len(inputs):
        take_survey(judge.survey[0], battle, tables[0])
        surveyed = judge.survey[0].units[:].view(np.float32)
        for place in range(UNITS * FEATURE_COUNT):
            inputs[turns, place] = surveyed[place]
        turns += 1
        take_turn(minds[battle.units[battle.active].team], tree[0], tables[0], battle, seed)
    judge_battle(judge, battle, tables[0])
    return turns


class Table:
    """Two networks, or None for the hand-written evaluation, ready to play each other."""

    def __init__(self, first: ValueNetwork | None, second: ValueNetwork | None) -> None:
        each = [new_mind(one, _BUDGET, room=room_for(first, second)) for one in (first, second)]
        minds = np.concatenate(each, dtype=each[0].dtype)
        self._sides = (minds, minds[::-1].copy())
        self._inputs = np.empty((MAX_TURNS, UNITS * FEATURE_COUNT), np.float32)

    def play(self, battle: Battle, side: int, epsilon: float, seed: int) -> Recording:
        """Play the battle out, with the first network as team `side`."""
        minds = self._sides[side]
        minds["epsilon"], minds["shortlist"] = epsilon, _SHORTLIST * (minds["uses_network"] | (epsilon > 0))
        turns = _play(minds, this_thread.tree, battle.rules.tables, battle.state, self._inputs, seed >> 8)
        verdict = minds["judge"]["verdict"][0, 0]
        return Recording(self._inputs[:turns].astype(np.float16), (verdict[RESULT], verdict[MARGIN]))
