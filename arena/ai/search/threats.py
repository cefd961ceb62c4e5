"""Influence: the damage that a unit could bring to a cell on its next turn.

It spreads from the unit along the routes round the walls, and fades as walking uses up the energy that
attacks would need.
"""

from typing import Any

from arena.ai.search.appraisal import Appraisal
from arena.engine.rules.board import FAR
from arena.engine.state.lookups import ability_in
from arena.engine.state.records import State, Unit, record
from arena.engine.state.tables import Tables
from arena.engine.state.vocabulary import CONTROL, SLOTS, UNITS
from arena.engine.terrain.ground import Ground
from arena.jit.kernel import kernel

type Arsenal = Any

_MAX_WALK = 12

# A unit's attacks fall into bands by their range. A band holds those of its range and longer.
ARSENAL = record(
    bands="i8",
    ranges=("i8", SLOTS),
    damage=("f8", (SLOTS, _MAX_WALK + 1)),  # by band, and by steps walked first; the last is always 0
    blows=("f8", SLOTS),
    order=("i8", SLOTS),
)


@kernel
def stock_arsenals(
    arsenals: Any, battle: State, tables: Tables, appraisal: Appraisal, hindrance: float
) -> None:
    """`hindrance` is the damage that an attack's stun or silence is counted as."""
    for index in range(UNITS):
        arsenal, unit = arsenals[index], battle.units[index]
        arsenal.bands = 0
        count = _rank_attacks(arsenal, unit, tables, appraisal, hindrance) if unit.health else 0
        ranges = 0
        for place in range(count):
            ranges |= 1 << _range_of(tables, unit, arsenal.order[place])
        for reach in range(FAR):
            if ranges >> reach & 1:
                _fill_band(arsenal, unit, tables, count, reach)


@kernel
def _range_of(tables: Tables, unit: Unit, slot: int) -> int:
    return max(1, min(FAR - 1, ability_in(tables, unit, slot).gist.reach))


@kernel
def _rank_attacks(
    arsenal: Arsenal, unit: Unit, tables: Tables, appraisal: Appraisal, hindrance: float
) -> int:
    """Order the attacks that will be ready by damage for energy, and return how many there are."""
    count, wait = 0, appraisal.wait[unit.index]
    for slot in range(unit.slot_count):
        ability = ability_in(tables, unit, slot)
        arsenal.blows[slot] = appraisal.blows[unit.index, slot] + hindrance * ability.use_class[CONTROL]
        if (
            arsenal.blows[slot]
            and unit.cooldowns[slot] <= wait
            and unit.mana + wait * unit.mana_gain > ability.mana
        ):
            place = count
            while place and _yield(arsenal, unit, tables, arsenal.order[place - 1]) < _yield(
                arsenal, unit, tables, slot
            ):
                arsenal.order[place] = arsenal.order[place - 1]
                place -= 1
            arsenal.order[place] = slot
            count += 1
    return count


@kernel
def _yield(arsenal: Arsenal, unit: Unit, tables: Tables, slot: int) -> float:
    return arsenal.blows[slot] / max(1, ability_in(tables, unit, slot).energy)


@kernel
def _fill_band(arsenal: Arsenal, unit: Unit, tables: Tables, count: int, reach: int) -> None:
    arsenal.ranges[arsenal.bands] = reach
    for steps in range(_MAX_WALK):
        energy, damage = unit.max_energy - steps * unit.move_cost, 0.0
        for place in range(count if energy > 0 else 0):
            slot = arsenal.order[place]
            cost = ability_in(tables, unit, slot).energy
            if cost < energy and _range_of(tables, unit, slot) >= reach:
                energy -= cost
                damage += arsenal.blows[slot]
        arsenal.damage[arsenal.bands, steps] = damage
    arsenal.bands += 1


@kernel
def influence(arsenal: Arsenal, ground: Ground, start: int, cell: int, is_rooted: bool) -> float:
    """The influence on `cell` of a unit that stands on `start`."""
    most = 0.0
    for band in range(arsenal.bands):
        steps = int(ground.steps[arsenal.ranges[band], cell, start])
        most = max(most, arsenal.damage[band, min(_MAX_WALK, steps * _MAX_WALK if is_rooted else steps)])
    return most
