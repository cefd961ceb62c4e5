"""`tree:guide=true`: at each node the network orders the actions, and those far from its scores are dropped."""

from typing import Any

import numpy as np

from arena.ai.learning.network import forward_to_scores
from arena.ai.mlp.agent import load_mlp
from arena.ai.mlp.matcher import CHOICES, Choices, measure
from arena.ai.search.tree import TRIAL, Tree, expand, first_action, rate, try_next
from arena.ai.tree.agent import begin, imagine, score
from arena.engine.observation.encoding import encode_battle
from arena.engine.observation.features import FEATURE_COUNT, FEATURES
from arena.engine.rules.legality import legal_uses
from arena.engine.state.records import Array, new_state
from arena.engine.state.vocabulary import END_TURN
from arena.jit.kernel import kernel, long_entry

# An action is kept if its distance is within this of the least.
SLACK = 0.5


@kernel
def _keep_nearest(tree: Tree, choices: Choices, limit: float) -> None:
    tree.action_count = 0
    while True:
        nearest = 0
        for place in range(choices.count):
            nearest = place if choices.distances[place] < choices.distances[nearest] else nearest
        if choices.distances[nearest] > limit:
            return
        choices.distances[nearest] = np.inf
        tree.actions[tree.action_count] = choices.codes[nearest]
        tree.action_count += choices.codes[nearest] != END_TURN


@long_entry
def _decide(
    view: Array, tables: Array, trees: Array, appraisal: Array, weights: Array, budget: int, depth: int, seed: int,
    parameters: Array, sizes: Array, values: Array, named: Array, spare: Array, choices: Array,
) -> int:  # fmt: skip
    tree, rules = trees[0], tables[0]
    imagine(tree, view, rules, seed)
    begin(tree, rules, appraisal[0], weights[0], budget, depth)
    while True:
        battle = tree.pool[tree.nodes[tree.parent].place]
        encode_battle(spare, battle, rules, tree.work[0], legal_uses(battle, rules), named[0], values)
        scores = values[forward_to_scores(parameters, sizes, values) :]
        _keep_nearest(tree, choices[0], measure(spare[0], rules, scores, choices[0]) + SLACK)
        while try_next(tree, rules):
            rate(tree, score(tree, TRIAL, rules, appraisal[0], weights[0]))
        if not expand(tree, rules):
            return first_action(tree, tree.best)


class Guide:
    """Called as `tree`'s own decision is, with the network's arrays added."""

    def __init__(self) -> None:
        network = load_mlp()
        values = network.new_values()
        named = values[:FEATURE_COUNT].view(FEATURES)
        self._arrays: tuple[Array, ...] = (
            network.parameters,
            network.sizes,
            values,
            named,
            new_state(),
            np.empty(1, CHOICES),
        )

    def __call__(self, *search: Any) -> int:
        return _decide(*search, *self._arrays)
