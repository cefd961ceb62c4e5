"""One turn's plan: `tree`'s search finds the lines, and the value network chooses among the best of them."""

import math
from typing import Any, TypeAlias

import numpy as np

from arena.ai.champion.value import JUDGE, MARGIN, RESULT, ValueNetwork, judge_battle
from arena.ai.search.appraisal import APPRAISAL
from arena.ai.search.evaluation import Weights
from arena.ai.search.tree import MAX_DEPTH, ROOT, TRIAL, Tree, score_node
from arena.ai.tree.agent import WEIGHTS, search
from arena.engine.rules.builds import learn_one_of
from arena.engine.rules.dice import draw_below, seed_dice
from arena.engine.rules.play import play
from arena.engine.rules.secrecy import guess
from arena.engine.state.records import BATTLE, Array, State, Unit, record
from arena.engine.state.tables import Loadout, Tables
from arena.engine.state.vocabulary import END_TURN, ONGOING, RANKS, REVEALED, SLOTS, TEAM_SIZE
from arena.engine.state.work import WORK, new_work
from arena.jit.kernel import kernel

Mind: TypeAlias = Any

HAND_SCALE = 60_000.0  # of the hand-written evaluation, to the network's 1
_SAME_DEEDS = 300.0  # what a line loses in the shortlist for each better one that differs only in its steps
_UNJUDGED = -np.inf

MIND = record(
    margin_worth="f8",
    trust="f8",  # in the hand-written evaluation, beside the network
    uses_network="?",
    positions="i8",  # scored so far
    judge=(JUDGE, 1),
    appraisal=(APPRAISAL, 1),
    weights=(WEIGHTS, 1),
    work=(WORK, 1),
    line=("i2", MAX_DEPTH + 1),
    battles=(BATTLE, 1),
)


def new_mind(network: ValueNetwork | None) -> Array:
    """Without a network, the hand-written evaluation stands in for it."""
    mind = np.zeros(1, MIND)
    mind["weights"][0], mind["work"][0] = tuple(Weights()), new_work(logging=True)
    mind["margin_worth"], mind["trust"] = 0.4, 0.15
    if network:
        mind["uses_network"] = True
        network.equip(mind["judge"][0])
    return mind


@kernel
def _fits(unit: Unit, loadout: Loadout) -> bool:
    fits = unit.role == loadout.role
    for which in range(3):
        fits &= unit.attributes[which] == loadout.attributes[which]
    for slot in range(unit.slot_count):
        fits &= _place_in(loadout.abilities, loadout.slot_count, unit.abilities[slot]) < SLOTS
    return fits


@kernel
def _place_in(rows: Array, count: int, row: int) -> int:
    for place in range(count):
        if rows[place] == row:
            return place
    return SLOTS


@kernel
def guess_shrewdly(battle: State, tables: Tables, team: int, seed: int) -> None:
    """As `guess`, but a team that looks like a preset is taken for it, and any other for a random build."""
    seed_dice(battle, seed, 2)
    first = (1 - team) * TEAM_SIZE
    for preset in range(tables.preset_count):
        fits = True
        for member in range(TEAM_SIZE):
            fits = fits and _fits(battle.units[first + member], tables.presets[preset, member])
        for member in range(TEAM_SIZE if fits else 0):
            unit, loadout = battle.units[first + member], tables.presets[preset, member]
            for slot in range(0 if unit.seen_all or unit.traits & REVEALED else loadout.slot_count):
                is_new = _place_in(unit.abilities, unit.slot_count, loadout.abilities[slot]) == SLOTS
                if is_new and unit.slot_count < SLOTS:
                    unit.abilities[unit.slot_count] = loadout.abilities[slot]
                    unit.slot_count += 1
    for index in range(first, first + TEAM_SIZE):
        unit = battle.units[index]
        role = tables.roles[unit.role]
        race = role.races[draw_below(battle, role.race_count)]
        for _ in range(0 if unit.seen_all or unit.traits & REVEALED else SLOTS - unit.slot_count):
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
def plan(mind: Mind, tree: Tree, tables: Tables, budget: int, shortlist: int) -> None:
    """Search from `tree.pool[ROOT]`. Then `shortlist` lines, if any, are valued afresh and the rest dropped."""
    search(tree, tables, mind.appraisal[0], mind.weights[0], budget, MAX_DEPTH)
    mind.positions += tree.tried
    if shortlist == 0:
        return
    _mark_best(tree, shortlist)
    root = tree.pool[ROOT]
    team, standing = root.units[root.active].team, tree.nodes[0].value
    tree.best = 0
    for index in range(tree.kept):
        node = tree.nodes[index]
        if node.promise != _UNJUDGED:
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


@kernel
def _mark_best(tree: Tree, count: int) -> None:
    """Mark varied good lines, and the nodes on the way to them, with a `promise` of _UNJUDGED."""
    for index in range(tree.kept):
        tree.nodes[index].promise = tree.nodes[index].value
    tree.nodes[0].promise = _UNJUDGED
    signature = 0
    for _ in range(count):
        best, most = 0, _UNJUDGED
        for index in range(tree.kept):
            node = tree.nodes[index]
            node.promise -= _SAME_DEEDS * (node.signature == signature)
            if node.promise > most:
                best, most = index, node.promise
        signature = tree.nodes[best].signature
        while best:
            tree.nodes[best].promise = _UNJUDGED
            best = tree.nodes[best].parent


@kernel
def end_of(tree: Tree, tables: Tables, index: int) -> State:
    """The battle once this node's line is played and the turn is ended, in `tree.pool[TRIAL]`."""
    node, battle = tree.nodes[index], tree.pool[TRIAL]
    tree.pool[TRIAL] = tree.pool[tree.nodes[max(0, node.parent)].place]
    if index:
        play(battle, tables, tree.work[0], node.code)
    if battle.reason == ONGOING and battle.turn == tree.pool[ROOT].turn:
        play(battle, tables, tree.work[0], END_TURN)
    return battle


@kernel
def copy_line(tree: Tree, index: int, line: Array) -> None:
    """The codes that lead to a node, then end turn."""
    line[tree.nodes[index].depth] = END_TURN
    while index:
        line[tree.nodes[index].depth - 1] = tree.nodes[index].code
        index = tree.nodes[index].parent
