"""The fixed numbering of actions that learners use, relative to the unit to act.

0 ends the turn, 1-8 move, 9-50 are slot × 6 + target, and 51-150 jump to a cell. Targets run: the unit
itself, its two allies, the three enemies. For team 1 x and y are swapped, so both sides see one game.
A mod with more abilities that are aimed at a cell has 100 more ids for each that a unit could carry, slot by slot.
"""

import itertools

import numpy as np

from arena.engine.actions import Action
from arena.engine.battle import Battle, View
from arena.engine.rules.bits import lowest_bit
from arena.engine.rules.board import DIRECTIONS, mirrored
from arena.engine.rules.legality import (
    Uses,
    first_code,
    legal_uses,
    list_cells,
    open_steps,
    step_code,
    use_code,
)
from arena.engine.scratch import this_thread
from arena.engine.state.lookups import ability_in, unit_to_act
from arena.engine.state.records import CELLS, Array, State, Unit
from arena.engine.state.rule_set import Rules
from arena.engine.state.tables import Tables
from arena.engine.state.vocabulary import AIMS, CELL, END_TURN, NONE, SLOTS, TEAM_SIZE, UNITS
from arena.engine.state.work import Work
from arena.jit.kernel import entry, inlined, kernel, unsigned

FIRST_MOVE = 1
FIRST_USE = FIRST_MOVE + len(DIRECTIONS)
FIRST_JUMP = FIRST_USE + SLOTS * UNITS
ACTION_IDS = FIRST_JUMP + CELLS  # of the shipped data

# By the unit to act: the unit at each place in the order of targets, and the id for each bit of `legal_uses`.
UNIT_AT = np.array(
    [
        [*np.roll(own, -member), *others]
        for own, others in itertools.permutations(np.arange(UNITS).reshape(2, TEAM_SIZE))
        for member in range(TEAM_SIZE)
    ],
    np.int8,
)
_USE_IDS = np.hstack([FIRST_USE + slot * UNITS + UNIT_AT.argsort() for slot in range(SLOTS)]).astype(np.int8)
# By team: each direction of the board as the team sees it, and the other way round.
TURNED = np.array([[DIRECTIONS.index(step[::order]) for step in DIRECTIONS] for order in (1, -1)], np.int8)


def id_count(rules: Rules) -> int:
    return FIRST_JUMP + CELLS * max(1, min(SLOTS, rules.cell_ability_count))


@inlined
def fill_mask(battle: State, tables: Tables, work: Work, legal: Uses, mask: Array) -> None:
    """Whether each id is legal."""
    for number in range(ACTION_IDS):  # a fixed count needs no call to memset
        mask[number] = False
    for number in range(ACTION_IDS, len(mask)):
        mask[number] = False
    mask[0] = True
    unit = unit_to_act(battle)
    steps, turned = open_steps(battle, tables), TURNED[unsigned(unit.team)]
    for direction in range(FIRST_USE - FIRST_MOVE):
        mask[unsigned(FIRST_MOVE + turned[direction])] = steps >> direction & 1
    (uses, at_cells), use_ids = legal, _USE_IDS[unsigned(unit.index)]
    while uses:
        mask[unsigned(use_ids[unsigned(lowest_bit(uses))])] = True
        uses &= uses - 1
    first = FIRST_JUMP
    for slot in range(unit.slot_count if at_cells else 0):
        if at_cells >> slot & 1:
            for place in range(list_cells(battle, tables, unit, slot, work.legal, 0)):
                mask[unsigned(first + _as_seen(unit, work.legal[place] % AIMS))] = True
        first += CELLS * (ability_in(tables, unit, slot).target == CELL)


@kernel
def _as_seen(unit: Unit, cell: int) -> int:
    return mirrored(cell) if unit.team else cell


@inlined
def code_of(battle: State, tables: Tables, number: int) -> int:
    """Of a legal id."""
    unit = unit_to_act(battle)
    if number < FIRST_MOVE:
        return END_TURN
    if number < FIRST_USE:
        return step_code(tables, unit, TURNED[unit.team, number - FIRST_MOVE])
    if number < FIRST_JUMP:
        slot, place = divmod(number - FIRST_USE, UNITS)
        return use_code(unit, slot * UNITS + UNIT_AT[unit.index, place])
    slot, skipped = NONE, (number - FIRST_JUMP) // CELLS
    while skipped >= 0:
        slot += 1
        skipped -= ability_in(tables, unit, slot).target == CELL
    return first_code(unit, slot) + _as_seen(unit, (number - FIRST_JUMP) % CELLS)


@entry
def _fill(state: Array, tables: Array, work: Array, codes: Array, mask: Array) -> None:
    fill_mask(state[0], tables[0], work[0], legal_uses(state[0], tables[0]), mask)
    for number in range(len(mask)):
        if mask[number]:
            codes[number] = code_of(state[0], tables[0], number)


def legal_by_id(source: Battle | View) -> dict[int, Action]:
    """The legal actions under their ids."""
    if source.result or getattr(source, "team", source.team_to_act) != source.team_to_act:
        return {}
    count = id_count(source.rules)
    codes, mask = np.empty(count, np.int16), np.empty(count, np.bool_)
    _fill(source.state, source.rules.tables, this_thread.scratch.work, codes, mask)
    ids = mask.nonzero()[0]
    return dict(zip(ids.tolist(), map(source.rules.action_at, codes[ids].tolist()), strict=True))
