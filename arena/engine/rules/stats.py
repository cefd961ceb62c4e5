"""A unit's stats and statuses, which follow from its role, attributes and effects."""

import math

from arena.engine.state.lookups import effect_of
from arena.engine.state.records import State, Unit
from arena.engine.state.tables import Tables
from arena.engine.state.vocabulary import (
    ATTACK_POWER,
    BLOCK,
    CRIT,
    DEXTERITY,
    DODGE,
    HEALTH_REGEN,
    HIT,
    INITIATIVE,
    INTELLECT,
    INVISIBLE,
    LUCK,
    MAGIC_RESIST,
    MANA_REGEN,
    NONE,
    PHYSICAL_RESIST,
    REVEALED,
    SLOTS,
    SPELL_POWER,
    STATS,
    STRENGTH,
)
from arena.jit.kernel import kernel

MOVE_COST = 300
_CEILING = 1e9  # keeps a runaway mod inside the 32-bit fields


@kernel
def floor(amount: float) -> int:
    """Round down as real arithmetic would: 0.29 × 100 is 29, not 28."""
    return int(math.floor(min(amount, _CEILING) + 1e-9))  # noqa: RUF046 (on a GPU, floor gives a float)


@kernel
def rounded(amount: float) -> int:
    """Halves go up, unlike in Python."""
    return floor(amount + 0.5)


@kernel
def refresh(battle: State, tables: Tables, unit: Unit) -> None:
    """Bring all that is derived up to date. Call it whenever the unit's effects change."""
    before = unit.traits
    unit.traits = 0
    unit.move_cost = MOVE_COST
    for stat in range(STATS):
        unit.stats[stat] = 1.0
    for place in range(unit.effect_count):
        held = unit.effects[place]
        effect = effect_of(tables, held)
        unit.traits |= effect.traits
        if effect.move_cost != NONE:
            unit.move_cost = effect.move_cost
        for stat in range(STATS):
            unit.stats[stat] += effect.mods[stat] + effect.mods_per_stack[stat] * held.stacks
    _multiply_stats(tables, unit)

    battle.invisible &= ~(1 << unit.index)
    if unit.traits & INVISIBLE:
        battle.invisible |= 1 << unit.index
        if not before & INVISIBLE:
            unit.last_seen = unit.cell
    if before & ~unit.traits & REVEALED:
        unit.seen_all = True
        for slot in range(unit.slot_count):
            remember(battle, unit, slot)


@kernel
def _multiply_stats(tables: Tables, unit: Unit) -> None:
    """Turn the multipliers in `unit.stats` into the stats themselves."""
    role = tables.roles[unit.role]
    stats, base = unit.stats, role.stats
    strength = int(unit.attributes[STRENGTH])
    dexterity = int(unit.attributes[DEXTERITY])
    intellect = int(unit.attributes[INTELLECT])
    for stat in range(STATS):
        stats[stat] = max(0.0, stats[stat])

    stats[ATTACK_POWER] *= 0.002 * strength + base[ATTACK_POWER]
    stats[HEALTH_REGEN] = min(0.03, (0.00012 * strength + base[HEALTH_REGEN]) * stats[HEALTH_REGEN])
    stats[PHYSICAL_RESIST] = min(0.6, (0.0009 * strength + base[PHYSICAL_RESIST]) * stats[PHYSICAL_RESIST])
    stats[BLOCK] = min(0.5, (0.00075 * strength + base[BLOCK]) * stats[BLOCK])
    stats[CRIT] = min(0.5, (0.0005 * dexterity + base[CRIT]) * stats[CRIT])
    stats[HIT] = min(1.0, (0.8 + 0.00045 * dexterity + base[HIT]) * stats[HIT])
    stats[DODGE] = min(0.6, (0.0009 * dexterity + base[DODGE]) * stats[DODGE])
    stats[LUCK] = min(0.5, (0.00075 * dexterity + base[LUCK]) * stats[LUCK])
    stats[SPELL_POWER] *= 0.003 * intellect + base[SPELL_POWER]
    stats[MANA_REGEN] = min(0.04, (0.00015 * intellect + base[MANA_REGEN]) * stats[MANA_REGEN])
    stats[MAGIC_RESIST] = min(0.6, (0.0009 * intellect + base[MAGIC_RESIST]) * stats[MAGIC_RESIST])
    stats[INITIATIVE] = floor((intellect + base[INITIATIVE]) * stats[INITIATIVE])

    unit.max_health = 5000 + 20 * strength + role.max_health
    unit.max_energy = 1000 + 3 * dexterity + role.max_energy
    unit.max_mana = 4000 + 16 * intellect + role.max_mana
    unit.min_damage = floor(role.weapon_min * (1 + stats[ATTACK_POWER]))
    unit.max_damage = floor(role.weapon_max * (1 + stats[ATTACK_POWER]))
    unit.health_gain = floor(unit.max_health * stats[HEALTH_REGEN])
    unit.mana_gain = floor(unit.max_mana * stats[MANA_REGEN])


@kernel
def initiative_gain(unit: Unit) -> float:
    return 10 + unit.stats[INITIATIVE] / 400


@kernel
def remember(battle: State, unit: Unit, slot: int) -> None:
    """The other team has seen this ability, and can count its cooldown down from here."""
    place = 0
    while place < unit.seen_count and unit.seen[place] != unit.abilities[slot]:
        place += 1
    if place < SLOTS:
        unit.seen[place] = unit.abilities[slot]
        unit.seen_ready[place] = battle.turn + unit.cooldowns[slot]
        unit.seen_count = max(unit.seen_count, place + 1)
