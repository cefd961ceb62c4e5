"""Best-first search over the action sequences of one turn. It knows no evaluation: see drivers.py.

Chance: each action is played as if it hit, for middling damage. What it gained is then discounted by the
chance that it fails, so a node's `value` is its position's score less the `risk` run on the way there.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from arena.engine.forecast.preview import loaded_dice
from arena.engine.rules.dice import GOLDEN, scramble
from arena.engine.rules.legality import can_act, can_move, list_legal, ready_slots
from arena.engine.rules.play import play
from arena.engine.state.copying import copy_battle
from arena.engine.state.lookups import unit_to_act
from arena.engine.state.records import BATTLE, Array, State, record
from arena.engine.state.tables import Tables
from arena.engine.state.vocabulary import AIMS, END_TURN, MAX_LEGAL, MOVE_VERB, NONE, ONGOING, SLOTS, UNITS
from arena.engine.state.work import DAMAGED, GAINED, WORK, Work, new_work
from arena.jit.kernel import inlined, kernel

type Tree = Any

MAX_NODES = 50_000
MAX_DEPTH = 12
TRIAL, ROOT = 0, 1
MEMOS = 256
_POOL = 4096
_TABLE_SIZE = 1 << 17
_PER_ACTION = 1e-3  # of two equal lines, the shorter wins

NODE = record(
    score="f8",
    risk="f8",
    value="f8",
    priority="f8",
    odds="f8",  # that the action which leads here succeeds
    signature="i8",  # of the position, but for where the unit to act stands and its energy
    fingerprint="i8",  # of the same, and of what the signature overlooks, such as the order of effects
    parent="i4",
    place="i4",  # of its position in the pool, once it has been expanded
    code="i2",
    depth="i2",
    is_spent="?",  # the unit can afford nothing more
)
_WAITING = record(priority="f8", index="i8")
# What an evaluation has worked out for the nodes of one fingerprint.
MEMO = record(fingerprint="i8", search="i8", units=("f8", (UNITS, 4)))
TRANSPOSITION = record(key="i8", energy="i4", search="i4")

TREE = record(
    energy_worth="f8",
    odds="f8",  # of the trial position, as are the next two
    signature="i8",
    fingerprint="i8",
    team="i4",  # that positions are scored for
    budget="i4",
    max_depth="i4",
    tried="i4",  # positions played
    kept="i4",  # of those, the ones that became nodes
    best="i4",
    parent="i4",
    code="i4",
    pool_size="i4",
    spent="i4",  # nodes that needed no place in the pool, but count against it
    frontier_size="i4",
    search="i4",
    table_mask="i4",
    # The parent's actions, end turn aside. A caller may reorder or shorten them after `expand`.
    action_count="i4",
    next_action="i4",
    actions=("i2", MAX_LEGAL),
    work=(WORK, 1),
    fair_work=(WORK, 1),  # for roll-outs
    line=("i2", MAX_DEPTH + 1),
    nodes=(NODE, MAX_NODES + MAX_LEGAL),
    frontier=(_WAITING, MAX_NODES + MAX_LEGAL),
    memos=(MEMO, MEMOS),
    table=(TRANSPOSITION, _TABLE_SIZE),
    pool=(BATTLE, _POOL),
)


def new_tree() -> Array:
    tree = np.zeros(1, TREE)
    tree["work"][0] = tree["fair_work"][0] = new_work(logging=True)
    tree["work"]["loaded"] = loaded_dice()
    return tree


class _PerThread(threading.local):
    def __init__(self) -> None:
        self.tree = new_tree()
        self._spares: list[Array] = []

    @contextmanager
    def keeping(self) -> Iterator[Array]:
        """The tree, while a search that is started meanwhile, as by a user's evaluation, gets another."""
        tree, self.tree = self.tree, self._spares.pop() if self._spares else new_tree()
        try:
            yield tree
        finally:
            self._spares.append(self.tree)
            self.tree = tree


# A tree is megabytes, mostly untouched, so the agents of a thread share one.
this_thread = _PerThread()


@kernel
def start(tree: Tree, tables: Tables, budget: int, max_depth: int, energy_worth: float, score: float) -> None:
    """Start from `tree.pool[ROOT]`. `energy_worth` is the score that unspent energy is hoped to bring."""
    tree.budget, tree.max_depth, tree.energy_worth = budget, max_depth, energy_worth
    tree.tried = tree.best = tree.frontier_size = tree.spent = 0
    tree.kept, tree.pool_size = 1, ROOT + 1
    tree.search += 1  # which empties the transposition table
    tree.table_mask = 2047
    while tree.table_mask < 2 * (budget + MAX_LEGAL):
        tree.table_mask = 2 * tree.table_mask + 1
    root, battle = tree.nodes[0], tree.pool[ROOT]
    score_node(tree, 0, score)
    root.parent, root.place, root.code, root.depth = NONE, ROOT, END_TURN, 0
    root.signature, root.fingerprint = _hashes(battle)
    _is_new(tree, root.signature, unit_to_act(battle).cell, unit_to_act(battle).energy)
    _open(tree, tables, 0)


@kernel
def _open(tree: Tree, tables: Tables, index: int) -> None:
    tree.parent, tree.next_action = index, 0
    tree.action_count = list_legal(tree.pool[tree.nodes[index].place], tables, tree.actions) - 1


@kernel
def expand(tree: Tree, tables: Tables) -> bool:
    """Turn to the most promising node that is left, if the budget allows."""
    while tree.frontier_size and tree.tried < tree.budget and tree.pool_size + tree.spent < _POOL:
        index = _pop(tree)
        if not tree.nodes[index].is_spent:
            _keep_position(tree, tables, index)
            _open(tree, tables, index)
            return True
        tree.spent += tree.nodes[index].place == NONE
    return False


@kernel
def _keep_position(tree: Tree, tables: Tables, index: int) -> None:
    """Only nodes with children keep a position, so this one is played again."""
    node = tree.nodes[index]
    if node.place == NONE:
        node.place = tree.pool_size
        tree.pool_size += 1
        copy_battle(tree.pool[:], node.place, tree.pool[:], tree.nodes[node.parent].place)
        play(tree.pool[node.place], tables, tree.work[0], node.code)


@kernel
def offer(tree: Tree, tables: Tables, index: int, code: int) -> None:
    """Turn to any node, with one legal action to try."""
    _keep_position(tree, tables, index)
    tree.parent, tree.actions[0], tree.next_action, tree.action_count = index, code, 0, 1


@kernel
def child_by(tree: Tree, index: int, code: int) -> int:
    """The node that an action leads to from this one, or NONE."""
    for child in range(index + 1, tree.kept):
        if tree.nodes[child].parent == index and tree.nodes[child].code == code:
            return child
    return NONE


@kernel
def try_next(tree: Tree, tables: Tables) -> bool:
    """Play the parent's next action into `tree.pool[TRIAL]`, if it has one. The root's are all tried."""
    parent = tree.nodes[tree.parent]
    battle = tree.pool[parent.place]
    unit = unit_to_act(battle)
    while tree.next_action < tree.action_count and (tree.tried < tree.budget or tree.parent == 0):
        tree.code = tree.actions[tree.next_action]
        tree.next_action += 1
        is_move = tree.code // AIMS == MOVE_VERB
        if is_move and not _is_new(tree, parent.signature, tree.code % AIMS, unit.energy - unit.move_cost):
            continue
        copy_battle(tree.pool[:], TRIAL, tree.pool[:], parent.place)
        play(tree.pool[TRIAL], tables, tree.work[0], tree.code)
        tree.odds = 1.0 if is_move else _odds(tree.work[0])
        return True
    return False


@inlined
def admit(tree: Tree) -> bool:
    """Count the trial position, and return whether it is new, and so worth a score."""
    tree.tried += 1
    parent, battle = tree.nodes[tree.parent], tree.pool[TRIAL]
    if tree.code // AIMS == MOVE_VERB:
        tree.signature = parent.signature
        tree.fingerprint = parent.fingerprint if battle.actions_taken else _hashes(battle)[1]
        return True
    tree.signature, tree.fingerprint = _hashes(battle)
    return _is_new(tree, tree.signature, unit_to_act(battle).cell, unit_to_act(battle).energy)


@inlined
def rate(tree: Tree, tables: Tables, score: float) -> None:
    """Give an admitted trial position its score."""
    parent, node, battle = tree.nodes[tree.parent], tree.nodes[tree.kept], tree.pool[TRIAL]
    unit = unit_to_act(battle)
    node.signature, node.fingerprint = tree.signature, tree.fingerprint
    node.parent, node.code, node.depth, node.place = tree.parent, tree.code, parent.depth + 1, NONE
    node.odds = tree.odds
    score_node(tree, tree.kept, score)
    node.value -= _PER_ACTION * node.depth * tree.energy_worth
    node.priority = node.value + tree.energy_worth * unit.energy
    if node.value > tree.nodes[tree.best].value:
        tree.best = tree.kept
    goes_on = battle.reason == ONGOING and battle.turn == tree.pool[ROOT].turn and can_act(unit)
    if goes_on and node.depth < tree.max_depth:
        node.is_spent = not (can_move(unit) or ready_slots(tables, unit))
        _push(tree, tree.kept)
    tree.kept += 1


@kernel
def score_node(tree: Tree, index: int, score: float) -> None:
    """Set a node's score, and its value once chance is allowed for. Its parent must have been scored."""
    node = tree.nodes[index]
    node.score, node.risk = score, 0.0
    if index:
        parent = tree.nodes[node.parent]
        node.risk = parent.risk + (1 - node.odds) * max(0.0, score - parent.score)
    node.value = score - node.risk


@kernel
def first_action(tree: Tree, index: int) -> int:
    """The code that starts the line to this node; end turn for the root."""
    while tree.nodes[index].depth > 1:
        index = tree.nodes[index].parent
    return tree.nodes[index].code


@kernel
def copy_line(tree: Tree, index: int, line: Array) -> None:
    """The codes that lead to a node, then end turn."""
    line[tree.nodes[index].depth] = END_TURN
    while index:
        line[tree.nodes[index].depth - 1] = tree.nodes[index].code
        index = tree.nodes[index].parent


@kernel
def pick_varied(tree: Tree, likeness: float, picks: Array) -> int:
    """Fill `picks` with the best nodes of a finished search, as far as there are any, and return how many.

    A node counts for `likeness` less for each one picked that differs from it only in where the unit walks.
    """
    for index in range(tree.kept):
        tree.nodes[index].priority = tree.nodes[index].value
    count, signature = min(len(picks), tree.kept), NONE
    for place in range(count):
        best, most = 0, -np.inf
        for index in range(tree.kept):
            node = tree.nodes[index]
            node.priority -= likeness * (node.signature == signature)
            if node.priority > most:
                best, most = index, node.priority
        picks[place], signature, tree.nodes[best].priority = best, tree.nodes[best].signature, -np.inf
    return count


@kernel
def finish_turn(battle: State, tables: Tables, tree: Tree) -> None:
    """End the root's turn in a position of the search, unless it is over already."""
    if battle.reason == ONGOING and battle.turn == tree.pool[ROOT].turn:
        play(battle, tables, tree.work[0], END_TURN)


@kernel
def _odds(work: Work) -> float:
    """The mean chance of the blows and effects that the last action landed."""
    total, count = 0.0, 0
    for place in range(work.event_count):
        if work.events[place].kind == DAMAGED or work.events[place].kind == GAINED:
            total += work.events[place].odds
            count += 1
    return total / count if count else 1.0


@kernel
def _mix(key: np.uint64, value: int) -> np.uint64:
    return (key + np.uint64(value)) * GOLDEN


@kernel
def _hashes(battle: State) -> tuple[int, int]:
    """A position's signature and its fingerprint."""
    key, finer = GOLDEN, _mix(GOLDEN, battle.turn)
    for index in range(UNITS):
        unit = battle.units[index]
        part = (
            int(unit.health) * 8191 + int(unit.mana) * 131 + (0 if index == battle.active else int(unit.cell))
        )
        finer = _mix(finer, int(unit.health))
        for place in range(unit.effect_count):  # summed, so that the order of arrival does not matter
            held = unit.effects[place]
            part += (int(held.row) + 1) * (int(held.left) * 61 + int(held.stacks)) * 7919
            finer = _mix(
                _mix(finer, int(held.amount) * UNITS + int(held.caster)), int(held.row) << 16 | int(held.left)
            )
        key = _mix(key, part)
    active = unit_to_act(battle)
    for slot in range(SLOTS):
        key = _mix(key, int(active.cooldowns[slot]))
    return int(np.int64(key)), int(np.int64(scramble(scramble(key) + finer)))


@inlined
def _is_new(tree: Tree, signature: int, cell: int, energy: int) -> bool:
    """Enter a position in the transposition table.

    False if it was already reached with as much energy, and so can bring nothing new.
    """
    key = np.int64(scramble(_mix(np.uint64(signature), int(cell))))
    place = key & tree.table_mask
    while tree.table[place].search == tree.search and tree.table[place].key != key:
        place = (place + 1) & tree.table_mask
    known = tree.table[place]
    if known.search == tree.search and known.energy >= energy:
        return False
    known.key, known.energy, known.search = key, energy, tree.search
    return True


# The frontier is a binary heap in a fixed array, since `heapq` would allocate.
@inlined
def _push(tree: Tree, index: int) -> None:
    heap, place, priority = tree.frontier, np.int64(tree.frontier_size), tree.nodes[index].priority
    tree.frontier_size += 1
    while place and heap[(place - 1) >> 1].priority < priority:
        heap[place] = heap[(place - 1) >> 1]
        place = (place - 1) >> 1
    heap[place].priority, heap[place].index = priority, index


@kernel
def _pop(tree: Tree) -> int:
    tree.frontier_size -= 1
    heap, size, place = tree.frontier, tree.frontier_size, 0
    top, priority = heap[0].index, heap[size].priority
    while 2 * place + 1 < size:
        left = 2 * place + 1
        child = left + ((left + 1 < size) & (heap[left + 1].priority > heap[left].priority))
        if heap[child].priority <= priority:
            break
        heap[place] = heap[child]
        place = child
    heap[place] = heap[size]
    return top
