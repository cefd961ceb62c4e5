"""The loops that drive the tree, compiled around an evaluation's hooks.

A hook is a kernel that takes `(context, tree, tables)`. The context is one record, with the search's limits and
whatever the evaluation keeps:

    begin       once, when `tree.pool[ROOT]` is in place
    evaluate    also takes a place in the pool, and scores that position for `tree.team`
    order       may reorder or shorten `tree.actions` before they are tried
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from arena.ai.search.rollouts import turn_player
from arena.ai.search.tree import (
    MAX_DEPTH,
    ROOT,
    TRIAL,
    Tree,
    admit,
    expand,
    first_action,
    rate,
    start,
    try_next,
)
from arena.engine.rules.secrecy import guess
from arena.engine.state.records import Array, record
from arena.engine.state.tables import Tables
from arena.engine.state.vocabulary import NONE, ONGOING, TEAM_SIZE
from arena.jit.kernel import entry, kernel, long_entry

type Context = Any
type Compiled = Callable[..., Any]


def context_record(**fields: Any) -> np.dtype[Any]:
    """`energy_worth` is the score that a point of unspent energy is hoped to bring."""
    return record(energy_worth="f8", budget="i4", depth="i4", **fields)


def new_context(layout: np.dtype[Any], energy_worth: float = 0.0, budget: int = 0) -> Array:
    context = np.zeros(1, layout)
    context["energy_worth"], context["budget"], context["depth"] = energy_worth, budget, MAX_DEPTH
    return context


@kernel
def set_root(tree: Tree, state: Array, tables: Tables, seed: int) -> None:
    """Make the root a battle that fits the view of the team to act. With a seed of NONE, it is one already."""
    tree.pool[ROOT] = state[0]
    if seed != NONE:
        guess(tree.pool[ROOT], tables, state[0].active // TEAM_SIZE, seed)


@kernel
def nothing(context: Context, tree: Tree, tables: Tables) -> None:
    pass


class Driver(NamedTuple):
    """Three kernels for other kernels to call, then the entries for Python."""

    open_root: Compiled
    rate_children: Compiled
    search: Compiled
    decide: Compiled
    open_one: Compiled
    rate_one: Compiled
    value: Compiled
    play_turns: Compiled


def drive(evaluate: Compiled, begin: Compiled = nothing, order: Compiled = nothing) -> Driver:
    @kernel
    def open_root(context: Context, tree: Tree, tables: Tables) -> None:
        tree.team = tree.pool[ROOT].active // TEAM_SIZE
        begin(context, tree, tables)
        score = evaluate(context, tree, tables, ROOT)
        start(tree, tables, context.budget, context.depth, context.energy_worth, score)

    @kernel
    def rate_children(context: Context, tree: Tree, tables: Tables) -> None:
        order(context, tree, tables)
        while try_next(tree, tables):
            if admit(tree):
                rate(tree, tables, evaluate(context, tree, tables, TRIAL))

    @kernel
    def search(context: Context, tree: Tree, tables: Tables) -> None:
        open_root(context, tree, tables)
        while True:
            rate_children(context, tree, tables)
            if not expand(tree, tables):
                return

    take_turn = turn_player(search)

    @long_entry
    def decide(context: Array, tree: Array, tables: Array, state: Array, seed: int) -> int:
        set_root(tree[0], state, tables[0], seed)
        search(context[0], tree[0], tables[0])
        return first_action(tree[0], tree[0].best)

    @entry
    def open_one(context: Array, tree: Array, tables: Array, state: Array) -> None:
        set_root(tree[0], state, tables[0], NONE)
        open_root(context[0], tree[0], tables[0])

    @entry
    def rate_one(context: Array, tree: Array, tables: Array) -> None:
        rate_children(context[0], tree[0], tables[0])

    @entry
    def value(context: Array, tree: Array, tables: Array, state: Array, team: int) -> float:
        tree[0].pool[ROOT], tree[0].team = state[0], team
        begin(context[0], tree[0], tables[0])
        return evaluate(context[0], tree[0], tables[0], ROOT)

    @long_entry
    def play_turns(context: Array, tree: Array, tables: Array, state: Array, end: int, seed: int) -> None:
        while state[0].reason == ONGOING and state[0].turn < end:
            take_turn(context[0], tree[0], tables[0], state[0], seed)

    return Driver(open_root, rate_children, search, decide, open_one, rate_one, value, play_turns)
