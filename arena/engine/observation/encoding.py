"""A view as a network's inputs, relative to the unit to act. For team 1, x and y are swapped."""

from typing import Any, TypeAlias

import numpy as np

from arena.engine.battle import View
from arena.engine.observation.action_ids import TURNED, UNIT_AT
from arena.engine.observation.behaviours import best_ranges, gap, gaps_around, known_cell
from arena.engine.observation.features import FEATURE_COUNT, FEATURES, ROLE_FLAGS, SCALES, WINDOW
from arena.engine.rules.board import in_sight, sight_distance
from arena.engine.rules.legality import Uses, can_act, can_move, is_open, legal_uses, list_cells
from arena.engine.rules.secrecy import conceal
from arena.engine.rules.turns import survivors
from arena.engine.scratch import this_thread
from arena.engine.state.records import CELLS, NOWHERE, OFF_BOARD, PLACES, SIDE, WALL, Array, State, Unit
from arena.engine.state.tables import Ability, Tables
from arena.engine.state.vocabulary import (
    ATTACK_POWER,
    BEHAVIOURS,
    CRIT,
    DEFENSIVE_MOVE,
    DODGE,
    HIT,
    MAGIC_RESIST,
    NONE,
    OFFENSIVE,
    OFFENSIVE_MOVE,
    ONGOING,
    PHYSICAL_RESIST,
    SLOTS,
    SPELL_POWER,
    STATUS_NAMES,
    TEAM_SIZE,
    UNITS,
)
from arena.engine.state.work import Work
from arena.errors import DataError
from arena.jit.kernel import entry, inlined, kernel

Features: TypeAlias = Any

_STATUSES = len(STATUS_NAMES)
_DEEDS = BEHAVIOURS - OFFENSIVE
_PERMANENT = 12  # turns that a permanent effect counts for
_CENTRE = 44
# By team, and by a cell of the board: its x and y as that team sees them. A unit never seen is put in the centre.
_SPOTS = np.array(
    [
        [divmod(cell if cell < CELLS else _CENTRE, SIDE)[::order] for cell in range(PLACES)]
        for order in (1, -1)
    ],
    np.int8,
)


def _windows() -> Array:
    """By team, and by a cell of the board: the cells of the window around it, in the order that the team sees."""
    x, y = np.moveaxis(_SPOTS[:, :, None] + np.array(WINDOW), -1, 0)
    is_inside = (np.minimum(x, y) >= 0) & (np.maximum(x, y) < SIDE)
    return np.where(is_inside, [x[0] * SIDE + y[0], y[1] * SIDE + x[1]], OFF_BOARD).astype(np.uint8)


_WINDOWS = _windows()


@kernel
def encode_view(view: State, tables: Tables, work: Work, legal: Uses, named: Features, values: Array) -> None:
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
    _encode_steps(view, tables, named)
    _encode_slots(view, tables, work, legal, named)
    window = _WINDOWS[me.team, known_cell(me)]
    for place in range(_WINDOWS.shape[2]):
        named.blocked[place] = view.board[window[place]] == WALL
    for feature in range(FEATURE_COUNT):
        values[feature] = min(np.float32(1), max(np.float32(0), values[feature] * SCALES[feature]))


@kernel
def encode_battle(
    spare: Array, battle: State, tables: Tables, work: Work, legal: Uses, named: Features, values: Array
) -> None:
    """Encode what the team to act may know of a battle, by way of a copy in `spare[0]`."""
    spare[0] = battle
    conceal(spare[0], battle.active // TEAM_SIZE)
    encode_view(spare[0], tables, work, legal, named, values)


@kernel
def _encode_units(view: State, tables: Tables, named: Features) -> None:
    me, order = view.units[view.active], UNIT_AT[view.active]
    spots = _SPOTS[me.team]
    my_x, my_y = spots[known_cell(me), 0], spots[known_cell(me), 1]
    nearest_enemy, weakest_enemy, weakest_ally = SIDE, 1.0, 1.0
    for place in range(UNITS):
        unit = view.units[order[place]]
        if unit.health == 0:
            continue
        health, cell = unit.health / unit.max_health, known_cell(unit)
        x, y = spots[cell, 0], spots[cell, 1]
        named.health[place], named.unit[place].x, named.unit[place].y = health, x, y
        _encode_unit(view, tables, unit, named.unit[place])
        if place == 0:
            continue
        other, distance = named.other[place - 1], int(tables.distance[me.cell, cell])
        other.alive, other.distance = 1, distance
        other.in_sight = (unit.cell != NOWHERE) & in_sight(view, tables, me.cell, cell)
        other.dx, other.dy = x - my_x + SIDE - 1, y - my_y + SIDE - 1
        if place < TEAM_SIZE:
            weakest_ally = min(weakest_ally, health)
            continue
        weakest_enemy, nearest_enemy = min(weakest_enemy, health), min(nearest_enemy, distance)
        enemy = place - TEAM_SIZE
        for ally in range(1, TEAM_SIZE):
            named.ally_to_enemy[(ally - 1) * TEAM_SIZE + enemy] = _apart(
                tables, cell, view.units[order[ally]]
            )
        following = view.units[order[place + 1 if place + 1 < UNITS else TEAM_SIZE]]
        named.enemy_to_next[enemy] = _apart(tables, cell, following)
    named.nearest_enemy, named.weakest_enemy, named.weakest_ally = nearest_enemy, weakest_enemy, weakest_ally


@inlined
def _apart(tables: Tables, cell: int, other: Unit) -> int:
    return tables.distance[cell, known_cell(other)] * (other.health > 0)


@inlined
def _encode_unit(view: State, tables: Tables, unit: Unit, named: Features) -> None:
    named.health_points = unit.health
    named.mana = unit.mana / unit.max_mana
    named.initiative_points = unit.initiative_points
    for which in range(3):
        named.attribute[which] = unit.attributes[which]
    if unit.role < ROLE_FLAGS:
        named.role[unit.role] = 1
    for status in range(_STATUSES if unit.traits & (1 << _STATUSES) - 1 else 0):
        named.status[status] = unit.traits >> status & 1
    harm_to_come = healing_to_come = 0.0
    for place in range(unit.effect_count):
        held = unit.effects[place]
        effect = tables.effects[held.row]
        weight = (int(held.left) if held.left else _PERMANENT) * int(held.stacks)
        power, pulses = 1 + view.units[held.caster].stats[SPELL_POWER], weight - held.stacks
        harm = effect.gist.magic * power + effect.gist.physical + effect.gist.per_amount * held.amount
        harm_to_come += harm * pulses
        healing_to_come += effect.gist.healing * power * pulses
        for deed in range(_DEEDS):
            named.effects[deed] += effect.use_class[OFFENSIVE + deed] * np.float32(weight)
    named.harm_to_come, named.healing_to_come = harm_to_come, healing_to_come
    named.attack_power, named.spell_power = unit.stats[ATTACK_POWER], unit.stats[SPELL_POWER]
    named.physical_resist, named.magic_resist = unit.stats[PHYSICAL_RESIST], unit.stats[MAGIC_RESIST]
    named.dodge, named.hit, named.crit = unit.stats[DODGE], unit.stats[HIT], unit.stats[CRIT]
    named.buffs, named.debuffs = unit.buff_count, unit.effect_count - unit.buff_count
    ready, cooldowns = 0.0, 0
    for slot in range(SLOTS):  # all of them, since a loop of varying length is mispredicted
        is_known, cooldown = slot < unit.slot_count, unit.cooldowns[slot]
        ready += tables.abilities[unit.abilities[slot]].gist.force * (is_known & (cooldown == 0))
        cooldowns += is_known * cooldown
    named.ready_force, named.cooldown_total = ready, cooldowns


@kernel
def _encode_steps(view: State, tables: Tables, named: Features) -> None:
    """How far the unit to act is from its best ranges, and what each step would do about that."""
    me = view.units[view.active]
    attack, support = best_ranges(tables, me)
    named.attack_range, named.support_range = attack, support
    attack_gap = named.attack_gap = gap(view, tables, me, me.cell, 1 - me.team, attack)
    support_gap = named.support_gap = gap(view, tables, me, me.cell, me.team, support)
    if view.reason != ONGOING or not (can_act(me) and can_move(me)):
        return
    attack_gaps = gaps_around(view, tables, me, 1 - me.team, attack)
    support_gaps = gaps_around(view, tables, me, me.team, support)
    closer = nearer = 0
    for place in range(8):
        direction, step = int(TURNED[me.team, place]), named.step[place]
        legal = step.legal = is_open(view, me, tables.neighbours[me.cell, direction])
        attack_gain = attack_gap - (attack_gaps >> 8 * direction & 255)
        support_gain = support_gap - (support_gaps >> 8 * direction & 255)
        step.attack_gain, step.support_gain = legal * (5 + attack_gain), legal * (5 + support_gain)
        closer, nearer = closer + legal * (attack_gain > 0), nearer + legal * (support_gain > 0)
    named.can[OFFENSIVE_MOVE], named.can[DEFENSIVE_MOVE] = closer, nearer


@kernel
def _encode_slots(view: State, tables: Tables, work: Work, legal: Uses, named: Features) -> None:
    """What the unit to act carries, and which of it is usable now."""
    me = view.units[view.active]
    uses, at_cells = legal
    attacks = 0
    for slot in range(me.slot_count):
        ability, carried = tables.abilities[me.abilities[slot]], named.slot[slot]
        carried.cooldown, carried.range = me.cooldowns[slot], ability.gist.reach
        carried.energy, carried.mana = ability.energy, ability.mana
        carried.force, carried.healing = ability.gist.force, ability.gist.healing
        targets = uses >> UNITS * slot & 0b111111
        if at_cells >> slot & 1 and ability.gist.radius != NONE:
            targets = _within_reach(view, tables, me, ability)
        for enemy in range(TEAM_SIZE):
            reaches = carried.reaches[enemy] = targets >> TEAM_SIZE * (1 - me.team) + enemy & 1
            attacks += reaches
        if at_cells >> slot & 1:
            targets = list_cells(view, tables, me, slot, work.legal, 0)
        carried.usable = targets != 0
        _encode_use(ability, carried, named)
    named.legal_attacks = attacks


@kernel
def _within_reach(view: State, tables: Tables, me: Unit, ability: Ability) -> int:
    """The units in sight that an area could cover."""
    units = 0
    for index in range(UNITS):
        units |= (
            int(sight_distance(view, tables, me.cell, view.units[index].cell) <= ability.gist.reach) << index
        )
    return units & view.alive


@inlined
def _encode_use(ability: Ability, carried: Features, named: Features) -> None:
    """It multiplies by `usable` rather than test it, since random play defeats branch prediction."""
    usable, tags = carried.usable, np.float32(0)
    named.best_force = max(named.best_force, usable * carried.force)
    named.best_healing = max(named.best_healing, usable * carried.healing)
    for deed in range(_DEEDS):
        tags += ability.use_class[OFFENSIVE + deed]
    for deed in range(_DEEDS):
        tag = carried.use_class[deed] = ability.use_class[OFFENSIVE + deed]
        named.can[OFFENSIVE + deed] += usable * tag
        named.can_purely[deed] += usable * tag * np.float32(tags == tag)
    for deed in range(1, _DEEDS):
        named.can_attack_with[deed - 1] += usable * carried.use_class[0] * carried.use_class[deed]


@entry
def _encode_one(view: Array, tables: Array, work: Array, named: Array, values: Array) -> None:
    encode_view(view[0], tables[0], work[0], legal_uses(view[0], tables[0]), named[0], values)


def encode(view: View) -> Array:
    """float32[520], each in [0, 1] and named in FEATURE_NAMES."""
    if not isinstance(view, View):
        raise DataError("encode takes a view, such as battle.view(battle.team_to_act)")
    values = np.empty(FEATURE_COUNT, np.float32)
    _encode_one(
        view.state, view.rules.tables, this_thread.scratch.work, np.frombuffer(values, FEATURES), values
    )
    return values
