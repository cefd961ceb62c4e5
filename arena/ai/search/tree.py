"""Best-first search over the action sequences of one turn. It knows no evaluation: see drivers.py.

Chance: each action is played as if it hit, for middling damage. What it gained is then discounted by the
chance that it fails, so a node's `value` is its position's score less the `risk` run on the way there.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeAlias

import numpy as np

from arena.engine.forecast.preview import loaded_dice
from arena.engine.rules.legality import can_act, list_legal
from arena.engine.rules.play import play
from arena.engine.state.records import BATTLE, Array, State, record
from arena.engine.state.tables import Tables
from arena.engine.state.vocabulary import AIMS, END_TURN, MAX_LEGAL, MOVE_VERB, NONE, ONGOING, UNITS
from arena.engine.state.work import DAMAGED, GAINED, WORK, Work, new_work
from arena.jit.kernel import kernel

Tree: TypeAlias = Any

MAX_NODES = 50_000
MAX_DEPTH = 12
TRIAL, ROOT = 0, 1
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
    parent="i4",
    place="i4",  # of its position in the pool, once it has been expanded
    code="i2",
    depth="i2",
)
TRANSPOSITION = record(key="i8", energy="i4", search="i4")

TREE = record(
    energy_worth="f8",
    odds="f8",
    team="i4",  # that positions are scored for
    budget="i4",
    max_depth="i4",
    tried="i4",  # positions played and scored
    kept="i4",  # of those, the ones that became nodes
    best="i4",
    parent="i4",
    code="i4",
    pool_size="i4",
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
    frontier=("i4", MAX_NODES + MAX_LEGAL),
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
    tree.tried = tree.best = tree.frontier_size = 0
    tree.kept, tree.pool_size = 1, ROOT + 1
    tree.search += 1  # which empties the transposition table
    tree.table_mask = 2047
    while tree.table_mask < 2 * (budget + MAX_LEGAL):
        tree.table_mask = 2 * tree.table_mask + 1
    root, battle = tree.nodes[0], tree.pool[ROOT]
    score_node(tree, 0, score)
    root.parent, root.place, root.code, root.depth = NONE, ROOT, END_TURN, 0
    root.signature = _signature(battle)
    _is_new(tree, root.signature, battle.units[battle.active].cell, battle.units[battle.active].energy)
    _open(tree, tables, 0)


@kernel
def _open(tree: Tree, tables: Tables, index: int) -> None:
    tree.parent, tree.next_action = index, 0
    tree.action_count = list_legal(tree.pool[tree.nodes[index].place], tables, tree.actions) - 1


@kernel
def expand(tree: Tree, tables: Tables) -> bool:
    """Turn to the most promising node that is left, if the budget allows."""
    if tree.frontier_size == 0 or tree.tried >= tree.budget or tree.pool_size == _POOL:
        return False
    index = _pop(tree)
    _keep_position(tree, tables, index)
    _open(tree, tables, index)
    return True


@kernel
def _keep_position(tree: Tree, tables: Tables, index: int) -> None:
    """Only nodes with children keep a position, so this one is played again."""
    node = tree.nodes[index]
    if node.place == NONE:
        node.place = tree.pool_size
        tree.pool_size += 1
        tree.pool[node.place] = tree.pool[tree.nodes[node.parent].place]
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
    unit = battle.units[battle.active]
    while tree.next_action < tree.action_count and (tree.tried < tree.budget or tree.parent == 0):
        tree.code = tree.actions[tree.next_action]
        tree.next_action += 1
        is_move = tree.code // AIMS == MOVE_VERB
        if is_move and not _is_new(tree, parent.signature, tree.code % AIMS, unit.energy - unit.move_cost):
            continue
        tree.pool[TRIAL] = battle
        play(tree.pool[TRIAL], tables, tree.work[0], tree.code)
        tree.odds = 1.0 if is_move else _odds(tree.work[0])
        return True
    return False


@kernel
def rate(tree: Tree, score: float) -> None:
    """Give the trial position its score."""
    tree.tried += 1
    parent, node, battle = tree.nodes[tree.parent], tree.nodes[tree.kept], tree.pool[TRIAL]
    unit = battle.units[battle.active]
    node.signature = parent.signature
    if tree.code // AIMS != MOVE_VERB:
        node.signature = _signature(battle)
        if not _is_new(tree, node.signature, unit.cell, unit.energy):
            return
    node.parent, node.code, node.depth, node.place = tree.parent, tree.code, parent.depth + 1, NONE
    node.odds = tree.odds
    score_node(tree, tree.kept, score)
    node.value -= _PER_ACTION * node.depth * tree.energy_worth
    node.priority = node.value + tree.energy_worth * unit.energy
    if node.value > tree.nodes[tree.best].value:
        tree.best = tree.kept
    goes_on = battle.reason == ONGOING and battle.turn == tree.pool[ROOT].turn and can_act(unit)
    if goes_on and node.depth < tree.max_depth:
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
def _mix(key: int, value: int) -> int:
    return (key * 4099 + value) % 1_125_899_906_842_597


@kernel
def _signature(battle: State) -> int:
    key = 0
    for index in range(UNITS):
        unit = battle.units[index]
        part = (
            int(unit.health) * 8191 + int(unit.mana) * 131 + (0 if index == battle.active else int(unit.cell))
        )
        for place in range(unit.effect_count):  # summed, so that the order of arrival does not matter
            held = unit.effects[place]
            part += (int(held.row) + 1) * (int(held.left) * 61 + int(held.stacks)) * 7919
        key = _mix(key, part)
    active = battle.units[battle.active]
    for slot in range(active.slot_count):
        key = _mix(key, int(active.cooldowns[slot]))
    return key


@kernel
def _is_new(tree: Tree, signature: int, cell: int, energy: int) -> bool:
    """Enter a position in the transposition table.

    False if it was already reached with as much energy, and so can bring nothing new.
    """
    key = _mix(signature, int(cell) * 40_503)
    place = key & tree.table_mask
    while tree.table[place].search == tree.search and tree.table[place].key != key:
        place = (place + 1) & tree.table_mask
    known = tree.table[place]
    if known.search == tree.search and known.energy >= energy:
        return False
    known.key, known.energy, known.search = key, energy, tree.search
    return True


# The frontier is a binary heap in a fixed array, since `heapq` would allocate.
@kernel
def _push(tree: Tree, index: int) -> None:
    place = tree.frontier_size
    tree.frontier_size += 1
    while place and tree.nodes[tree.frontier[(place - 1) // 2]].priority < tree.nodes[index].priority:
        tree.frontier[place] = tree.frontier[(place - 1) // 2]
        place = (place - 1) // 2
    tree.frontier[place] = index


@kernel
def _pop(tree: Tree) -> int:
    top = tree.frontier[0]
    tree.frontier_size -= 1
    last, place = tree.frontier[tree.frontier_size], 0
    while 2 * place + 1 < tree.frontier_size:
        child = 2 * place + 1
        if child + 1 < tree.frontier_size:
            child += tree.nodes[tree.frontier[child + 1]].priority > tree.nodes[tree.frontier[child]].priority
        if tree.nodes[tree.frontier[child]].priority <= tree.nodes[last].priority:
            break
        tree.frontier[place] = tree.frontier[child]
        place = child
    tree.frontier[place] = last
    return top
