"""`tree:guide=true`: at each node the network orders the actions, and those far from its scores are dropped."""

import numpy as np

from arena.ai.mlp.agent import load_mlp
from arena.ai.mlp.compiled import new_player, score_behaviours
from arena.ai.mlp.matcher import Choices, measure
from arena.ai.search.drivers import Context, drive
from arena.ai.search.evaluators import CompiledEvaluator
from arena.ai.search.hand import begin, score
from arena.ai.search.tree import Tree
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
    score_behaviours(context, tree.pool[tree.nodes[tree.parent].place], tables, tree.work[0])
    _keep_nearest(
        tree, context.choices, measure(context.seen[0], tables, context.scores[:], context.choices) + SLACK
    )


@kernel
def _begin(context: Context, tree: Tree, tables: Tables) -> None:
    begin(context.hand, tree, tables)


@kernel
def _score(context: Context, tree: Tree, tables: Tables, place: int) -> float:
    return score(context.hand, tree, tables, place)


class Guided(CompiledEvaluator):
    driver = drive(_score, _begin, _order)

    def __init__(self) -> None:
        self.context = new_player(load_mlp())
