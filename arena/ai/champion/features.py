"""The value network's inputs: for each unit, its condition and the blows it can give and take next turn.

They describe a whole battle at the start of a turn. In play that is one guessed from a view.
"""

from typing import Any, TypeAlias

from arena.ai.search.appraisal import blow, burn_over
from arena.ai.search.evaluation import pulse_harm
from arena.engine.forecast.order import place_in_line
from arena.engine.rules.board import in_sight
from arena.engine.rules.pressure import frenzy
from arena.engine.rules.turns import survivors
from arena.engine.state.records import SIDE, State, Unit, record
from arena.engine.state.tables import Tables
from arena.engine.state.vocabulary import (
    ATTACK_POWER,
    CONTROL,
    CONTROL_IMMUNE,
    DISARMED,
    DODGE,
    HIT,
    HORIZON,
    IMMOBILIZED,
    INVISIBLE,
    MAGIC_IMMUNE,
    MAGIC_RESIST,
    NONE,
    PERMANENT,
    PHYSICAL_IMMUNE,
    PHYSICAL_RESIST,
    REDIRECTS,
    REFLECTS,
    SILENCED,
    SLOTS,
    SPELL_POWER,
    STUNNED,
    TEAM_SIZE,
    UNITS,
)
from arena.jit.kernel import kernel

Survey: TypeAlias = Any

FEATURE_NAMES = (
    "alive", "turns_left", "comrades", "foes", "acts_now", "wait", "goes_left",
    "health", "health_share", "health_root", "outlook", "dies_waiting", "harm_soon", "harm", "mending", "regeneration",
    "mana", "mana_root", "mana_gain", "energy", "strides",
    "stunned", "stunned_turns", "silenced", "disarmed", "rooted", "invisible", "immune", "steadfast", "mirror",
    "guarded", "physical_resist", "magic_resist", "dodge", "hit", "attack_power", "spell_power",
    "punch", "weapon_punch", "mana_appetite", "reach", "ready", "ready_later", "ready_healing", "healing",
    "ready_control", "control", "ready_jump",
    "best_blow", "all_blows", "best_bite", "can_kill", "can_control",
    "threat", "threat_first", "worst_threat", "peril", "peril_first", "control_threat",
    "nearest_foe", "foe_distance", "foes_in_sight", "nearest_comrade", "comrades_touching", "edge",
)  # fmt: skip
FEATURE_COUNT = len(FEATURE_NAMES)
UNIT_FEATURES = record(**dict.fromkeys(FEATURE_NAMES, "f4"))

# Amounts are divided by these to bring them near 1.
_HEALTH, _BLOW, _MANA, _ROUND = 1 / 7000, 1 / 4000, 1 / 5000, 1 / UNITS
_ATTACK = record(damage="f8", energy="i4", reach="i4", controls="?", repeats="?")
_ARMS = record(health="f8", wait="i4", traits="i4", count="i4", attacks=(_ATTACK, SLOTS + 1))
SURVEY = record(units=(UNIT_FEATURES, UNITS), blank=(UNIT_FEATURES, 1), arms=(_ARMS, UNITS))


@kernel
def take_survey(survey: Survey, battle: State, tables: Tables) -> None:
    """Fill `survey.units`. A dead unit is all zeros."""
    for index in range(UNITS):
        survey.units[index] = survey.blank[0]
        unit = battle.units[index]
        if unit.health:
            _note_standing(survey.units[index], survey.arms[index], battle, tables, unit)
            _note_effects(survey.units[index], survey.arms[index], battle, tables, unit)
            _note_abilities(survey.units[index], survey.arms[index], battle, tables, unit)
    for index in range(UNITS):
        for other in range(UNITS):
            if other != index and battle.units[index].health and battle.units[other].health:
                _note_pair(survey, battle, tables, battle.units[index], battle.units[other])
    for index in range(UNITS):
        if battle.units[index].health:
            noted, health = survey.units[index], max(500.0, survey.arms[index].health) * _BLOW
            noted.peril, noted.peril_first = (
                min(2.0, noted.threat / health),
                min(2.0, noted.threat_first / health),
            )


@kernel
def _note_standing(noted: Any, arms: Any, battle: State, tables: Tables, unit: Unit) -> None:
    arms.wait = place_in_line(battle, unit, False)
    comrades, foes = survivors(battle, unit.team), survivors(battle, 1 - unit.team)
    turns_left = min(HORIZON, tables.turn_limit - battle.turn)
    noted.alive, noted.turns_left, noted.comrades, noted.foes = 1, turns_left * 0.02, comrades - 2, foes - 2
    noted.acts_now, noted.wait = arms.wait == 0, arms.wait * _ROUND
    noted.goes_left = min(4, (turns_left - arms.wait + comrades + foes - 1) // (comrades + foes)) * 0.25
    noted.health, noted.health_share = unit.health * _HEALTH, unit.health / unit.max_health
    noted.regeneration = unit.health_gain * 0.005
    noted.mana, noted.mana_root, noted.mana_gain = (
        unit.mana * _MANA,
        (unit.mana * _MANA) ** 0.5,
        unit.mana_gain * 0.005,
    )
    noted.energy, noted.strides = (
        unit.max_energy * 0.002 - 2,
        unit.max_energy // max(100, unit.move_cost) * 0.2,
    )
    noted.physical_resist, noted.magic_resist = 4 * unit.stats[PHYSICAL_RESIST], 4 * unit.stats[MAGIC_RESIST]
    noted.dodge, noted.hit = 4 * unit.stats[DODGE], 4 * unit.stats[HIT] - 3
    noted.attack_power, noted.spell_power = unit.stats[ATTACK_POWER], unit.stats[SPELL_POWER]
    x, y = unit.cell // SIDE, unit.cell % SIDE
    noted.edge = (abs(x - 4.5) + abs(y - 4.5)) * 0.1
    noted.nearest_foe = noted.nearest_comrade = 1.5


@kernel
def _note_effects(noted: Any, arms: Any, battle: State, tables: Tables, unit: Unit) -> None:
    """`arms.traits` become the statuses that will still hold when the unit next acts."""
    arms.traits = 0
    rise, mending = frenzy(tables, battle.turn + arms.wait), 0.0
    harm = harm_soon = float(burn_over(tables, unit, tables.ring[unit.cell], battle.turn, arms.wait))
    for place in range(unit.effect_count):
        held = unit.effects[place]
        effect = tables.effects[held.row]
        turns = min(int(held.left) if held.left else PERMANENT, 1 + tables.turn_limit - battle.turn)
        if turns > arms.wait:
            arms.traits |= effect.traits
        if effect.pulse != NONE:
            caster, stacks = battle.units[held.caster], held.stacks if effect.gist.stacking else 1
            pulse = stacks * pulse_harm(effect, held, caster, unit) * rise
            harm += pulse * (turns - 1)
            harm_soon += pulse * min(turns - 1, arms.wait)
            mending += stacks * effect.gist.healing * (1 + caster.stats[SPELL_POWER]) * (turns - 1)
        rounds, traits = turns * _ROUND, effect.traits
        noted.stunned_turns = max(noted.stunned_turns, (traits & STUNNED != 0) * (turns - arms.wait) * _ROUND)
        noted.invisible += rounds * (traits & INVISIBLE != 0)
        noted.immune += rounds * 0.5 * (int(traits & PHYSICAL_IMMUNE != 0) + int(traits & MAGIC_IMMUNE != 0))
        noted.steadfast += rounds * (traits & CONTROL_IMMUNE != 0)
        noted.mirror += rounds * effect.share * (traits & REFLECTS != 0)
        noted.guarded += rounds * effect.share * (traits & REDIRECTS != 0)
    arms.health = unit.health - harm + 0.5 * mending
    noted.harm, noted.harm_soon, noted.mending = harm * _BLOW, 2 * harm_soon * _BLOW, mending * _BLOW
    noted.outlook = max(-0.5, arms.health * _HEALTH)
    noted.health_root = max(0.0, arms.health * _HEALTH) ** 0.5
    noted.dies_waiting = harm_soon >= unit.health + unit.health_gain * arms.wait
    noted.stunned, noted.silenced = arms.traits & STUNNED != 0, arms.traits & SILENCED != 0
    noted.disarmed, noted.rooted = arms.traits & DISARMED != 0, arms.traits & IMMOBILIZED != 0


@kernel
def _note_abilities(noted: Any, arms: Any, battle: State, tables: Tables, unit: Unit) -> None:
    """`arms.attacks` become those usable when the unit next acts, the most damage for its energy first."""
    arms.count, rise = 0, frenzy(tables, battle.turn + arms.wait)
    mana = unit.mana + unit.mana_gain * arms.wait
    will_act = not (arms.traits & STUNNED or noted.dies_waiting)
    for slot in range(unit.slot_count):
        ability = tables.abilities[unit.abilities[slot]]
        damage, controls = blow(unit, ability) * rise, ability.use_class[CONTROL]
        healing = ability.gist.healing * (1 + unit.stats[SPELL_POWER]) * _BLOW
        uses = 1.0 if ability.cooldown <= UNITS else 0.5 if ability.cooldown <= 2 * UNITS else 0.33
        steady = damage * uses * _BLOW
        noted.punch += steady
        noted.weapon_punch += steady * (ability.forbidden_by & DISARMED != 0)
        noted.reach += steady * ability.gist.reach * 0.33
        noted.mana_appetite += ability.mana * uses * 0.001 * (damage > 0)
        noted.healing += healing * uses
        noted.control += controls * uses
        noted.ready_later += damage * _BLOW * 0.5 * (unit.cooldowns[slot] <= arms.wait + UNITS)
        if unit.cooldowns[slot] > arms.wait or mana <= ability.mana:
            continue
        noted.ready += damage * _BLOW * 0.5
        if not will_act or arms.traits & ability.forbidden_by:
            continue
        noted.ready_healing += healing
        noted.ready_control += 0.5 * controls
        noted.ready_jump += ability.jumps
        if damage > 0 or controls > 0:
            place = arms.count
            arms.count += 1
            while (
                place
                and arms.attacks[place - 1].damage * ability.energy < damage * arms.attacks[place - 1].energy
            ):
                arms.attacks[place] = arms.attacks[place - 1]
                place -= 1
            attack = arms.attacks[place]
            attack.damage, attack.energy, attack.reach = damage, ability.energy, ability.gist.reach
            attack.controls, attack.repeats = controls > 0, ability.cooldown == 0
    noted.reach /= max(0.01, noted.punch)


@kernel
def _assault(arms: Any, unit: Unit, distance: int, stand_off: int) -> tuple[float, bool]:
    """The damage, and whether it could control, if the unit walks to `stand_off` cells from its victim."""
    steps = max(0, distance - stand_off)
    energy = 0 if steps and arms.traits & IMMOBILIZED else unit.max_energy - steps * unit.move_cost
    damage, controls, left = 0.0, False, energy
    for place in range(arms.count):
        attack = arms.attacks[place]
        reaches = attack.reach >= distance - steps
        controls |= reaches & attack.controls & (energy > attack.energy)
        uses = int(reaches & (left > attack.energy)) + int(
            reaches & attack.repeats & (left > 2 * attack.energy)
        )
        damage += uses * attack.damage
        left -= uses * attack.energy
    return damage, controls


@kernel
def _note_pair(survey: Survey, battle: State, tables: Tables, unit: Unit, other: Unit) -> None:
    noted, arms = survey.units[unit.index], survey.arms[unit.index]
    is_seen = in_sight(battle, tables, unit.cell, other.cell)
    distance = int(tables.distance[unit.cell, other.cell])
    if other.team == unit.team:
        noted.nearest_comrade = min(noted.nearest_comrade, distance * _ROUND)
        noted.comrades_touching += distance == 1
        return
    noted.nearest_foe = min(noted.nearest_foe, distance * _ROUND)
    noted.foe_distance += distance * _ROUND / TEAM_SIZE
    noted.foes_in_sight += 0.5 * (is_seen & (distance <= 3))
    if other.traits & INVISIBLE:
        return
    # With a wall between them it takes at least a step, however near they are.
    far, far_controls = _assault(arms, unit, distance if is_seen else max(distance, 4), 3)
    near, near_controls = _assault(arms, unit, distance, 1)
    defences = (1 - other.stats[DODGE]) * (
        1 - 0.5 * (other.stats[PHYSICAL_RESIST] + other.stats[MAGIC_RESIST])
    )
    exposed = 1 - 0.5 * (int(other.traits & PHYSICAL_IMMUNE != 0) + int(other.traits & MAGIC_IMMUNE != 0))
    damage = max(far, near) * defences * exposed
    controls = (far_controls or near_controls) and not other.traits & CONTROL_IMMUNE
    victim, life = survey.units[other.index], survey.arms[other.index]
    is_first = arms.wait < life.wait
    if life.health > 0:
        noted.best_bite = max(noted.best_bite, min(1.5, damage / life.health))
        noted.can_kill = max(noted.can_kill, 1.0 if damage >= life.health else 0.0)
    noted.best_blow = max(noted.best_blow, damage * _BLOW)
    noted.all_blows += damage * _BLOW * 0.5
    noted.can_control = max(noted.can_control, 1.0 if controls else 0.0)
    victim.threat += damage * _BLOW
    victim.threat_first += damage * _BLOW * is_first
    victim.worst_threat = max(victim.worst_threat, damage * _BLOW)
    victim.control_threat += 0.5 * controls * (1 + is_first)
