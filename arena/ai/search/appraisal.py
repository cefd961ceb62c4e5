"""What is worked out once a decision, about each unit, so that evaluating a position is quick."""

from typing import Any

from arena.engine.forecast.order import place_in_line
from arena.engine.rules.board import RINGS
from arena.engine.rules.pressure import burn, frenzy, rings_ablaze
from arena.engine.rules.turns import survivors
from arena.engine.state.lookups import ability_in, unit_to_act
from arena.engine.state.records import State, Unit, record
from arena.engine.state.tables import Ability, Tables
from arena.engine.state.vocabulary import (
    ATTACK_POWER,
    BLOCK,
    CRIT,
    DISARMED,
    DODGE,
    HEALTH_REGEN,
    HIT,
    HORIZON,
    LUCK,
    MAGIC_RESIST,
    MANA_REGEN,
    PHYSICAL_RESIST,
    SLOTS,
    SPELL_POWER,
    STATS,
    TEAM_SIZE,
    UNITS,
)
from arena.jit.kernel import kernel

type Appraisal = Any

# Damage that a unit in the thick of a fight takes between two of its turns.
INCOMING = 2500.0
_LATER_BURNS = 0.15  # what the blaze counts for in the round after a unit's next turn, when it can have left

APPRAISAL = record(
    punch=("f8", UNITS),  # damage in a turn spent wholly on attacks
    weapon_share=("f8", UNITS),  # of that, the part that being disarmed stops
    reach=("f8", UNITS),  # the range of its attacks, averaged by their damage
    mana_worth=("f8", UNITS),  # the damage that a point of mana buys, as far as mana will run short
    wait=("i8", UNITS),  # turns until it acts
    blows=("f8", (UNITS, SLOTS)),
    stat_worth=("f8", (UNITS, STATS)),  # health per round that a mod of +1 is worth
    comfort="f8",  # from 0 to 1: how healthy the team to act is
    burns=("f8", (UNITS, RINGS)),  # the health that it is reckoned to lose by standing in each ring
    frenzy="f8",  # what damage will be multiplied by in the coming round
    workload="f8",  # the enemies' health over the damage that this team could deal in the turns left
    cycle="i8",  # turns in a round
    turns_left="i8",
)


@kernel
def blow(unit: Unit, ability: Ability) -> float:
    """Roughly the damage of one use, pulses included, before the victim's defences."""
    gist = ability.gist
    physical = gist.weapon * (unit.min_damage + unit.max_damage) / 2 + gist.physical * (
        1 + unit.stats[ATTACK_POWER]
    )
    damage = physical * (1 + gist.per_amount) + gist.magic * (1 + unit.stats[SPELL_POWER])
    return damage * unit.stats[HIT]


@kernel
def appraise(appraisal: Appraisal, battle: State, tables: Tables) -> None:
    appraisal.cycle = max(1, survivors(battle, 0) + survivors(battle, 1))
    appraisal.turns_left = tables.turn_limit - battle.turn
    appraisal.frenzy = frenzy(tables, battle.turn + appraisal.cycle // 2)
    appraisal.comfort = 0.0
    for index in range(UNITS):
        unit = battle.units[index]
        if unit.team == unit_to_act(battle).team:
            appraisal.comfort += unit.health / unit.max_health / TEAM_SIZE
        _appraise_attacks(appraisal, tables, unit)
        _appraise_stats(appraisal, unit)
        appraisal.wait[index] = 1 + place_in_line(battle, unit, True)
        _appraise_ground(appraisal, battle, tables, unit)
    health = punch = 0.0
    for index in range(UNITS):
        if battle.units[index].team != unit_to_act(battle).team:
            health += battle.units[index].health
        elif battle.units[index].health:
            punch += appraisal.punch[index]
    appraisal.workload = health / max(1.0, punch * appraisal.turns_left / appraisal.cycle)


@kernel
def burn_over(tables: Tables, unit: Unit, ring: int, turn: int, turns: int) -> int:
    """What the blaze would take from a unit that stayed in this ring for some turns from this one."""
    total = 0
    for later in range(turn, min(turn + turns, tables.turn_limit)):
        total += burn(tables, unit, ring, later)
    return total


@kernel
def _appraise_ground(appraisal: Appraisal, battle: State, tables: Tables, unit: Unit) -> None:
    wait = appraisal.wait[unit.index]
    rings = rings_ablaze(tables, battle.turn + wait + appraisal.cycle)
    for ring in range(RINGS):
        appraisal.burns[unit.index, ring] = 0.0
    for ring in range(rings):
        soon = burn_over(tables, unit, ring, battle.turn, wait)
        later = burn_over(tables, unit, ring, battle.turn + wait, appraisal.cycle)
        # Each ring deeper in the fire is a step more to get out, so there is always a way that looks better.
        appraisal.burns[unit.index, ring] = soon + _LATER_BURNS * later * (rings - ring)


@kernel
def burn_to_come(appraisal: Appraisal, tables: Tables, unit: Unit, cell: int) -> float:
    """The health that a unit is reckoned to lose to the blaze if it stays on this cell."""
    return appraisal.burns[unit.index, tables.ring[cell]]


@kernel
def _appraise_attacks(appraisal: Appraisal, tables: Tables, unit: Unit) -> None:
    total = weapon = reach = energy = mana = 0.0
    for slot in range(unit.slot_count):
        ability = ability_in(tables, unit, slot)
        appraisal.blows[unit.index, slot] = blow(unit, ability) * appraisal.frenzy
        uses = min(1.0, UNITS / max(1, ability.cooldown))
        damage = appraisal.blows[unit.index, slot] * uses
        total += damage
        weapon += damage if ability.forbidden_by & DISARMED else 0.0
        reach += damage * ability.gist.reach
        energy += ability.energy * uses if damage else 0.0
        mana += ability.mana * uses if damage else 0.0
    affordable = min(1.0, unit.max_energy / max(1.0, energy))
    appraisal.punch[unit.index] = total * affordable
    turns = min(HORIZON, appraisal.turns_left)
    shortage = mana * affordable * turns / appraisal.cycle / (1.0 + unit.mana + unit.mana_gain * turns)
    appraisal.mana_worth[unit.index] = total / max(1.0, mana) * min(1.0, shortage / 1.5) ** 2
    appraisal.weapon_share[unit.index] = weapon / total if total else 0.0
    appraisal.reach[unit.index] = reach / total if total else 3.0


@kernel
def _appraise_stats(appraisal: Appraisal, unit: Unit) -> None:
    worth, stats = appraisal.stat_worth[unit.index], unit.stats
    punch, weapon_share = appraisal.punch[unit.index], appraisal.weapon_share[unit.index]
    worth[ATTACK_POWER] = punch * weapon_share * stats[ATTACK_POWER] / (1 + stats[ATTACK_POWER])
    worth[SPELL_POWER] = punch * (1 - weapon_share) * stats[SPELL_POWER] / (1 + stats[SPELL_POWER])
    worth[HIT] = punch * 0.7
    worth[CRIT] = punch * 0.6 * stats[CRIT]
    worth[LUCK] = punch * stats[LUCK]
    worth[PHYSICAL_RESIST] = INCOMING * 0.4 * stats[PHYSICAL_RESIST]
    worth[MAGIC_RESIST] = INCOMING * 0.6 * stats[MAGIC_RESIST]
    worth[DODGE] = INCOMING * 0.7 * stats[DODGE]
    worth[BLOCK] = INCOMING * stats[BLOCK] ** 2
    worth[HEALTH_REGEN] = 3.0 * unit.health_gain
    worth[MANA_REGEN] = 0.5 * unit.mana_gain
