"""The hand-written evaluation that `greedy` and `tree` play by: one team's worth minus the other's, in health."""

import math
from typing import Any, NamedTuple

from arena.ai.appraisal import INCOMING, Appraisal
from arena.engine.board import in_sight
from arena.engine.kernel import kernel
from arena.engine.state import Entry, State, Unit
from arena.engine.tables import Effect, Tables
from arena.engine.vocabulary import (
    ATTACK_POWER,
    CONTROL_IMMUNE,
    DISARMED,
    IMMOBILIZED,
    INVISIBLE,
    MAGIC_IMMUNE,
    MAGIC_RESIST,
    NONE,
    ONGOING,
    PHYSICAL_IMMUNE,
    PHYSICAL_RESIST,
    REDIRECTS,
    REFLECTS,
    SILENCED,
    SPELL_POWER,
    STATS,
    STUNNED,
    TEAM_SIZE,
    UNITS,
)

WIN = 100_000.0
_FULL_HEALTH = 7000.0
_PERMANENT = 9  # turns that a permanent effect is reckoned to last


class Weights(NamedTuple):
    alive: float = 2000.0
    alive_punch: float = 0.5
    focus: float = 0.5
    aggression: float = 1.15
    pulses: float = 0.8
    mending: float = 0.6
    control: float = 0.7
    mods: float = 0.6
    shelter: float = 0.3
    mana: float = 0.12
    readiness: float = 0.15
    gap: float = 150.0
    prey: float = 1.0
    exposure: float = 0.1
    crowding: float = 100.0
    urgency: float = 2.0


@kernel
def evaluate(battle: State, tables: Tables, appraisal: Appraisal, team: int, weights: Any) -> float:
    """How good the position is for the team, as if the unit to act ended its turn here."""
    if battle.reason != ONGOING:
        return 0.0 if battle.winner == NONE else WIN if battle.winner == team else -WIN
    score = 0.0
    for index in range(UNITS):
        unit = battle.units[index]
        if unit.health and unit.team == team:
            score += unit_worth(battle, tables, appraisal, unit, weights) + _footing(
                battle, tables, appraisal, unit, weights
            )
        elif unit.health:
            score -= weights.aggression * unit_worth(battle, tables, appraisal, unit, weights)
    return score


@kernel
def unit_worth(battle: State, tables: Tables, appraisal: Appraisal, unit: Unit, weights: Any) -> float:
    """A living unit's health to come, what its effects do for it, and what it has left to spend."""
    harm = mending = worth = 0.0
    idle = 0.0
    for place in range(unit.effect_count):
        entry = unit.effects[place]
        effect = tables.effects[entry.row]
        turns = min(entry.left - 1 if entry.left else _PERMANENT, appraisal.turns_left)
        if effect.pulse != NONE:
            pulses = turns * (entry.stacks if effect.gist.stacking else 1)
            caster = battle.units[entry.caster]
            harm += pulses * _pulse_harm(effect, entry, caster, unit)
            mending += pulses * effect.gist.healing * (1 + caster.stats[SPELL_POWER])
        worth += turns / appraisal.round * _round_worth(appraisal, effect, entry, unit, weights)
        idle = max(idle, _goes_lost(appraisal, effect, unit, turns))
    health = unit.health - weights.pulses * harm
    health += weights.mending * min(mending, unit.max_health - health + 0.2 * INCOMING)
    punch = appraisal.punch[unit.index]
    worth += weights.mana * unit.mana - weights.control * punch * idle
    if unit.index == battle.active:  # nobody else's cooldowns change within a turn
        for slot in range(unit.slot_count):
            worth -= (
                weights.readiness
                * appraisal.blows[unit.index, slot]
                * min(1.0, unit.cooldowns[slot] // UNITS / 2)
            )
    life = weights.alive + weights.alive_punch * punch
    if health <= 0:  # its wounds will probably finish it
        return max(0.0, (life + worth) * 0.5 * (1 + health / 2000))
    # The last points of health count most, which makes a team gang up on the weakest enemy.
    return (
        max(0.0, life + worth)
        + (1 - weights.focus) * health
        + weights.focus * 1.5 * math.sqrt(health * _FULL_HEALTH)
    )


@kernel
def _pulse_harm(effect: Effect, entry: Entry, caster: Unit, holder: Unit) -> float:
    harm = 0.0
    if not holder.traits & PHYSICAL_IMMUNE:
        physical = effect.gist.physical + effect.gist.per_amount * entry.amount
        harm += physical * (1 + caster.stats[ATTACK_POWER]) * (1 - holder.stats[PHYSICAL_RESIST])
    if not holder.traits & MAGIC_IMMUNE:
        harm += effect.gist.magic * (1 + caster.stats[SPELL_POWER]) * (1 - holder.stats[MAGIC_RESIST])
    return harm


@kernel
def _round_worth(appraisal: Appraisal, effect: Effect, entry: Entry, unit: Unit, weights: Any) -> float:
    """What a round under this effect's mods and protections is worth to its holder."""
    mods = 0.0
    for stat in range(STATS):
        mods += (effect.mods[stat] + effect.mods_per_stack[stat] * entry.stacks) * appraisal.stat_worth[
            unit.index, stat
        ]
    traits = effect.traits
    shelter = 0.4 * (traits & PHYSICAL_IMMUNE != 0) + 0.6 * (traits & MAGIC_IMMUNE != 0)
    shelter += 0.15 * (traits & CONTROL_IMMUNE != 0) + 0.4 * (traits & INVISIBLE != 0)
    shelter += effect.share * ((traits & REFLECTS != 0) + 0.2 * (traits & REDIRECTS != 0))
    return weights.mods * mods + weights.shelter * INCOMING * shelter


@kernel
def _goes_lost(appraisal: Appraisal, effect: Effect, unit: Unit, turns: int) -> float:
    """How many turns' worth of attacks this effect takes from its holder."""
    if (
        not effect.traits & (STUNNED | DISARMED | SILENCED | IMMOBILIZED)
        or turns < appraisal.wait[unit.index]
    ):
        return 0.0
    goes = 1 + (turns - appraisal.wait[unit.index]) // appraisal.round
    if effect.traits & STUNNED:
        return goes
    if effect.traits & IMMOBILIZED:
        return goes * 0.5 / max(1.0, appraisal.reach[unit.index])
    weapon_share = appraisal.weapon_share[unit.index]
    return goes * 0.8 * (weapon_share if effect.traits & DISARMED else 1 - weapon_share)


@kernel
def _footing(battle: State, tables: Tables, appraisal: Appraisal, unit: Unit, weights: Any) -> float:
    """Close to a weak enemy, hard for the others to reach, and not bunched up for area attacks."""
    nearest = 99.0
    exposure = 0.0
    first_enemy = (1 - unit.team) * TEAM_SIZE
    for index in range(first_enemy, first_enemy + TEAM_SIZE):
        enemy = battle.units[index]
        if enemy.health == 0:
            continue
        distance = tables.distance[unit.cell, enemy.cell] + (
            0.0 if in_sight(battle, tables, unit.cell, enemy.cell) else 1.0
        )
        gap = max(0.0, distance - appraisal.reach[unit.index])
        nearest = min(nearest, gap + weights.prey * enemy.health / _FULL_HEALTH)
        walk = max(0.0, distance - appraisal.reach[index]) * enemy.move_cost
        if not enemy.traits & STUNNED and not (walk and enemy.traits & IMMOBILIZED):
            exposure += appraisal.punch[index] * max(0.0, 1 - walk / enemy.max_energy)
    crowd = 0
    for index in range(unit.team * TEAM_SIZE, unit.team * TEAM_SIZE + TEAM_SIZE):
        crowd += battle.units[index].health > 0 and tables.distance[unit.cell, battle.units[index].cell] == 1
    # A draw is worth no more for being comfortable, so caution fades as the turns run out.
    haste = 1 + weights.urgency * max(0.0, 1 - appraisal.turns_left / 50)
    danger = (
        0.0
        if unit.traits & INVISIBLE
        else weights.exposure * exposure * _FULL_HEALTH / (unit.health + 0.3 * _FULL_HEALTH)
    )
    return -weights.gap * haste * nearest - (danger + weights.crowding * crowd) / haste
