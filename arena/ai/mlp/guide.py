"""`tree:guide=true`: at each node the network orders the actions, and those far from its scores are dropped."""

import numpy as np

from arena.ai.learning.network import forward_to_scores
from arena.ai.mlp.agent import load_mlp
from arena.ai.mlp.matcher import CHOICES, Choices, measure
from arena.ai.search.drivers import Context, context_record, drive, new_context
from arena.ai.search.evaluators import CompiledEvaluator
from arena.ai.search.hand import ENERGY_WORTH, HAND, begin, new_hand, score
from arena.ai.search.tree import Tree
from arena.engine.observation.encoding import encode_battle
from arena.engine.observation.features import FEATURE_COUNT, FEATURES
from arena.engine.rules.legality import legal_uses
from arena.engine.state.records import BATTLE
from arena.engine.state.tables import Tables
from arena.engine.state.vocabulary import END_TURN
from arena.jit.kernel import kernel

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


@kernel
def _order(context: Context, tree: Tree, tables: Tables) -> None:
    battle, values = tree.pool[tree.nodes[tree.parent].place], context.values[:]
    named = values[:FEATURE_COUNT].view(FEATURES)[0]
    encode_battle(context.spare[:], battle, tables, tree.work[0], legal_uses(battle, tables), named, values)
    scores = values[forward_to_scores(context.parameters[:], context.sizes[:], values) :]
    _keep_nearest(tree, context.choices, measure(context.spare[0], tables, scores, context.choices) + SLACK)


@kernel
def _begin(context: Context, tree: Tree, tables: Tables) -> None:
    begin(context.hand, tree, tables)


@kernel
def _score(context: Context, tree: Tree, tables: Tables, place: int) -> float:
    return score(context.hand, tree, tables, place)


class Guided(CompiledEvaluator):
    driver = drive(_score, _begin, _order)

    def __init__(self) -> None:
        network = load_mlp()
        # The floats come first, in whole blocks of 8, since the forward pass is slower off their alignment.
        layout = context_record(
            values=("f4", (network.sizes.sum() + 7) // 8 * 8),
            parameters=("f4", network.parameters.shape),
            sizes=("i8", network.sizes.shape),
            hand=HAND,
            choices=CHOICES,
            spare=(BATTLE, 1),
        )
        self.context = new_context(layout, ENERGY_WORTH)
        self.context["parameters"], self.context["sizes"] = network.parameters, network.sizes
        self.context["hand"] = new_hand()
