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
    legal_uses,
    list_cells,
    open_steps,
    step_code,
    use_code,
)
from arena.engine.scratch import this_thread
from arena.engine.state.records import CELLS, Array, State
from arena.engine.state.rule_set import Rules
from arena.engine.state.tables import Tables
from arena.engine.state.vocabulary import AIMS, CELL, END_TURN, SLOTS, TEAM_SIZE, UNITS
from arena.engine.state.work import Work
from arena.jit.kernel import entry, kernel

FIRST_MOVE = 1
FIRST_USE = FIRST_MOVE + len(DIRECTIONS)
FIRST_JUMP = FIRST_USE + SLOTS * UNITS
ACTION_IDS = FIRST_JUMP + CELLS  # of the shipped data

# By the unit to act: the unit at each place in the order of targets, and each unit's place.
UNIT_AT = np.array(
    [
        [*np.roll(own, -member), *others]
        for own, others in itertools.permutations(np.arange(UNITS).reshape(2, TEAM_SIZE))
        for member in range(TEAM_SIZE)
    ],
    np.int8,
)
_PLACE_OF = UNIT_AT.argsort().astype(np.int8)
# By team: the board's direction for each one that the team sees.
TURNED = np.array([[DIRECTIONS.index(step[::order]) for step in DIRECTIONS] for order in (1, -1)], np.int8)


def id_count(rules: Rules) -> int:
    return FIRST_JUMP + CELLS * max(1, min(SLOTS, rules.cell_ability_count))


@kernel
def fill_ids(battle: State, tables: Tables, work: Work, legal: Uses, codes: Array, mask: Array) -> None:
    """For each id: its code, and whether it is legal."""
    for number in range(len(mask)):
        mask[number] = False
    codes[0], mask[0] = END_TURN, True
    unit = battle.units[battle.active]
    steps = open_steps(battle, tables)
    for place in range(FIRST_USE - FIRST_MOVE):
        direction = int(TURNED[unit.team, place])
        codes[FIRST_MOVE + place], mask[FIRST_MOVE + place] = (
            step_code(tables, unit, direction),
            steps >> direction & 1,
        )
    uses, at_cells = legal
    while uses:
        place = lowest_bit(uses)
        number = FIRST_USE + place // UNITS * UNITS + _PLACE_OF[unit.index, place % UNITS]
        codes[number], mask[number] = use_code(unit, place), True
        uses &= uses - 1
    first = FIRST_JUMP
    for slot in range(unit.slot_count if at_cells else 0):
        if at_cells >> slot & 1:
            for place in range(list_cells(battle, tables, unit, slot, work.legal, 0)):
                cell = work.legal[place] % AIMS
                number = first + (mirrored(cell) if unit.team else cell)
                codes[number], mask[number] = work.legal[place], True
        first += CELLS * (tables.abilities[unit.abilities[slot]].target == CELL)


@entry
def _fill(state: Array, tables: Array, work: Array, codes: Array, mask: Array) -> None:
    fill_ids(state[0], tables[0], work[0], legal_uses(state[0], tables[0]), codes, mask)


def legal_by_id(source: Battle | View) -> dict[int, Action]:
    """The legal actions under their ids."""
    if source.result or getattr(source, "team", source.team_to_act) != source.team_to_act:
        return {}
    count = id_count(source.rules)
    codes, mask = np.empty(count, np.int16), np.empty(count, np.bool_)
    _fill(source.state, source.rules.tables, this_thread.scratch.work, codes, mask)
    ids = mask.nonzero()[0]
    return dict(zip(ids.tolist(), map(source.rules.action_at, codes[ids].tolist()), strict=True))
