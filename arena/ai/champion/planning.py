"""One turn's plan: `tree`'s search finds the lines, and the value network chooses among the best of them."""

import functools
import math
from typing import Any, TypeAlias

import numpy as np

from arena.ai.champion.value import MARGIN, RESULT, ValueNetwork, judge_battle, judge_record, room_for
from arena.ai.search.determinization import assume, fits, is_unknown
from arena.ai.search.drivers import context_record, new_context
from arena.ai.search.hand import ENERGY_WORTH, HAND, new_hand, search
from arena.ai.search.tree import ROOT, TRIAL, Tree, finish_turn, score_node
from arena.engine.rules.builds import learn_one_of
from arena.engine.rules.dice import draw, draw_below, seed_dice
from arena.engine.rules.play import play
from arena.engine.rules.secrecy import guess
from arena.engine.state.records import BATTLE, Array, State
from arena.engine.state.tables import Tables
from arena.engine.state.vocabulary import RANKS, SLOTS, TEAM_SIZE
from arena.jit.kernel import kernel

Mind: TypeAlias = Any

HAND_SCALE = 60_000.0  # of the hand-written evaluation, to the network's 1
_SAME_DEEDS = 300.0  # what a line loses in the shortlist for each better one that differs only in its steps
_UNJUDGED = -np.inf


@functools.cache
def _mind_record(room: int) -> np.dtype[Any]:
    return context_record(
        judge=(judge_record(room), 1),
        margin_worth="f8",
        trust="f8",  # in the hand-written evaluation, beside the network
        epsilon="f8",  # the chance of following any shortlisted line rather than the best
        uses_network="?",
        positions="i8",  # scored so far
        shortlist="i8",  # how many lines are valued afresh; with none, it plans as `tree` does
        hand=HAND,
        battles=(BATTLE, 1),
    )


def new_mind(network: ValueNetwork | None, budget: int = 0, shortlist: int = 0, room: int = 0) -> Array:
    """Without a network, the hand-written evaluation stands in for it. Minds of equal `room` fit one array."""
    mind = new_context(_mind_record(room or room_for(network)), ENERGY_WORTH / HAND_SCALE, budget)
    mind["hand"], mind["shortlist"] = new_hand(), shortlist
    mind["margin_worth"], mind["trust"] = 0.4, 0.15
    if network:
        mind["uses_network"] = True
        network.equip(mind["judge"][0])
    return mind


@kernel
def guess_shrewdly(battle: State, tables: Tables, team: int, seed: int) -> None:
    """As `guess`, but a team that looks like a preset is taken for it, and any other for a random build."""
    seed_dice(battle, seed, 2)
    first = (1 - team) * TEAM_SIZE
    for preset in range(tables.preset_count):
        is_it = True
        for member in range(TEAM_SIZE):
            is_it = is_it and fits(battle.units[first + member], tables.presets[preset, member])
        for member in range(TEAM_SIZE if is_it else 0):
            if is_unknown(battle.units[first + member]):
                assume(battle.units[first + member], tables.presets[preset, member])
    for index in range(first, first + TEAM_SIZE):
        unit = battle.units[index]
        role = tables.roles[unit.role]
        race = role.races[draw_below(battle, role.race_count)]
        for _ in range(SLOTS - unit.slot_count if is_unknown(unit) else 0):
            rank = 1 + draw_below(battle, RANKS)
            if draw_below(battle, 3):
                learn_one_of(battle, unit, role.own, role.own_count, rank)
            else:
                learn_one_of(battle, unit, role.borrowable[race], role.borrowable_count[race], rank)
    guess(battle, tables, team, seed)


@kernel
def network_value(mind: Mind, battle: State, tables: Tables, team: int) -> float:
    judge = mind.judge[0]
    judge_battle(judge, battle, tables)
    mind.positions += 1
    return (1 - 2 * team) * (judge.verdict[RESULT] + mind.margin_worth * judge.verdict[MARGIN])


@kernel
def hand_value(score: float) -> float:
    return math.tanh(score / HAND_SCALE)


@kernel
def plan(mind: Mind, tree: Tree, tables: Tables) -> None:
    """Search from `tree.pool[ROOT]`. Then the shortlisted lines, if any, are valued afresh and the rest dropped."""
    mind.hand.budget = mind.budget
    search(mind.hand, tree, tables)
    mind.positions += tree.tried
    if mind.shortlist == 0:
        return
    _mark_best(tree, mind.shortlist)
    team, standing = tree.team, tree.nodes[0].value
    tree.best = 0
    for index in range(tree.kept):
        node = tree.nodes[index]
        if node.priority != _UNJUDGED:
            node.value = _UNJUDGED
            continue
        gain = hand_value(node.value - standing)
        if mind.uses_network:
            score_node(tree, index, network_value(mind, end_of(tree, tables, index), tables, team))
            node.value += mind.trust * gain - 1e-6 * node.depth
        else:
            node.value, node.risk = gain, node.risk / HAND_SCALE
        if node.value > tree.nodes[tree.best].value:
            tree.best = index
    if draw(tree.pool[ROOT]) < mind.epsilon:
        tree.best = draw_below(tree.pool[ROOT], tree.kept)
        while tree.nodes[tree.best].value == _UNJUDGED:
            tree.best = draw_below(tree.pool[ROOT], tree.kept)


@kernel
def _mark_best(tree: Tree, count: int) -> None:
    """Mark varied good lines, and the nodes on the way to them, with a `priority` of _UNJUDGED."""
    for index in range(tree.kept):
        tree.nodes[index].priority = tree.nodes[index].value
    tree.nodes[0].priority = _UNJUDGED
    signature = 0
    for _ in range(count):
        best, most = 0, _UNJUDGED
        for index in range(tree.kept):
            node = tree.nodes[index]
            node.priority -= _SAME_DEEDS * (node.signature == signature)
            if node.priority > most:
                best, most = index, node.priority
        signature = tree.nodes[best].signature
        while best:
            tree.nodes[best].priority = _UNJUDGED
            best = tree.nodes[best].parent


@kernel
def end_of(tree: Tree, tables: Tables, index: int) -> State:
    """The battle once this node's line is played and the turn is ended, in `tree.pool[TRIAL]`."""
    node, battle = tree.nodes[index], tree.pool[TRIAL]
    tree.pool[TRIAL] = tree.pool[tree.nodes[max(0, node.parent)].place]
    if index:
        play(battle, tables, tree.work[0], node.code)
    finish_turn(battle, tables, tree)
    return battle
