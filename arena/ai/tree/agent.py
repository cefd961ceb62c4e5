"""`tree` and `greedy`: the search with the hand-written evaluation, a whole turn deep or one action deep."""

from collections.abc import Callable
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from arena.ai.agent import NODES, Explanation, choices, guess_seed
from arena.ai.search.appraisal import APPRAISAL, Appraisal, appraise
from arena.ai.search.evaluation import Weights, evaluate
from arena.ai.search.lines import all_lines, draw_tree, explain_search
from arena.ai.search.tree import (
    MAX_DEPTH,
    MAX_NODES,
    ROOT,
    TRIAL,
    Tree,
    first_action,
    grow,
    plant,
    rate,
    this_thread,
)
from arena.engine.actions import Action
from arena.engine.battle import View
from arena.engine.rules.secrecy import guess
from arena.engine.state.records import Array, record
from arena.engine.state.tables import Tables
from arena.engine.state.vocabulary import TEAM_SIZE
from arena.jit.kernel import kernel, long_entry

ENERGY_WORTH = 3.0
# The weights travel as a record, so that trying others compiles nothing.
WEIGHTS = record(**dict.fromkeys(Weights._fields, "f8"))


@kernel
def begin(tree: Tree, tables: Tables, appraisal: Appraisal, weights: Any, budget: int, depth: int) -> None:
    """Appraise `tree.pool[ROOT]` and plant the tree there."""
    appraise(appraisal, tree.pool[ROOT], tables)
    plant(tree, tables, budget, depth, ENERGY_WORTH, score(tree, ROOT, tables, appraisal, weights))


@kernel
def score(tree: Tree, place: int, tables: Tables, appraisal: Appraisal, weights: Any) -> float:
    """A position of the pool, for the team to act at the root."""
    return evaluate(tree.pool[place], tables, appraisal, tree.pool[ROOT].active // TEAM_SIZE, weights)


@kernel
def search(tree: Tree, tables: Tables, appraisal: Appraisal, weights: Any, budget: int, depth: int) -> None:
    """Search from `tree.pool[ROOT]`, for the team to act."""
    begin(tree, tables, appraisal, weights, budget, depth)
    while grow(tree, tables):
        rate(tree, score(tree, TRIAL, tables, appraisal, weights))


@kernel
def imagine(tree: Tree, view: Array, tables: Tables, seed: int) -> None:
    """Make the root a battle that fits the view of the team to act."""
    tree.pool[ROOT] = view[0]
    root = tree.pool[ROOT]
    guess(root, tables, root.units[root.active].team, seed)


@long_entry
def _decide(
    view: Array,
    tables: Array,
    tree: Array,
    appraisal: Array,
    weights: Array,
    budget: int,
    depth: int,
    seed: int,
) -> int:
    imagine(tree[0], view, tables[0], seed)
    search(tree[0], tables[0], appraisal[0], weights[0], budget, depth)
    return first_action(tree[0], tree[0].best)


class TreeAgent:
    """Plays the first action of the best line through this turn, then plans again.

    `nodes` is the most positions scored a decision, and `last_nodes` how many the last one took.
    With `guide`, the shipped `mlp` network orders and prunes the search.
    """

    depth = MAX_DEPTH
    weights = Weights()

    def __init__(
        self,
        seed: int = 0,
        nodes: Annotated[int, Field(ge=1, le=MAX_NODES, description=NODES)] = 3000,
        guide: bool = False,
    ) -> None:
        self.seed = guess_seed(seed)
        self.nodes = nodes
        self.last_nodes = 0
        self._appraisal = np.zeros(1, APPRAISAL)
        self._weights = np.array([tuple(self.weights)], WEIGHTS)
        self._guide: Callable[..., int] | None = None
        if guide:
            from arena.ai.mlp.guide import Guide  # which itself builds on this module

            self._guide = Guide()

    def _search(self, view: View) -> Action:
        tree = this_thread.tree
        # One guess at what is hidden serves a whole turn, or the plan would change with every step.
        seed = self.seed + view.turn
        code = (self._guide or _decide)(
            view.state, view.rules.tables, tree, self._appraisal, self._weights, self.nodes, self.depth, seed
        )
        self.last_nodes = tree["tried"].item()
        return view.rules.actions[code]

    def act(self, view: View) -> Action:
        choices(view)
        return self._search(view)

    def explain(self, view: View) -> Explanation:
        return explain_search(this_thread.tree, view.rules, self.act(view))

    def show_tree(self, view: View, width: int = 3) -> str:
        """The tree that it considers for this view, as text."""
        self.act(view)
        return draw_tree(all_lines(this_thread.tree, view.rules), width)


class GreedyAgent(TreeAgent):
    """Plays the single action that leaves the best position."""

    depth = 1

    def __init__(self, seed: int = 0) -> None:
        super().__init__(seed)
