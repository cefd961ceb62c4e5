"""Which actions are legal, and why the others are not. Nothing here depends on what a view hides."""

import numpy as np

from arena.engine.rules.bits import count_bits, lowest_bit, nth_bit
from arena.engine.rules.board import FAR, in_sight, neighbour, sight_distance
from arena.engine.rules.subjects import holds, team_mask
from arena.engine.state.lookups import ability_in, unit_to_act
from arena.engine.state.records import EMPTY, SIDE, WALL, Array, State, Unit
from arena.engine.state.tables import Ability, Tables
from arena.engine.state.vocabulary import (
    AIMS,
    ALWAYS,
    AT_UNIT,
    CELL,
    DISARMED,
    END_TURN,
    FIRST_ABILITY_VERB,
    IMMOBILIZED,
    MOVE_VERB,
    NONE,
    ONGOING,
    RANKS,
    SILENCED,
    SLOTS,
    STUNNED,
    UNITS,
)
from arena.jit.kernel import inlined, kernel, unsigned

ALLOWED, BATTLE_OVER, IS_DEAD, IS_STUNNED, IS_IMMOBILIZED, IS_DISARMED, IS_SILENCED, NOT_CARRIED = range(8)
COOLING_DOWN, NO_ENERGY, NO_MANA, WRONG_TARGET, OUT_OF_RANGE, OUT_OF_SIGHT, NOT_OPEN, UNMET = range(8, 16)

type Uses = tuple[
    int, int
]  # the legal targets of each slot in turn, and the slots that are ready and aimed at a cell

# A set of units is six bits, and several sets pack into one integer: one for each range, or each slot.
_EVERY_RANGE = sum(1 << UNITS * reach for reach in range(FAR))


@inlined
def _within(battle: State, tables: Tables, unit: Unit) -> int:
    """For each range in turn, the units within it and in sight.

    With ranges 3, 2, 1 and 0 from the left, and unit 4 at distance 2:

        _EVERY_RANGE                 000001 000001 000001 000001
        less the shorter ranges      000001 000001 000000 000000
        moved up to the unit's bit   010000 010000 000000 000000
    """
    packed = 0
    for index in range(UNITS):
        shorter = UNITS * sight_distance(battle, tables, unit.cell, battle.units[index].cell)
        packed |= (_EVERY_RANGE >> shorter << shorter) << index
    return packed


@kernel
def fitting(battle: State, unit: Unit, target_kind: int) -> int:
    """The units that this kind of target admits, wherever they stand."""
    itself = 1 << int(unit.index)
    allies = int(battle.alive & team_mask(unit.team))
    enemies = int(battle.alive & ~battle.invisible) & ~allies
    by_kind = itself | enemies << 6 | allies << 12 | (allies & ~itself) << 18 | (allies | enemies) << 24
    return by_kind >> UNITS * int(target_kind) & 0b111111


@kernel
def is_open(battle: State, unit: Unit, cell: int) -> int:
    """1 if the cell looks empty to the unit's team."""
    return (1 << EMPTY | battle.invisible & ~team_mask(unit.team)) >> int(battle.board[unsigned(cell)]) & 1


@kernel
def can_act(unit: Unit) -> bool:
    return unit.health > 0 and not unit.traits & STUNNED


@kernel
def can_move(unit: Unit) -> bool:
    return (unit.energy >= unit.move_cost) & (unit.traits & IMMOBILIZED == 0)


@kernel
def can_use(unit: Unit, ability: Ability, slot: int) -> bool:
    # Strictly more than the cost, as in FOTM. `&` keeps this free of branches.
    affordable = (unit.energy > ability.energy) & (unit.mana > ability.mana)
    return affordable & (unit.cooldowns[slot] == 0) & (unit.traits & ability.forbidden_by == 0)


@kernel
def _verb(unit: Unit, slot: int) -> int:
    return FIRST_ABILITY_VERB + int(np.uint16(unit.abilities[unsigned(slot)])) // RANKS


@kernel
def find_slot(unit: Unit, verb: int) -> int:
    """The slot of the ability that an action's verb names, or NONE."""
    found = NONE
    for slot in range(unit.slot_count):
        found = slot if _verb(unit, slot) == verb else found
    return found


@inlined
def ready_slots(tables: Tables, unit: Unit) -> int:
    """A bit for each ability that the unit could use on something."""
    ready = 0
    for slot in range(SLOTS):  # all of them, since a loop of varying length is mispredicted
        ready |= int(can_use(unit, ability_in(tables, unit, slot), slot)) << slot
    return ready & (1 << int(unit.slot_count)) - 1


@inlined
def open_steps(battle: State, tables: Tables) -> int:
    """A bit for each direction in which the unit to act may move."""
    unit, steps = unit_to_act(battle), 0
    for direction in range(8):
        steps |= int(is_open(battle, unit, neighbour(tables, unit.cell, direction))) << direction
    return steps & -int(can_act(unit) & can_move(unit) & (battle.reason == ONGOING))


@inlined
def legal_uses(battle: State, tables: Tables) -> Uses:
    unit = unit_to_act(battle)
    ready = ready_slots(tables, unit) if battle.reason == ONGOING and can_act(unit) else 0
    if not ready:
        return 0, 0
    within, uses, at_cells, conditional = _within(battle, tables, unit), 0, 0, 0
    for slot in range(SLOTS):
        ability = ability_in(tables, unit, slot)
        in_range = within >> UNITS * int(ability.range)
        targets = fitting(battle, unit, ability.target) & in_range & -(ready >> slot & 1)
        uses |= targets << UNITS * slot
        conditional |= targets * (ability.requires.kind != ALWAYS) << UNITS * slot
        at_cells |= int(ability.target == CELL) << slot
    while conditional:  # few abilities require anything of their target
        place, conditional = lowest_bit(conditional), conditional & conditional - 1
        requires, target = ability_in(tables, unit, place // UNITS).requires, battle.units[place % UNITS]
        uses ^= int(not holds(requires, unit, target)) << place
    return uses, at_cells & ready


@kernel
def first_code(unit: Unit, slot: int) -> int:
    return _verb(unit, slot) * AIMS


@kernel
def step_code(tables: Tables, unit: Unit, direction: int) -> int:
    return MOVE_VERB * AIMS + neighbour(tables, unit.cell, direction)


@kernel
def use_code(unit: Unit, place: int) -> int:
    """Of a bit of `legal_uses`."""
    return first_code(unit, place // UNITS) + AT_UNIT + place % UNITS


@kernel
def _list_areas(battle: State, tables: Tables, at_cells: int, codes: Array, count: int) -> int:
    while at_cells:
        count = list_cells(battle, tables, unit_to_act(battle), lowest_bit(at_cells), codes, count)
        at_cells &= at_cells - 1
    return count


@kernel
def list_legal(battle: State, tables: Tables, codes: Array) -> int:
    """Write the legal actions' codes, and return how many there are: moves, uses at cells, the others, and end turn."""
    if battle.reason != ONGOING:
        return 0
    unit, steps, count = unit_to_act(battle), open_steps(battle, tables), 0
    # Each is written, and kept by counting it, since random play defeats branch prediction.
    for direction in range(8):
        codes[count] = step_code(tables, unit, direction)
        count += steps >> direction & 1
    uses, at_cells = legal_uses(battle, tables)
    count = _list_areas(battle, tables, at_cells, codes, count)
    while uses:
        codes[count] = use_code(unit, lowest_bit(uses))
        count, uses = count + 1, uses & uses - 1
    codes[count] = END_TURN
    return count + 1


@inlined
def pick_legal(battle: State, tables: Tables, spare: Array, share: float) -> int:
    """The code that lies this share of the way through `list_legal`, without making the list."""
    unit, steps = unit_to_act(battle), open_steps(battle, tables)
    uses, at_cells = legal_uses(battle, tables)
    moves, areas = count_bits(steps), _list_areas(battle, tables, at_cells, spare, 0)
    place = int(share * (moves + areas + count_bits(uses) + 1))
    if place < moves:
        return step_code(tables, unit, nth_bit(steps, place))
    if place < moves + areas:
        return spare[place - moves]
    place -= moves + areas
    return use_code(unit, nth_bit(uses, place)) if place < count_bits(uses) else END_TURN


@kernel
def list_cells(battle: State, tables: Tables, unit: Unit, slot: int, codes: Array, count: int) -> int:
    """Add the cells that a ready slot can be aimed at to the `count` codes so far, and return the new count."""
    ability, first = ability_in(tables, unit, slot), first_code(unit, slot)
    x, y, reach = unit.cell // SIDE, unit.cell % SIDE, ability.range
    for to_x in range(max(0, x - reach), min(SIDE, x + reach + 1)):
        for to_y in range(max(0, y - reach), min(SIDE, y + reach + 1)):
            codes[count] = first + to_x * SIDE + to_y
            count += _may_aim_at(battle, tables, unit, ability.jumps, to_x * SIDE + to_y)
    return count


@kernel
def _may_aim_at(battle: State, tables: Tables, unit: Unit, to_land: bool, cell: int) -> int:
    """1 if the cell is open to land on, or for an area, if it is in sight and no wall."""
    if to_land:
        return is_open(battle, unit, cell)
    return int(battle.board[cell] != WALL and in_sight(battle, tables, unit.cell, cell))


@kernel
def refusal(battle: State, tables: Tables, code: int) -> int:
    """The first thing that stands in an action's way, or ALLOWED."""
    if battle.reason != ONGOING:
        return BATTLE_OVER
    if code == END_TURN:
        return ALLOWED
    unit = unit_to_act(battle)
    if not can_act(unit):
        return IS_STUNNED if unit.health else IS_DEAD
    verb, aim = code // AIMS, code % AIMS
    if verb == MOVE_VERB:
        if not can_move(unit):
            return IS_IMMOBILIZED if unit.traits & IMMOBILIZED else NO_ENERGY
        return _cell_refusal(battle, tables, unit, aim, 1, True)
    slot = find_slot(unit, verb)
    if slot == NONE:
        return NOT_CARRIED
    ability = ability_in(tables, unit, slot)
    if not can_use(unit, ability, slot):
        return _use_refusal(unit, ability, slot)
    if ability.target == CELL:
        return (
            _cell_refusal(battle, tables, unit, aim, ability.range, ability.jumps)
            if aim < AT_UNIT
            else WRONG_TARGET
        )
    # An invisible enemy is refused here, before its distance can show.
    if aim < AT_UNIT or not fitting(battle, unit, ability.target) >> aim - AT_UNIT & 1:
        return WRONG_TARGET
    target = battle.units[aim - AT_UNIT]
    if sight_distance(battle, tables, unit.cell, target.cell) > ability.range:
        return OUT_OF_RANGE if tables.distance[unit.cell, target.cell] > ability.range else OUT_OF_SIGHT
    return ALLOWED if holds(ability.requires, unit, target) else UNMET


@kernel
def _cell_refusal(battle: State, tables: Tables, unit: Unit, cell: int, reach: int, to_land: bool) -> int:
    if tables.distance[unit.cell, cell] > reach:
        return OUT_OF_RANGE
    if _may_aim_at(battle, tables, unit, to_land, cell):
        return ALLOWED
    return NOT_OPEN if to_land or battle.board[cell] == WALL else OUT_OF_SIGHT


@kernel
def _use_refusal(unit: Unit, ability: Ability, slot: int) -> int:
    forbidden = unit.traits & ability.forbidden_by
    if unit.cooldowns[slot]:
        return COOLING_DOWN
    if forbidden:
        return (
            IS_DISARMED if forbidden & DISARMED else IS_SILENCED if forbidden & SILENCED else IS_IMMOBILIZED
        )
    return NO_ENERGY if unit.energy <= ability.energy else NO_MANA
