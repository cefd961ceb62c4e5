"""Battles in which the perceptron tries each behaviour on offer, and the champion's network judges how each ends."""

from typing import Any, NamedTuple

import numpy as np

from arena.ai.champion.evaluator import NetworkValue
from arena.ai.champion.planning import Mind, network_value
from arena.ai.learning.network import Network
from arena.ai.mlp.compiled import new_player, score_behaviours
from arena.ai.mlp.matcher import MAX_CLASSES, add_class, match, measure
from arena.ai.search.drivers import Context
from arena.ai.search.hand import search
from arena.ai.search.rollouts import turn_player
from arena.ai.search.tree import Tree, this_thread
from arena.engine.battle import Battle
from arena.engine.playouts import MAX_TURNS
from arena.engine.rules.dice import draw, draw_below
from arena.engine.rules.legality import can_act
from arena.engine.rules.play import play
from arena.engine.state.lookups import unit_to_act
from arena.engine.state.records import Array, State, record
from arena.engine.state.tables import Tables
from arena.engine.state.vocabulary import BEHAVIOURS, END_TURN, FEATURE_COUNT, ONGOING, TEAM_SIZE
from arena.jit.kernel import kernel, long_entry

_EPSILON = 0.08
_TREE_NODES = 300
_MAX_LESSONS = 400  # from one battle
_LESSON = record(
    inputs=("f4", FEATURE_COUNT),
    classes=("f4", (MAX_CLASSES, BEHAVIOURS)),
    worths=("f4", MAX_CLASSES),
    codes=("i2", MAX_CLASSES),
    count="i4",
)

_take_turn_as_tree = turn_player(search)


class Lessons(NamedTuple):
    """For each decision, `counts` distinct useClass vectors on offer, and what the turn is worth after each."""

    inputs: Array
    classes: Array
    counts: Array
    worths: Array

    @classmethod
    def joined(cls, parts: list["Lessons"]) -> "Lessons":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


@kernel
def _choose(player: Context, tree: Tree, tables: Tables, battle: State, seed: int) -> int:
    if not can_act(unit_to_act(battle)):
        return END_TURN
    score_behaviours(player, battle, tables, tree.work[0])
    return match(player, tree, tables, player.seen[:], player.scores[:], seed)


@kernel
def _note_offer(player: Context, tree: Tree, tables: Tables, lesson: Any, seed: int) -> None:
    """Of the view that the player has just scored: the inputs, the classes, and the action that each stands for."""
    for place in range(FEATURE_COUNT):
        lesson.inputs[place] = player.values[place]
    measure(player.seen[0], tables, player.scores[:], player.choices)
    lesson.count = 0
    for place in range(player.choices.count - 1, -1, -1):
        lesson.count = add_class(player.choices.classes[place], lesson.classes[:], lesson.count)
    for place in range(lesson.count):
        lesson.codes[place] = match(player, tree, tables, player.seen[:], lesson.classes[place], seed)


@kernel
def _try_each(player: Context, mind: Mind, tree: Tree, tables: Tables, lesson: Any, seed: int) -> None:
    """Finish the turn of `mind.battles[1]` after each action, on dice that always hit."""
    battle, trial = mind.battles[1], mind.battles[0]
    for place in range(lesson.count):
        mind.battles[0] = battle
        play(trial, tables, tree.work[0], lesson.codes[place])
        while trial.reason == ONGOING and trial.turn == battle.turn:
            play(trial, tables, tree.work[0], _choose(player, tree, tables, trial, seed))
        lesson.worths[place] = network_value(mind, trial, tables, battle.active // TEAM_SIZE)


@long_entry
def _play(
    players: Array, minds: Array, trees: Array, rules: Array, lessons: Array, sparring: int, seed: int
) -> int:
    """Play out `mind.battles[1]`, and return how many lessons it gave."""
    player, mind, tree, tables, count = players[0], minds[0], trees[0], rules[0], 0
    battle = mind.battles[1]
    while battle.reason == ONGOING and battle.turn < MAX_TURNS and count < len(lessons):
        if battle.active // TEAM_SIZE == sparring:
            _take_turn_as_tree(mind.hand, tree, tables, battle, seed)
            continue
        lesson, code = lessons[count], _choose(player, tree, tables, battle, seed + battle.turn)
        if can_act(unit_to_act(battle)):
            _note_offer(player, tree, tables, lesson, seed + battle.turn)
            if lesson.count > 1:
                _try_each(player, mind, tree, tables, lesson, seed + battle.turn)
                code = lesson.codes[draw_below(battle, lesson.count)] if draw(battle) < _EPSILON else code
                count += 1
        play(battle, tables, tree.fair_work[0], code)
    return count


class Pupil:
    def __init__(self, network: Network) -> None:
        self._player, self._judge = new_player(network), NetworkValue()
        self._judge.context["hand"]["budget"] = _TREE_NODES
        self._lessons = np.zeros(_MAX_LESSONS, _LESSON)

    def practise(self, battle: Battle, sparring: int, seed: int) -> Lessons:
        """`tree` plays the team `sparring`. With NONE, the pupil plays both."""
        mind, tables = self._judge.context, self._judge.tables_of(battle.rules)
        mind["battles"][0, 1] = battle.state[0]
        given = self._lessons[
            : _play(self._player, mind, this_thread.tree, tables, self._lessons, sparring, seed)
        ]
        inputs, classes = (given[name].astype(np.float16) for name in ("inputs", "classes"))
        return Lessons(inputs, classes, given["count"].astype(np.int8), given["worths"].copy())
