"""The arithmetic of building a unit, and random legal builds."""

import math

from arena.engine.rules.dice import draw, draw_below
from arena.engine.state.records import Array, State, Unit
from arena.engine.state.tables import Tables
from arena.engine.state.vocabulary import RANKS, SLOTS
from arena.jit.kernel import kernel

MAX_BORROWED = 4


def attribute(ceiling: int, other_weight: float, third_weight: float) -> int:
    """An attribute at a point of the triangle, given the weights of the two other attributes."""
    # No `**`, which a GPU works out less exactly.
    squared = other_weight * other_weight + other_weight * third_weight + third_weight * third_weight
    distance = 150 * math.sqrt(squared)
    share = 1.0 if distance <= 8 + 1e-9 else 0.0 if distance >= 143 - 1e-9 else (145 - distance) / 140
    return math.floor(ceiling * share + 1e-9)


_attribute = kernel(attribute)


@kernel
def learn_one_of(battle: State, unit: Unit, choices: Array, count: int, rank: int) -> None:
    """Give the unit a random ability that it lacks from the first `count` choices, if there is one."""
    lacking = 0
    for choice in range(count):
        lacking += not is_among(choices[choice], unit.abilities, unit.slot_count)
    skipped = draw_below(battle, lacking)
    for choice in range(count):
        if not is_among(choices[choice], unit.abilities, unit.slot_count):
            if skipped == 0:
                unit.abilities[unit.slot_count] = choices[choice] * RANKS + rank - 1
                unit.cooldowns[unit.slot_count] = 0
                unit.slot_count += 1
                return
            skipped -= 1


@kernel
def is_among(ability: int, rows: Array, count: int) -> bool:
    """Whether one of the first `count` rows is this ability, at any rank."""
    found = False
    for place in range(count):
        found |= rows[place] // RANKS == ability
    return found


@kernel
def build_at_random(battle: State, tables: Tables, unit: Unit) -> None:
    """As in FOTM, the unit picks among its role's abilities and four borrowed ones drawn for it."""
    unit.role = draw_below(battle, tables.role_count)
    role = tables.roles[unit.role]
    race = role.races[draw_below(battle, role.race_count)]
    gender = draw_below(battle, tables.gender_count)
    first, second = draw(battle), draw(battle)
    weights = (min(first, second), abs(first - second), 1 - max(first, second))
    for which in range(3):
        ceiling = (
            role.ceiling[which] + tables.race_ceilings[race, which] + tables.gender_ceilings[gender, which]
        )
        unit.attributes[which] = _attribute(ceiling, weights[(which + 1) % 3], weights[(which + 2) % 3])

    own, borrowed = int(role.own_count), min(MAX_BORROWED, int(role.borrowable_count[race]))
    while unit.slot_count < SLOTS and own + borrowed:
        rank = 1 + draw_below(battle, RANKS)
        if draw_below(battle, own + borrowed) < own:
            learn_one_of(battle, unit, role.own, role.own_count, rank)
            own -= 1
        else:
            learn_one_of(battle, unit, role.borrowable[race], role.borrowable_count[race], rank)
            borrowed -= 1
