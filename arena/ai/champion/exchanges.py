"""The value network's inputs that set units against each other: the blows they can give and take in a round."""

from typing import Any

from arena.ai.champion.routes import MAX_REACH
from arena.ai.champion.survey import BLOW_SCALE, HEALTH_SCALE, TURN_SCALE, Survey
from arena.engine.rules.board import in_sight
from arena.engine.state.records import Array, State, Unit
from arena.engine.state.tables import Tables
from arena.engine.state.vocabulary import (
    CONTROL_IMMUNE,
    DODGE,
    IMMOBILIZED,
    INVISIBLE,
    MAGIC_IMMUNE,
    MAGIC_RESIST,
    NONE,
    PHYSICAL_IMMUNE,
    PHYSICAL_RESIST,
    TEAM_SIZE,
)
from arena.jit.kernel import kernel

_LEAST_LIFE = 500.0
_CHECKED = 0.4  # what is left of the blows of a unit that a foe can control first


@kernel
def note_exchanges(survey: Survey, battle: State, tables: Tables, living: int) -> None:
    """Each living unit must have been noted by itself, and put in `survey.order`."""
    order = survey.order[:living]
    for index in order:
        for other in order:
            if index // TEAM_SIZE != other // TEAM_SIZE:
                _note_assault(survey, battle, tables, battle.units[index], battle.units[other])
            elif index != other:
                _note_comrade(survey, tables, battle.units[index], battle.units[other])
    for index in order:
        _note_foes(survey, order, index)
    for index in order:
        _imagine_turn(survey, order, index)
    for index in order:
        noted = survey.units[index]
        left = survey.arms[index].standing + survey.arms[index].health - battle.units[index].health
        noted.round_health, noted.round_falls = max(-0.5, left * HEALTH_SCALE), left <= 0
        noted.round_root = max(0.0, left * HEALTH_SCALE) ** 0.5


@kernel
def _note_comrade(survey: Survey, tables: Tables, unit: Unit, other: Unit) -> None:
    noted, helped, distance = (
        survey.units[unit.index],
        survey.units[other.index],
        tables.distance[unit.cell, other.cell],
    )
    noted.nearest_comrade = min(noted.nearest_comrade, distance * TURN_SCALE)
    noted.comrades_touching += distance == 1
    walk = survey.routes[0].steps[other.cell, 3, unit.cell] * unit.move_cost
    aid = noted.ready_healing * max(0.0, 1 - 1.3 * walk / unit.max_energy)
    helped.aid += aid
    helped.aid_first += aid * max(0.0, 1 - noted.wait)


@kernel
def _note_assault(survey: Survey, battle: State, tables: Tables, unit: Unit, victim: Unit) -> None:
    noted, assault = survey.units[unit.index], survey.assaults[unit.index, victim.index]
    steps = survey.routes[0].steps[victim.cell, :, unit.cell]
    distance = int(tables.distance[unit.cell, victim.cell])
    noted.nearest_foe = min(noted.nearest_foe, distance * TURN_SCALE)
    noted.nearest_walk = min(noted.nearest_walk, steps[1] * TURN_SCALE)
    noted.foe_distance += distance * TURN_SCALE / TEAM_SIZE
    noted.foes_in_sight += 0.5 * (in_sight(battle, tables, unit.cell, victim.cell) & (distance <= 3))
    assault.damage, assault.controls = 0.0, False
    assault.walk = min(2.0, steps[3 if noted.reach > 0.6 else 1] * unit.move_cost / unit.max_energy)
    if not victim.traits & INVISIBLE:
        _assail(assault, survey.arms[unit.index], unit, victim, steps)


@kernel
def _assail(assault: Any, arms: Any, unit: Unit, victim: Unit, steps: Array) -> None:
    """The most damage, and whether it could control, from walking to within one reach or another."""
    physical = (1 - victim.stats[PHYSICAL_RESIST]) * (victim.traits & PHYSICAL_IMMUNE == 0)
    magic = (1 - victim.stats[MAGIC_RESIST]) * (victim.traits & MAGIC_IMMUNE == 0)
    controls = False
    for reach in range(1, MAX_REACH + 1):
        energy = unit.max_energy - steps[reach] * unit.move_cost
        if energy <= 0 or not arms.reaches >> reach & 1 or (steps[reach] and arms.traits & IMMOBILIZED):
            continue
        damage, left, mana = 0.0, energy, arms.mana
        for place in range(arms.count):
            attack = arms.attacks[place]
            reaches = attack.reach >= reach
            controls |= reaches & attack.controls & (energy > attack.energy)
            uses = int(reaches & (left > attack.energy) & (mana > attack.mana))
            uses += reaches & attack.repeats & (left > 2 * attack.energy) & (mana > 2 * attack.mana)
            damage += uses * (attack.physical * physical + attack.magic * magic)
            left -= uses * attack.energy
            mana -= uses * attack.mana
        assault.damage = max(assault.damage, damage * (1 - victim.stats[DODGE]))
    assault.controls = controls and not victim.traits & CONTROL_IMMUNE


@kernel
def _note_foes(survey: Survey, order: Array, index: int) -> None:
    noted, arms, place = survey.units[index], survey.arms[index], 0
    life = max(_LEAST_LIFE, arms.health)
    for other in order:
        if other // TEAM_SIZE == index // TEAM_SIZE:
            continue
        taken, given = survey.assaults[other, index], survey.assaults[index, other]
        foe, theirs = noted.foe[place], survey.arms[other]
        place += 1
        foe.lead, foe.life = (arms.wait - theirs.wait) * 2 * TURN_SCALE, survey.units[other].outlook
        foe.blow, foe.bite = taken.damage * BLOW_SCALE, min(1.5, taken.damage / life)
        foe.blow_back = given.damage * BLOW_SCALE
        foe.bite_back = min(1.5, given.damage / theirs.health) if theirs.health > 0 else 0.0
        foe.control, foe.control_back, foe.walk, foe.walk_back = (
            taken.controls,
            given.controls,
            taken.walk,
            given.walk,
        )
        noted.best_blow, noted.best_bite = (
            max(noted.best_blow, foe.blow_back),
            max(noted.best_bite, foe.bite_back),
        )
        noted.all_blows += 0.5 * foe.blow_back
        noted.can_control = max(noted.can_control, foe.control_back)
        noted.threat += foe.blow
        noted.threat_first += foe.blow * (foe.lead > 0)
        noted.worst_threat = max(noted.worst_threat, foe.blow)
        noted.control_threat += 0.5 * foe.control * (1 + (foe.lead > 0))
    noted.can_kill = noted.best_bite >= 1
    noted.peril = min(2.0, noted.threat / (life * BLOW_SCALE))
    noted.peril_first = min(2.0, noted.threat_first / (life * BLOW_SCALE))


@kernel
def _imagine_turn(survey: Survey, order: Array, index: int) -> None:
    """If it still stands, the unit falls on the foe that it hurts most, as in a static exchange evaluation."""
    noted, victim, most = survey.units[index], NONE, 0.0
    force = (survey.arms[index].standing > 0) * (_CHECKED if noted.round_checked else 1.0)
    for other in order:
        assault, life = survey.assaults[index, other], survey.arms[other].standing
        if other // TEAM_SIZE != index // TEAM_SIZE and life > 0:
            hurt = force * (assault.damage / max(_LEAST_LIFE, life) + 0.1 * assault.controls)
            victim, most = (other if hurt > most else victim), max(most, hurt)
    if victim != NONE:
        assault = survey.assaults[index, victim]
        survey.arms[victim].standing -= force * assault.damage
        survey.units[victim].round_checked = max(survey.units[victim].round_checked, force * assault.controls)
        noted.round_deals = force * assault.damage * BLOW_SCALE
