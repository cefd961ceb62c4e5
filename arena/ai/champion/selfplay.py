"""Battles that the champion plays inside the kernel, without roll-outs, recorded for its network to learn from."""

from typing import Any, NamedTuple

import numpy as np

from arena.ai.champion.features import take_survey
from arena.ai.champion.judge import VERDICTS, judge_battle, start_afresh
from arena.ai.champion.planning import Effort, Mind, guess_afresh, new_mind, plan, set_effort
from arena.ai.champion.prior import CLUES, note_clues, note_hidden
from arena.ai.champion.survey import FEATURE_COUNT
from arena.ai.champion.tags import TAGS
from arena.ai.champion.value import ValueNetwork, learn_names, room_for
from arena.ai.search.evaluation import Weights
from arena.ai.search.hand import new_hand
from arena.ai.search.rollouts import follow, turn_player
from arena.ai.search.tree import ROOT, Tree, copy_line, this_thread
from arena.engine.battle import Battle
from arena.engine.rules.dice import draw, draw_below
from arena.engine.state.lookups import unit_to_act
from arena.engine.state.records import Array, record
from arena.engine.state.tables import Tables
from arena.engine.state.vocabulary import END_TURN, ONGOING, UNITS
from arena.jit.kernel import kernel, long_entry

type Player = ValueNetwork | Weights

MAX_TURNS = 200
_PROPOSING, _PROPOSALS = 250, 12
_REROLLS = 6
_TURN = record(
    features=("f4", (UNITS, FEATURE_COUNT)),
    tags=(TAGS, UNITS),
    luck=("f4", VERDICTS),
    clues=CLUES,
    hidden=TAGS,
)


class Riddles(NamedTuple):
    """For the prior, a unit each turn: its figures, and the tags that it has shown and that it hides."""

    figures: Array
    shown: Array
    hidden: Array


class Recording(NamedTuple):
    """For each turn, the features and the tags' places and amounts at its start, and team 0's luck in it."""

    inputs: Array
    tags: Array
    luck: Array
    verdict: Array
    riddles: Riddles


@kernel
def _plan_or_explore(mind: Mind, tree: Tree, tables: Tables) -> None:
    plan(mind, tree, tables)
    root = tree.pool[ROOT]
    if root.actions_taken == 0:
        copy_line(tree, tree.best, mind.intended)
        if draw(root) < mind.epsilon:
            tree.best = draw_below(root, tree.kept)
        copy_line(tree, tree.best, mind.followed)


_take_turn = turn_player(_plan_or_explore, guess_afresh)


@kernel
def _note_inputs(mind: Mind, tables: Tables, noted: Any) -> None:
    survey, battle = mind.judge[0].survey[0], mind.battles[1]
    take_survey(survey, battle, tables)
    for index in range(UNITS):
        features = survey.units[index : index + 1].view(np.float32)
        for place in range(FEATURE_COUNT):
            noted.features[index, place] = features[place]
        if battle.units[index].health:
            noted.tags[index] = survey.tags[index]
    note_clues(noted.clues, survey.lookup, battle, battle.units[battle.turn % UNITS])
    note_hidden(noted.hidden, survey.lookup, battle.units[battle.turn % UNITS])


@kernel
def _note_luck(mind: Mind, mover: Mind, tree: Tree, tables: Tables, luck: Array, seed: int) -> None:
    """How much better the line followed went on this seed's dice than the line intended goes on others.

    Taking it off the targets leaves their mean as it would be without exploring, and removes part of their noise.
    """
    for roll in range(_REROLLS + 1):
        mind.battles[0] = mind.battles[1]
        line = mover.intended if roll else mover.followed
        follow(mind.battles[0], tables, tree.fair_work[0], line, seed + roll * MAX_TURNS)
        judge_battle(mind.judge[0], mind.battles[0], tables)
        for which in range(VERDICTS):
            luck[which] += mind.judge[0].verdict[which] * (-1 / _REROLLS if roll else 1.0)


@long_entry
def _play(minds: tuple[Array, ...], tree: Array, tables: Array, state: Array, noted: Array, seed: int) -> int:
    """Return how many turns there were. The first mind notes as many as there is room for, and has the verdict."""
    battle, mind, turns = state[0], minds[0][0], 0
    start_afresh(mind.judge[0])
    while battle.reason == ONGOING and turns < MAX_TURNS:
        mover = minds[int(unit_to_act(battle).team != mind.team)][0]
        mover.intended[0] = mover.followed[0] = END_TURN
        mind.battles[1] = battle
        _take_turn(mover, tree[0], tables[0], battle, seed)
        if turns < len(noted):
            _note_inputs(mind, tables[0], noted[turns])
            if mind.has_network:
                _note_luck(mind, mover, tree[0], tables[0], noted[turns].luck, seed)
        turns += 1
    judge_battle(mind.judge[0], battle, tables[0])
    return turns


class Table:
    """Two players, each a network or weights for the hand-written evaluation, which is recorded with `tags`."""

    def __init__(self, first: Player, second: Player, tags: tuple[str, ...] = ()) -> None:
        self._networks = [one if isinstance(one, ValueNetwork) else None for one in (first, second)]
        self._minds = tuple(new_mind(one, room_for(*self._networks)) for one in self._networks)
        self._tags = tags
        for mind, player in zip(self._minds, (first, second), strict=True):
            if isinstance(player, Weights):
                mind["hand"] = new_hand(player)

    def play(
        self, battle: Battle, side: int, seed: int, epsilon: float | None = None, going_on: int = 0
    ) -> Recording:
        """Play the battle out, with the first player as team `side`. Without `epsilon`, no turn is recorded."""
        for mind, network, team in zip(self._minds, self._networks, (side, 1 - side), strict=True):
            mind["epsilon"], mind["team"] = epsilon or 0, team
            set_effort(mind, Effort(_PROPOSING, _PROPOSALS, going_on))
            learn_names(mind["judge"][0], network.tags if network else self._tags, battle.rules)
        noted = np.zeros(0 if epsilon is None else MAX_TURNS, _TURN)
        noted = noted[
            : _play(self._minds, this_thread.tree, battle.rules.tables, battle.state, noted, seed >> 8)
        ]
        inputs = noted["features"].astype(np.float16).reshape(-1, UNITS * FEATURE_COUNT)
        verdict = self._minds[0]["judge"]["verdict"][0, 0].copy()
        asked = noted[["clues", "hidden"]][noted["hidden"]["count"] > 0]
        riddles = Riddles(
            asked["clues"]["figures"].copy(), _pairs(asked["clues"]["tags"]), _pairs(asked["hidden"])
        )
        return Recording(inputs, _pairs(noted["tags"]), noted["luck"].astype(np.float16), verdict, riddles)


def _pairs(tags: Array) -> Array:
    return np.stack([tags["places"], tags["amounts"]], -2).astype(np.float16)
