"""From seven behaviour scores to an action: the legal one whose `useClass` is nearest."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from arena.ai.agent import Explanation, guess_seed, require_turn
from arena.ai.search.drivers import Context, set_root
from arena.ai.search.hand import HAND, new_hand, open_root, rate_children
from arena.ai.search.tree import Tree, this_thread
from arena.engine.actions import Action
from arena.engine.battle import View
from arena.engine.observation.behaviours import classify
from arena.engine.rules.legality import list_legal
from arena.engine.state.records import Array, State, record
from arena.engine.state.tables import Tables
from arena.engine.state.vocabulary import BEHAVIOUR_NAMES, BEHAVIOURS, END_TURN, MAX_LEGAL
from arena.errors import DataError
from arena.jit.kernel import entry, kernel

type Choices = Any
type Scores = Sequence[float] | Array

MAX_CLASSES = 12  # distinct useClass vectors that training keeps for a position
NO_BEHAVIOUR = "none"
_TIE = 1e-6

CHOICES = record(
    count="i8",
    distances=("f8", MAX_LEGAL),
    classes=("f4", (MAX_LEGAL, BEHAVIOURS)),
    codes=("i2", MAX_LEGAL),
)
_MATCHER = record(hand=HAND, choices=CHOICES)


@kernel
def _distance(scores: Array, use_class: Array) -> float:
    total = 0.0
    for behaviour in range(BEHAVIOURS):
        total += abs(scores[behaviour] - use_class[behaviour])
    return total


@kernel
def measure(view: State, tables: Tables, scores: Array, choices: Choices) -> float:
    """List the legal actions with their classes and distances, and return the least distance."""
    choices.count = list_legal(view, tables, choices.codes)
    classify(view, tables, choices.codes, choices.count, choices.classes)
    least = np.inf
    for place in range(choices.count):
        choices.distances[place] = _distance(scores, choices.classes[place])
        least = min(least, choices.distances[place])
    return least


@kernel
def add_class(use_class: Array, classes: Array, count: int) -> int:
    """Add a row to the first `count`, unless it is among them or there is no room. Return the new count."""
    is_new = count < MAX_CLASSES
    for known in range(count):
        differs = False
        for behaviour in range(BEHAVIOURS):
            differs |= use_class[behaviour] != classes[known, behaviour]
        is_new &= differs
    for behaviour in range(BEHAVIOURS * is_new):
        classes[count, behaviour] = use_class[behaviour]
    return count + is_new


@kernel
def match(matcher: Context, tree: Tree, tables: Tables, view: Array, scores: Array, seed: int) -> int:
    """The code of the nearest action. The evaluation chooses among equally near ones, and does nothing else."""
    choices = matcher.choices
    least = measure(view[0], tables, scores, choices)
    tied = 0
    for place in range(choices.count):
        if choices.distances[place] <= least + _TIE:
            choices.codes[tied] = choices.codes[place]
            tied += 1
    if tied == 1:
        return choices.codes[0]
    set_root(tree, view, tables, seed)
    open_root(matcher.hand, tree, tables)
    may_end = choices.codes[tied - 1] == END_TURN
    tree.action_count = tied - may_end
    for place in range(tree.action_count):
        tree.actions[place] = choices.codes[place]
    if not may_end:
        tree.nodes[0].value, tree.nodes[0].code = -np.inf, choices.codes[0]
    rate_children(matcher.hand, tree, tables)
    return tree.nodes[tree.best].code


@entry
def _match(matcher: Array, tree: Array, tables: Array, view: Array, scores: Array, seed: int) -> int:
    return match(matcher[0], tree[0], tables[0], view, scores, seed)


@entry
def _measure(view: Array, tables: Array, scores: Array, choices: Array) -> None:
    measure(view[0], tables[0], scores, choices[0])


@entry
def _difference(scores: Array, use_class: Array) -> float:
    return _distance(scores, use_class)


def _seven(scores: Scores) -> Array:
    values = np.array(scores, np.float64)
    if values.shape != (BEHAVIOURS,) or not np.isfinite(values.sum()):
        raise DataError(f"expected {BEHAVIOURS} numbers, one for each behaviour, not {scores!r:.200}")
    return values


def difference(scores: Scores, use_class: Scores) -> float:
    """The L1 distance between behaviour scores and a `useClass`."""
    return _difference(_seven(scores), _seven(use_class))


def class_table(view: View) -> Array:
    """float32[actions, 7]: the `useClass` of each of `view.legal_actions()`."""
    table = np.empty(1, CHOICES)
    _measure(view.state, view.rules.tables, np.zeros(BEHAVIOURS), table)
    return table["classes"][0, : table["count"].item() if view.team == view.team_to_act else 0]


def use_classes(view: View) -> dict[Action, tuple[float, ...]]:
    """Each legal action's `useClass` in this position."""
    return dict(zip(view.legal_actions(), map(tuple, class_table(view).tolist()), strict=True))


def leading_behaviour(use_class: Scores) -> str:
    """The strongest. Ending the turn has none, nor has a step that gains no ground."""
    strongest = int(np.argmax(use_class))
    return BEHAVIOUR_NAMES[strongest] if use_class[strongest] else NO_BEHAVIOUR


class Matcher:
    """Carries out behaviour scores, whoever gave them."""

    def __init__(self, seed: int = 0) -> None:
        self.seed = guess_seed(seed)
        self._context = np.zeros(1, _MATCHER)  # or a pickle of it would hold whatever the memory did
        self._context["hand"] = new_hand(budget=MAX_LEGAL)

    def choose(self, view: View, scores: Scores) -> Action:
        require_turn(view)
        shared = (self._context, this_thread.tree, view.rules.tables, view.state)
        return view.rules.actions[_match(*shared, _seven(scores), self.seed + view.turn)]

    def explain(self, view: View, scores: Scores) -> Explanation:
        distances = {action: difference(scores, tags) for action, tags in use_classes(view).items()}
        return Explanation(
            self.choose(view, scores),
            "its useClass is nearest to the scores",
            scores=dict(zip(BEHAVIOUR_NAMES, _seven(scores).tolist(), strict=True)),
            values=dict(sorted(distances.items(), key=lambda pair: pair[1])),
            measure="distance",
        )
