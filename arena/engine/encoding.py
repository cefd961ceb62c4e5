"""A view as a network's inputs, relative to the unit to act. For team 1, x and y are swapped."""

from typing import Any, TypeAlias

import numpy as np

from arena.engine.action_ids import relative_unit
from arena.engine.battle import View
from arena.engine.behaviours import best_ranges, force, gap, known_cell
from arena.engine.board import cell_at, in_sight, mirrored
from arena.engine.desk import this_thread
from arena.engine.features import FEATURE_COUNT, FEATURES, ROLE_FLAGS, SCALES, WINDOW
from arena.engine.kernel import entry, kernel
from arena.engine.legality import find_slot, list_legal
from arena.engine.secrecy import conceal
from arena.engine.state import NOWHERE, SIDE, WALL, Array, State, Unit
from arena.engine.tables import Tables
from arena.engine.turns import survivors
from arena.engine.vocabulary import (
    AIMS,
    AT_UNIT,
    ATTACK_POWER,
    BEHAVIOURS,
    CRIT,
    DEFENSIVE_MOVE,
    DODGE,
    HIT,
    MAGIC_RESIST,
    MOVE_VERB,
    OFFENSIVE,
    OFFENSIVE_MOVE,
    PHYSICAL_RESIST,
    SPELL_POWER,
    STATUS_NAMES,
    TEAM_SIZE,
    UNITS,
)
from arena.engine.work import Work
from arena.errors import DataError

Features: TypeAlias = Any

_STATUSES = len(STATUS_NAMES)
_DEEDS = BEHAVIOURS - OFFENSIVE
_PERMANENT = 12  # turns that a permanent effect counts for
_CENTRE = 44
_WINDOW = np.array(WINDOW)


@kernel
def encode_view(view: State, tables: Tables, work: Work, named: Features, values: Array) -> None:
    """Encode a concealed battle. `named` and `values` are the same memory, as FEATURES and as floats."""
    for feature in range(FEATURE_COUNT):
        values[feature] = 0
    me = view.units[view.active]
    named.turns_left = tables.turn_limit - view.turn
    named.allies_alive, named.enemies_alive = survivors(view, me.team), survivors(view, 1 - me.team)
    named.actions_taken = view.actions_taken
    named.energy = me.energy
    named.energy_share = me.energy / me.max_energy
    named.steps_affordable = me.energy // max(1, me.move_cost)
    _encode_units(view, tables, named)
    _encode_choices(view, tables, work, named)
    x, y = _spot(me, me.team)
    for place in range(len(_WINDOW)):
        along, across = x + _WINDOW[place, 0], y + _WINDOW[place, 1]
        named.blocked[place] = (
            view.board[cell_at(across, along) if me.team else cell_at(along, across)] == WALL
        )
    for feature in range(FEATURE_COUNT):
        values[feature] = min(np.float32(1), max(np.float32(0), values[feature] * SCALES[feature]))


@kernel
def encode_battle(
    spare: Array, battle: State, tables: Tables, work: Work, named: Features, values: Array
) -> None:
    """Encode what the team to act may know of a battle, by way of a copy in `spare[0]`."""
    spare[0] = battle
    conceal(spare[0], battle.active // TEAM_SIZE)
    encode_view(spare[0], tables, work, named, values)


@kernel
def _spot(unit: Unit, team: int) -> tuple[int, int]:
    cell = _CENTRE if known_cell(unit) == NOWHERE else known_cell(unit)
    cell = mirrored(cell) if team else cell
    return cell // SIDE, cell % SIDE


@kernel
def _encode_units(view: State, tables: Tables, named: Features) -> None:
    me = view.units[view.active]
    my_x, my_y = _spot(me, me.team)
    named.nearest_enemy, named.weakest_enemy, named.weakest_ally = SIDE, 1, 1
    for place in range(UNITS):
        unit = view.units[relative_unit(view.active, place)]
        if unit.health == 0:
            continue
        health = named.health[place] = unit.health / unit.max_health
        x, y = _spot(unit, me.team)
        named.unit[place].x, named.unit[place].y = x, y
        _encode_unit(view, tables, unit, named.unit[place])
        if place == 0:
            continue
        other, cell = named.other[place - 1], known_cell(unit)
        other.alive = 1
        other.distance = tables.distance[me.cell, cell]
        other.in_sight = (unit.cell != NOWHERE) & in_sight(view, tables, me.cell, cell)
        other.dx, other.dy = x - my_x + SIDE - 1, y - my_y + SIDE - 1
        if place < TEAM_SIZE:
            named.weakest_ally = min(named.weakest_ally, health)
            continue
        named.weakest_enemy = min(named.weakest_enemy, health)
        named.nearest_enemy = min(named.nearest_enemy, other.distance)
        for ally in range(1, TEAM_SIZE):
            apart = _apart(tables, unit, view.units[relative_unit(view.active, ally)])
            named.ally_to_enemy[(ally - 1) * TEAM_SIZE + place - TEAM_SIZE] = apart
        following = view.units[relative_unit(view.active, TEAM_SIZE + (place + 1) % TEAM_SIZE)]
        named.enemy_to_next[place - TEAM_SIZE] = _apart(tables, unit, following)


@kernel
def _apart(tables: Tables, unit: Unit, other: Unit) -> int:
    return tables.distance[known_cell(unit), known_cell(other)] * (other.health > 0)


@kernel
def _encode_unit(view: State, tables: Tables, unit: Unit, named: Features) -> None:
    named.health_points = unit.health
    named.mana = unit.mana / unit.max_mana
    named.initiative_points = unit.initiative_points
    for which in range(3):
        named.attribute[which] = unit.attributes[which]
    if unit.role < ROLE_FLAGS:
        named.role[unit.role] = 1
    for status in range(_STATUSES):
        named.status[status] = unit.traits >> status & 1
    for place in range(unit.effect_count):
        held = unit.effects[place]
        effect = tables.effects[held.row]
        weight = (int(held.left) if held.left else _PERMANENT) * int(held.stacks)
        for deed in range(_DEEDS):
            named.effects[deed] += effect.use_class[OFFENSIVE + deed] * weight
        power = 1 + view.units[held.caster].stats[SPELL_POWER]
        harm = effect.gist.magic * power + effect.gist.physical + effect.gist.per_amount * held.amount
        named.harm_to_come += harm * (weight - held.stacks)
        named.healing_to_come += effect.gist.healing * power * (weight - held.stacks)
    named.attack_power, named.spell_power = unit.stats[ATTACK_POWER], unit.stats[SPELL_POWER]
    named.physical_resist, named.magic_resist = unit.stats[PHYSICAL_RESIST], unit.stats[MAGIC_RESIST]
    named.dodge, named.hit, named.crit = unit.stats[DODGE], unit.stats[HIT], unit.stats[CRIT]
    named.buffs, named.debuffs = unit.buff_count, unit.effect_count - unit.buff_count
    ready, cooldowns = 0.0, 0
    for slot in range(unit.slot_count):
        ready += force(tables.abilities[unit.abilities[slot]]) * (unit.cooldowns[slot] == 0)
        cooldowns += int(unit.cooldowns[slot])
    named.ready_force, named.cooldown_total = ready, cooldowns


@kernel
def _encode_choices(view: State, tables: Tables, work: Work, named: Features) -> None:
    """What the unit to act carries, and what is open to it now."""
    me = view.units[view.active]
    for slot in range(me.slot_count):
        ability, carried = tables.abilities[me.abilities[slot]], named.slot[slot]
        carried.cooldown, carried.range = me.cooldowns[slot], ability.gist.reach
        carried.energy, carried.mana = ability.energy, ability.mana
        carried.force, carried.healing = force(ability), ability.gist.healing
        for deed in range(_DEEDS):
            carried.use_class[deed] = ability.use_class[OFFENSIVE + deed]
    attack, support = best_ranges(tables, me)
    named.attack_range, named.support_range = attack, support
    named.attack_gap = gap(view, tables, me, me.cell, 1 - me.team, attack)
    named.support_gap = gap(view, tables, me, me.cell, me.team, support)
    x, y = _spot(me, me.team)
    for place in range(list_legal(view, tables, work.legal) - 1):
        verb, aim = work.legal[place] // AIMS, work.legal[place] % AIMS
        if verb != MOVE_VERB:
            _encode_use(me, find_slot(me, verb), aim, named)
            continue
        cell = mirrored(aim) if me.team else aim
        around = (cell // SIDE - x + 1) * 3 + cell % SIDE - y + 1
        step = named.step[around - (around > 4)]
        attack_gain = named.attack_gap - gap(view, tables, me, aim, 1 - me.team, attack)
        support_gain = named.support_gap - gap(view, tables, me, aim, me.team, support)
        step.legal, step.attack_gain, step.support_gain = 1, 5 + attack_gain, 5 + support_gain
        named.can[OFFENSIVE_MOVE] += attack_gain > 0
        named.can[DEFENSIVE_MOVE] += support_gain > 0


@kernel
def _encode_use(me: Unit, slot: int, aim: int, named: Features) -> None:
    carried = named.slot[slot]
    if aim >= AT_UNIT and (aim - AT_UNIT) // TEAM_SIZE != me.team:
        carried.reaches[(aim - AT_UNIT) % TEAM_SIZE] = 1
        named.legal_attacks += 1
    if carried.usable:
        return
    carried.usable = 1
    named.best_force = max(named.best_force, carried.force)
    named.best_healing = max(named.best_healing, carried.healing)
    tags = np.float32(0)
    for deed in range(_DEEDS):
        tags += carried.use_class[deed]
    for deed in range(_DEEDS):
        named.can[OFFENSIVE + deed] += carried.use_class[deed]
        named.can_purely[deed] += carried.use_class[deed] * (tags == carried.use_class[deed])
    for deed in range(1, _DEEDS):
        named.can_attack_with[deed - 1] += carried.use_class[0] * carried.use_class[deed]


@entry
def _encode_one(view: Array, tables: Array, work: Array, named: Array, values: Array) -> None:
    encode_view(view[0], tables[0], work[0], named[0], values)


def encode(view: View) -> Array:
    """float32[520], each in [0, 1] and named in FEATURE_NAMES."""
    if not isinstance(view, View):
        raise DataError("encode takes a view, such as battle.view(battle.team_to_act)")
    values = np.empty(FEATURE_COUNT, np.float32)
    _encode_one(view.state, view.rules.tables, this_thread.desk.work, np.frombuffer(values, FEATURES), values)
    return values
