"""One turn's plan: the hand-written evaluation proposes lines, and a search under the network goes on from them."""

import functools
from typing import Any, NamedTuple

import numpy as np

from arena.ai.champion.judge import (
    DRAW,
    MARGIN,
    RESULT,
    judge_battle,
    judge_record,
    start_afresh,
)
from arena.ai.champion.prior import believe, guess_by, prior_record
from arena.ai.champion.value import ValueNetwork, room_for
from arena.ai.search.drivers import context_record, drive
from arena.ai.search.hand import HAND, new_hand, search
from arena.ai.search.tree import (
    MAX_DEPTH,
    MAX_NODES,
    Tree,
    child_by,
    copy_line,
    expand,
    finish_turn,
    offer,
    pick_varied,
)
from arena.engine.state.records import BATTLE, Array, State
from arena.engine.state.tables import Tables
from arena.engine.state.vocabulary import END_TURN, NONE
from arena.jit.alignment import on_cache_line
from arena.jit.kernel import kernel

type Mind = Any

MAX_PROPOSALS = 256
_LINE = ("i2", MAX_DEPTH + 1)
HAND_LIKENESS = 300.0
_ENERGY_WORTH, _MARGIN_WORTH, _CONTEMPT = 1e-4, 0.4, 0.2


class Effort(NamedTuple):
    """The hand-written evaluation's nodes, the lines that it hands over, and the network's further nodes."""

    proposing: int
    proposals: int
    going_on: int


@functools.cache
def _mind_record(room: int) -> np.dtype[Any]:
    return context_record(
        judge=(judge_record(room), 1),
        prior=(prior_record(room), 1),
        margin_worth="f8",
        contempt="f8",  # what a draw costs `team`, and gives the other
        team="i8",
        positions="i8",  # scored so far
        chores="i8",  # the dear steps so far: a judgement by the network, or a line played on a new guess
        proposals="i8",
        has_network="?",
        epsilon="f8",  # in self-play, the chance that the line followed is any that was tried
        intended=_LINE,
        followed=_LINE,
        picks=("i4", MAX_PROPOSALS),
        lines=("i2", (MAX_PROPOSALS, MAX_DEPTH + 1)),
        hand=HAND,
        battles=(BATTLE, 2),
    )


def new_mind(network: ValueNetwork | None, room: int = 0) -> Array:
    """Minds of equal `room` are of one type."""
    layout = _mind_record(room or room_for(network))
    # The forward pass is a fifth quicker when the judge's rows start on cache lines.
    mind = on_cache_line(layout, offset=context_record().itemsize)
    mind["energy_worth"], mind["depth"] = _ENERGY_WORTH, MAX_DEPTH
    mind["hand"], mind["margin_worth"], mind["contempt"] = new_hand(), _MARGIN_WORTH, _CONTEMPT
    if network:
        mind["has_network"] = True
        network.equip(mind["judge"][0], mind["prior"][0])
    return mind


def set_effort(mind: Array, effort: Effort) -> None:
    mind["hand"]["budget"], mind["proposals"], mind["budget"] = effort


@kernel
def guess_afresh(mind: Mind, view: State, tables: Tables, seed: int) -> None:
    """Turn a copy of a new view into a battle that fits it. `guess_by` then makes more for less."""
    believe(mind.prior[0], mind.judge[0].survey[0].lookup, view, tables)
    guess_by(mind.prior[0], view, tables, seed)


@kernel
def network_value(mind: Mind, battle: State, tables: Tables, team: int) -> float:
    judge = mind.judge[0]
    judge_battle(judge, battle, tables)
    mind.positions += 1
    mind.chores += 1
    lead = judge.verdict[RESULT] + mind.margin_worth * judge.verdict[MARGIN]
    return (1 - 2 * team) * (lead - (1 - 2 * mind.team) * mind.contempt * judge.verdict[DRAW])


@kernel
def _score(mind: Mind, tree: Tree, tables: Tables, place: int) -> float:
    """The network knows only the starts of turns."""
    mind.battles[0] = tree.pool[place]
    finish_turn(mind.battles[0], tables, tree)
    return network_value(mind, mind.battles[0], tables, tree.team)


@kernel
def _begin(mind: Mind, tree: Tree, tables: Tables) -> None:
    start_afresh(mind.judge[0])


DRIVER = drive(_score, _begin)
_open_root, _rate_children = DRIVER.open_root, DRIVER.rate_children


@kernel
def plan(mind: Mind, tree: Tree, tables: Tables) -> None:
    """Search from `tree.pool[ROOT]`. Without a network, that is `tree`'s search."""
    search(mind.hand, tree, tables)
    mind.positions += tree.tried
    if not mind.has_network:
        return
    count = pick_varied(tree, HAND_LIKENESS, mind.picks[: mind.proposals])
    for place in range(count):
        copy_line(tree, mind.picks[place], mind.lines[place])
    going_on = mind.budget
    mind.budget += count * MAX_DEPTH  # by which the transposition table is sized
    _open_root(mind, tree, tables)
    mind.budget = going_on
    if going_on:
        _rate_children(mind, tree, tables)
    tree.budget = MAX_NODES
    for place in range(count):
        _graft(mind, tree, tables, mind.lines[place])
    tree.budget = tree.tried + going_on
    while expand(tree, tables):
        _rate_children(mind, tree, tables)


@kernel
def _graft(mind: Mind, tree: Tree, tables: Tables, line: Array) -> None:
    """Add a line's nodes to the tree, unless it has a better way to one of them."""
    index = 0
    for code in line:
        if code == END_TURN or index == NONE:
            return
        if child_by(tree, index, code) == NONE:
            offer(tree, tables, index, code)
            _rate_children(mind, tree, tables)
        index = child_by(tree, index, code)
