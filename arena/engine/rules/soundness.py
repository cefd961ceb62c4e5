"""Whether a position that came from outside is one that the rules can go on from."""

from arena.engine.rules.dice import seed_dice
from arena.engine.rules.setup import settle
from arena.engine.state.lookups import effect_of
from arena.engine.state.records import CELLS, EMPTY, NOWHERE, Array, State, Unit
from arena.engine.state.tables import Tables
from arena.engine.state.vocabulary import ENERGY, HEALTH, INVISIBLE, MANA, RANKS, TEAM_SIZE, UNITS
from arena.jit.kernel import entry, kernel

SOUND, CARRIED_TWICE, DEAD_HOLDS, OVERSTACKED, MISTIMED, NO_CELL, CELL_TAKEN, NO_ROOM, ABOVE_MAXIMUM = range(
    9
)

type Fault = tuple[
    int, int, int
]  # what, in which unit, and the effect's place, the cell's occupant or the pool


@kernel
def settle_soundly(battle: State, tables: Tables, known_teams: int) -> Fault:
    """`settle`, unless there is a fault. `known_teams` has a bit for each team whose cells cannot be hidden."""
    hidden = 0
    for index in range(UNITS):
        unit = battle.units[index]
        fault, which = _fault_in(unit, tables, known_teams >> index // TEAM_SIZE & 1)
        if fault != SOUND:
            return fault, index, which
        if unit.cell == NOWHERE:
            hidden += 1
        elif unit.health and battle.board[unit.cell] != EMPTY:
            return CELL_TAKEN, index, int(battle.board[unit.cell])
        elif unit.health:
            battle.board[unit.cell] = index
    for cell in range(CELLS):
        hidden -= battle.board[cell] == EMPTY
    if hidden > 0:
        return NO_ROOM, 0, 0
    settle(battle, tables)
    for index in range(UNITS):
        unit = battle.units[index]
        if unit.health > unit.max_health or unit.mana > unit.max_mana or unit.energy > unit.max_energy:
            pool = HEALTH if unit.health > unit.max_health else MANA if unit.mana > unit.max_mana else ENERGY
            return ABOVE_MAXIMUM, index, pool
    return SOUND, 0, 0


@kernel
def _fault_in(unit: Unit, tables: Tables, is_known: int) -> tuple[int, int]:
    for slot in range(unit.slot_count):
        for earlier in range(slot):
            if unit.abilities[slot] // RANKS == unit.abilities[earlier] // RANKS:
                return CARRIED_TWICE, 0
    if unit.effect_count and not unit.health:
        return DEAD_HOLDS, 0
    traits = 0
    for place in range(unit.effect_count):
        held = unit.effects[place]
        effect = effect_of(tables, held)
        traits |= effect.traits
        if held.stacks > effect.max_stacks:
            return OVERSTACKED, place
        if (held.left == 0) != (effect.duration == 0):
            return MISTIMED, place
    if unit.cell == NOWHERE and (is_known or not traits & INVISIBLE):
        return NO_CELL, 0
    return SOUND, 0


@entry
def settle_checked(state: Array, tables: Array, known_teams: int, dice_seed: int) -> Fault:
    seed_dice(state[0], dice_seed, 0)
    return settle_soundly(state[0], tables[0], known_teams)
