"""The hand-written evaluation that `greedy` and `tree` play by: one team's worth minus the other's."""

import math
from typing import Any, NamedTuple

from arena.ai.search.appraisal import INCOMING, Appraisal, burn_to_come
from arena.engine.rules.board import in_sight
from arena.engine.state.lookups import effect_of
from arena.engine.state.records import Array, Held, State, Unit
from arena.engine.state.tables import Effect, Tables
from arena.engine.state.vocabulary import (
    ATTACK_POWER,
    BLOCK,
    CONTROL_IMMUNE,
    DISARMED,
    DODGE,
    HEALTH_REGEN,
    HORIZON,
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
from arena.jit.kernel import kernel

WIN = 100_000.0
_FULL_HEALTH = 7000.0
_DEFENSIVE_STATS = sum(1 << stat for stat in (HEALTH_REGEN, PHYSICAL_RESIST, MAGIC_RESIST, BLOCK, DODGE))
_LIFE, _STRENGTH, _GAP, _DANGER = range(4)
_FULL_MANA = 5000.0
_TUNED_PERMANENT = 9  # in place of PERMANENT: the weights were tuned with it, and are fixed


class Weights(NamedTuple):
    """Tuned by SPSA, in self-play and against `random`. They are fixed: other AIs are measured against them."""

    alive: float = 14000.0
    alive_punch: float = 4.5  # a life is worth more for the damage it deals
    focus: float = 1.2
    aggression: float = 0.32  # an enemy's life against an ally's
    fury: float = 0.3
    pulses: float = 1.05
    mending: float = 1.2
    control: float = 3.9
    mods: float = 0.45
    armour: float = 0.5
    shelter: float = 0.12
    mana: float = 0.6
    refill: float = 12.0  # turns of mana regeneration that count as mana
    thrift: float = 0.45  # the worth of mana that is going to run short
    readiness: float = 0.17
    gap: float = 110.0
    prey: float = 7.8  # cells worth walking for an enemy with no health rather than full health
    exposure: float = 2.6
    crowding: float = 200.0
    chase: float = 0.3
    regeneration: float = 9.0  # turns of it that count as health
    urgency: float = 20.0
    boldness: float = 30.0
    doom: float = 0.3  # what is left of a life that pulses are about to end
    burning: float = 1.5  # a point of health lost to the blaze


@kernel
def evaluate(
    battle: State, tables: Tables, appraisal: Appraisal, team: int, weights: Any, parts: Array, is_known: bool
) -> float:
    """How good the position is for the team, as if the unit to act ended its turn here.

    It keeps what it finds of each unit in `parts`. With `is_known` those are of this position already, but for where
    the unit to act stands, and most of a turn's positions differ in nothing else.
    """
    if battle.reason != ONGOING:
        return 0.0 if battle.winner == NONE else WIN if battle.winner == team else -WIN
    # A draw is no better for being comfortable, so a healthy team drops its guard as the turns run out.
    lateness = max(0.0, 1 - appraisal.turns_left / HORIZON)
    caution = 1 / (
        1 + appraisal.comfort**4 * (weights.boldness * appraisal.workload**2 + 4 * weights.urgency * lateness)
    )
    score = 0.0
    for index in range(UNITS):
        unit = battle.units[index]
        if unit.health == 0:
            continue
        if not is_known:
            parts[index, _LIFE], strength = unit_worth(battle, tables, appraisal, unit, weights)
            parts[index, _STRENGTH] = strength + weights.thrift * appraisal.mana_worth[index] * unit.mana
        life, strength = parts[index, _LIFE], parts[index, _STRENGTH]
        burning = weights.burning * burn_to_come(appraisal, tables, unit, unit.cell)
        if unit.team == team:
            if not is_known or index == battle.active:
                parts[index, _GAP], parts[index, _DANGER] = _footing(battle, tables, appraisal, unit, weights)
            danger = parts[index, _DANGER] + weights.crowding * _crowd(battle, tables, unit)
            footing = (
                -weights.gap * (1 + weights.chase * (1 - caution)) * parts[index, _GAP] - caution**2 * danger
            )
            score += caution * life + strength + footing
            score -= burning  # whatever the caution, since burning wins nothing
        else:
            life -= burning
            score -= (weights.aggression + weights.fury * (1 - caution)) * life + caution * strength
    return score


@kernel
def unit_worth(
    battle: State, tables: Tables, appraisal: Appraisal, unit: Unit, weights: Any
) -> tuple[float, float]:
    """A living unit's life (health to come, and protection) and strength (mods, freedom and mana)."""
    harm = mending = shelter = strength = idle = 0.0
    for place in range(unit.effect_count):
        held = unit.effects[place]
        effect = effect_of(tables, held)
        turns = min(held.left - 1 if held.left else _TUNED_PERMANENT, appraisal.turns_left)
        if effect.pulse != NONE:
            pulses = turns * (held.stacks if effect.gist.stacking else 1)
            caster = battle.units[held.caster]
            harm += pulses * pulse_harm(effect, held, caster, unit) * appraisal.frenzy
            mending += pulses * effect.gist.healing * (1 + caster.stats[SPELL_POWER])
        offence, defence = _mods_worth(appraisal, effect, held, unit)
        strength += turns / appraisal.cycle * weights.mods * offence
        shelter += turns / appraisal.cycle * weights.armour * defence
        shelter += turns / appraisal.cycle * weights.shelter * INCOMING * _shelter(effect)
        idle = max(idle, _goes_lost(appraisal, effect, unit, turns))
    health = unit.health - weights.pulses * harm
    health += weights.mending * min(mending, unit.max_health - health + 0.2 * INCOMING)
    health += min(weights.regeneration * unit.health_gain, max(0.0, unit.max_health - health)) * (health > 0)
    punch = appraisal.punch[unit.index]
    savings = weights.mana * math.sqrt((unit.mana + weights.refill * unit.mana_gain) * _FULL_MANA)
    if unit.index == battle.active:  # nobody else's cooldowns change within a turn
        for slot in range(unit.slot_count):
            goes_missed = min(2, unit.cooldowns[slot] // UNITS)
            savings -= weights.readiness * appraisal.blows[unit.index, slot] * goes_missed / 2
    strength += savings * min(1.0, appraisal.turns_left / (3 * UNITS)) - weights.control * punch * idle
    life = weights.alive + weights.alive_punch * punch + shelter
    if health <= 0:  # its wounds will probably finish it
        return life * weights.doom / (1 - health / 1000), strength
    # The last points of health count most, which makes a team gang up on the weakest enemy.
    return life + health + weights.focus * math.sqrt(health * _FULL_HEALTH), strength


@kernel
def pulse_harm(effect: Effect, held: Held, caster: Unit, holder: Unit) -> float:
    harm = 0.0
    if not holder.traits & PHYSICAL_IMMUNE:
        physical = effect.gist.physical + effect.gist.per_amount * held.amount
        harm += physical * (1 + caster.stats[ATTACK_POWER]) * (1 - holder.stats[PHYSICAL_RESIST])
    if not holder.traits & MAGIC_IMMUNE:
        harm += effect.gist.magic * (1 + caster.stats[SPELL_POWER]) * (1 - holder.stats[MAGIC_RESIST])
    return harm


@kernel
def _mods_worth(appraisal: Appraisal, effect: Effect, held: Held, unit: Unit) -> tuple[float, float]:
    """The damage that this effect's mods add to a round of its holder's, and the damage they spare it."""
    offence = defence = 0.0
    for stat in range(STATS):
        mod = effect.mods[stat] + effect.mods_per_stack[stat] * held.stacks
        worth = mod * appraisal.stat_worth[unit.index, stat]
        offence += 0.0 if _DEFENSIVE_STATS >> stat & 1 else worth
        defence += worth if _DEFENSIVE_STATS >> stat & 1 else 0.0
    return offence, defence


@kernel
def _shelter(effect: Effect) -> float:
    """The share of incoming damage that this effect is reckoned to stop."""
    traits = effect.traits
    share = 0.4 * (traits & PHYSICAL_IMMUNE != 0) + 0.6 * (traits & MAGIC_IMMUNE != 0)
    share += 0.15 * (traits & CONTROL_IMMUNE != 0) + 0.4 * (traits & INVISIBLE != 0)
    return share + effect.share * ((traits & REFLECTS != 0) + 0.2 * (traits & REDIRECTS != 0))


@kernel
def _goes_lost(appraisal: Appraisal, effect: Effect, unit: Unit, turns: int) -> float:
    """How many turns' worth of attacks this effect takes from its holder."""
    if (
        not effect.traits & (STUNNED | DISARMED | SILENCED | IMMOBILIZED)
        or turns < appraisal.wait[unit.index]
    ):
        return 0.0
    goes = 1 + (turns - appraisal.wait[unit.index]) // appraisal.cycle
    if effect.traits & STUNNED:
        return goes
    if effect.traits & IMMOBILIZED:
        return goes * 0.5 / max(1.0, appraisal.reach[unit.index])
    weapon_share = appraisal.weapon_share[unit.index]
    return goes * 0.8 * (weapon_share if effect.traits & DISARMED else 1 - weapon_share)


@kernel
def _footing(
    battle: State, tables: Tables, appraisal: Appraisal, unit: Unit, weights: Any
) -> tuple[float, float]:
    """How far the unit is from a weak enemy, and how easy it is for the others to reach."""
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
    frailty = 0.0 if unit.traits & INVISIBLE else _FULL_HEALTH / (unit.health + 0.3 * _FULL_HEALTH)
    return nearest, weights.exposure * exposure * frailty


@kernel
def _crowd(battle: State, tables: Tables, unit: Unit) -> int:
    """The allies next to the unit, with whom an area attack would catch it."""
    crowd = 0
    for member in range(TEAM_SIZE):
        ally = battle.units[unit.team * TEAM_SIZE + member]
        crowd += (ally.health > 0) & (tables.distance[unit.cell, ally.cell] == 1)
    return crowd
