"""The value network's inputs: each unit's condition, and how it will stand when it next acts.

They describe a whole battle at the start of a turn. In play that is one guessed from a view.
"""

from typing import Any

from arena.ai.champion.exchanges import note_exchanges
from arena.ai.champion.routes import MAX_REACH, chart
from arena.ai.champion.survey import BLOW_SCALE, HEALTH_SCALE, MANA_SCALE, TURN_SCALE, Survey
from arena.ai.champion.tags import tag_unit
from arena.ai.search.appraisal import blow, burn_over
from arena.ai.search.evaluation import pulse_harm
from arena.engine.forecast.order import place_in_line
from arena.engine.rules.pressure import frenzy, rings_ablaze
from arena.engine.rules.setup import START_CELLS
from arena.engine.rules.turns import survivors
from arena.engine.state.lookups import ability_in, effect_of
from arena.engine.state.records import SIDE, State, Unit
from arena.engine.state.tables import Ability, Tables
from arena.engine.state.vocabulary import (
    ATTACK_POWER,
    BLOCK,
    CONTROL,
    CONTROL_IMMUNE,
    CRIT,
    DEFENSIVE,
    DISARMED,
    DODGE,
    GAIN,
    HIT,
    HORIZON,
    IMMOBILIZED,
    INITIATIVE,
    INVISIBLE,
    LUCK,
    MAGIC_IMMUNE,
    MAGIC_RESIST,
    NONE,
    PERMANENT,
    PHYSICAL_IMMUNE,
    PHYSICAL_RESIST,
    RANKS,
    REDIRECTS,
    REFLECTS,
    SILENCED,
    SPELL_POWER,
    STUNNED,
    UNITS,
    WEAKENING,
)
from arena.jit.kernel import kernel


@kernel
def take_survey(survey: Survey, battle: State, tables: Tables) -> None:
    """Fill `survey.units` and `survey.tags`. A dead unit's features are all zeros."""
    living = 0
    for index in range(UNITS):
        survey.units[index] = survey.blank[0]
        unit, noted, arms = battle.units[index], survey.units[index], survey.arms[index]
        if unit.health:
            _note_standing(noted, arms, battle, tables, unit)
            _note_ground(noted, arms, battle, tables, unit)
            _note_effects(noted, arms, battle, tables, unit)
            _note_abilities(noted, arms, battle, tables, unit)
            tag_unit(survey.tags[index], survey.lookup, unit, arms.wait)
            chart(survey.routes[0], battle, tables, unit.cell)
            survey.order[arms.wait] = index
            living += 1
    note_exchanges(survey, battle, tables, living)


@kernel
def _note_standing(noted: Any, arms: Any, battle: State, tables: Tables, unit: Unit) -> None:
    arms.wait = place_in_line(battle, unit, False)
    comrades, foes = survivors(battle, unit.team), survivors(battle, 1 - unit.team)
    turns_left = min(HORIZON, tables.turn_limit - battle.turn)
    noted.alive, noted.turns_left, noted.comrades, noted.foes = 1, turns_left * 0.02, comrades - 2, foes - 2
    noted.acts_now, noted.wait = arms.wait == 0, arms.wait * TURN_SCALE
    noted.goes_left = min(4, (turns_left - arms.wait + comrades + foes - 1) // (comrades + foes)) * 0.25
    noted.health, noted.health_share = unit.health * HEALTH_SCALE, unit.health / unit.max_health
    noted.regeneration = unit.health_gain * 0.005
    noted.mana, noted.mana_root, noted.mana_gain = (
        unit.mana * MANA_SCALE,
        (unit.mana * MANA_SCALE) ** 0.5,
        unit.mana_gain * 0.005,
    )
    noted.energy, noted.strides = (
        unit.max_energy * 0.002 - 2,
        unit.max_energy // max(100, unit.move_cost) * 0.2,
    )
    noted.physical_resist, noted.magic_resist = 4 * unit.stats[PHYSICAL_RESIST], 4 * unit.stats[MAGIC_RESIST]
    noted.dodge, noted.hit = 4 * unit.stats[DODGE], 4 * unit.stats[HIT] - 3
    noted.attack_power, noted.spell_power = unit.stats[ATTACK_POWER], unit.stats[SPELL_POWER]
    noted.crit, noted.block, noted.luck = 4 * unit.stats[CRIT], 4 * unit.stats[BLOCK], 4 * unit.stats[LUCK]
    noted.wounds, noted.initiative = (
        (unit.max_health - unit.health) * HEALTH_SCALE,
        unit.stats[INITIATIVE] * 0.003,
    )
    noted.buffs, noted.debuffs = 0.5 * unit.buff_count, 0.5 * (unit.effect_count - unit.buff_count)


@kernel
def _note_ground(noted: Any, arms: Any, battle: State, tables: Tables, unit: Unit) -> None:
    x, y = unit.cell // SIDE, unit.cell % SIDE
    noted.edge = (abs(x - 4.5) + abs(y - 4.5)) * 0.1
    noted.from_home = tables.distance[unit.cell, START_CELLS[unit.team][1]] * TURN_SCALE
    noted.nearest_foe = noted.nearest_comrade = 1.5
    noted.nearest_walk = 3
    noted.frenzy = min(4.0, frenzy(tables, battle.turn) - 1) * 0.5
    noted.frenzy_later = min(4.0, frenzy(tables, battle.turn + 4 * UNITS) - frenzy(tables, battle.turn)) * 0.4
    ring, turn = tables.ring[unit.cell], battle.turn + arms.wait
    noted.fire_now = 0.5 * max(0, rings_ablaze(tables, turn) - ring)
    noted.fire_later = 0.5 * max(0, rings_ablaze(tables, turn + UNITS) - ring)


@kernel
def _note_effects(noted: Any, arms: Any, battle: State, tables: Tables, unit: Unit) -> None:
    """`arms.traits` become the statuses that will still hold when the unit next acts."""
    arms.traits = lasting = 0
    cycle = survivors(battle, 0) + survivors(battle, 1)
    rise, mending = frenzy(tables, battle.turn + arms.wait), 0.0
    harm = harm_soon = float(burn_over(tables, unit, tables.ring[unit.cell], battle.turn, arms.wait))
    for place in range(unit.effect_count):
        held = unit.effects[place]
        effect = effect_of(tables, held)
        turns = min(int(held.left) if held.left else PERMANENT, 1 + tables.turn_limit - battle.turn)
        if turns > arms.wait:
            arms.traits |= effect.traits
        if turns > arms.wait + cycle:
            lasting |= effect.traits
        if effect.pulse != NONE:
            caster, stacks = battle.units[held.caster], held.stacks if effect.gist.stacking else 1
            pulse = stacks * pulse_harm(effect, held, caster, unit) * rise
            harm += pulse * (turns - 1)
            harm_soon += pulse * min(turns - 1, arms.wait)
            mending += stacks * effect.gist.healing * (1 + caster.stats[SPELL_POWER]) * (turns - 1)
        rounds, traits = turns * TURN_SCALE, effect.traits
        noted.stunned_turns = max(
            noted.stunned_turns, (traits & STUNNED != 0) * (turns - arms.wait) * TURN_SCALE
        )
        noted.invisible += rounds * (traits & INVISIBLE != 0)
        noted.immune += rounds * 0.5 * (int(traits & PHYSICAL_IMMUNE != 0) + int(traits & MAGIC_IMMUNE != 0))
        noted.steadfast += rounds * (traits & CONTROL_IMMUNE != 0)
        noted.mirror += rounds * effect.share * (traits & REFLECTS != 0)
        noted.guarded += rounds * effect.share * (traits & REDIRECTS != 0)
    arms.health = unit.health - harm + 0.5 * mending
    arms.standing = unit.health
    noted.harm, noted.harm_soon, noted.mending = (
        harm * BLOW_SCALE,
        2 * harm_soon * BLOW_SCALE,
        mending * BLOW_SCALE,
    )
    noted.outlook = max(-0.5, arms.health * HEALTH_SCALE)
    noted.health_root = max(0.0, arms.health * HEALTH_SCALE) ** 0.5
    noted.dies_waiting = harm_soon >= unit.health + unit.health_gain * arms.wait
    noted.stunned, noted.silenced = arms.traits & STUNNED != 0, arms.traits & SILENCED != 0
    noted.disarmed, noted.rooted = arms.traits & DISARMED != 0, arms.traits & IMMOBILIZED != 0
    noted.stunned_twice, noted.hushed_twice = lasting & STUNNED != 0, lasting & SILENCED != 0
    noted.disarmed_twice = lasting & DISARMED != 0


@kernel
def _note_abilities(noted: Any, arms: Any, battle: State, tables: Tables, unit: Unit) -> None:
    """`arms.attacks` become those usable when the unit next acts, the most damage for its energy first."""
    arms.count = arms.reaches = 0
    arms.mana, rise = unit.mana + unit.mana_gain * arms.wait, frenzy(tables, battle.turn + arms.wait)
    will_act = not (arms.traits & STUNNED or noted.dies_waiting)
    for slot in range(unit.slot_count):
        ability = ability_in(tables, unit, slot)
        damage, controls = blow(unit, ability) * rise, ability.use_class[CONTROL]
        healing = ability.gist.healing * (1 + unit.stats[SPELL_POWER]) * BLOW_SCALE
        uses = 1.0 if ability.cooldown <= UNITS else 0.5 if ability.cooldown <= 2 * UNITS else 0.33
        steady = damage * uses * BLOW_SCALE
        noted.punch += steady
        noted.weapon_punch += steady * (ability.forbidden_by & DISARMED != 0)
        noted.reach += steady * ability.gist.reach * 0.33
        noted.mana_appetite += ability.mana * uses * 0.001 * (damage > 0)
        noted.healing += healing * uses
        noted.control += controls * uses
        noted.ready_later += damage * BLOW_SCALE * 0.5 * (unit.cooldowns[slot] <= arms.wait + UNITS)
        noted.starved += 0.2 * (arms.mana <= 2 * ability.mana)
        if unit.cooldowns[slot] > arms.wait or arms.mana <= ability.mana:
            continue
        noted.ready += damage * BLOW_SCALE * 0.5
        if not will_act or arms.traits & ability.forbidden_by:
            continue
        noted.ready_healing += healing
        noted.ready_control += 0.5 * controls
        noted.ready_jump += ability.jumps
        noted.ready_defence += 0.5 * ability.use_class[DEFENSIVE]
        noted.ready_gain += 0.5 * ability.use_class[GAIN]
        noted.ready_weakening += 0.5 * ability.use_class[WEAKENING]
        noted.control_rank += 0.2 * controls * (unit.abilities[slot] % RANKS)
        if damage > 0 or controls > 0:
            magic = ability.gist.magic * (1 + unit.stats[SPELL_POWER]) * unit.stats[HIT] * rise
            _arm(arms, ability, damage - magic, magic)
    noted.reach /= max(0.01, noted.punch)


@kernel
def _arm(arms: Any, ability: Ability, physical: float, magic: float) -> None:
    place = arms.count
    arms.count += 1
    while place:
        before = arms.attacks[place - 1]
        if (before.physical + before.magic) * ability.energy >= (physical + magic) * before.energy:
            break
        arms.attacks[place] = before
        place -= 1
    attack = arms.attacks[place]
    attack.physical, attack.magic, attack.energy, attack.mana = physical, magic, ability.energy, ability.mana
    attack.controls, attack.repeats = ability.use_class[CONTROL] > 0, ability.cooldown == 0
    attack.reach = max(1, min(MAX_REACH, ability.gist.reach))
    arms.reaches |= 1 << attack.reach
