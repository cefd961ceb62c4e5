"""A view as a network's inputs, relative to the unit to act. For team 1, x and y are swapped."""

from typing import Any

import numpy as np

from arena.engine.battle import View
from arena.engine.observation.action_ids import TURNED, UNIT_AT
from arena.engine.observation.behaviours import best_ranges, fill_gaps, known_cell
from arena.engine.observation.features import FEATURES, IS_WHOLE, ROLE_FLAGS, SCALES, WINDOW
from arena.engine.rules.bits import lowest_bit
from arena.engine.rules.board import HALF, distance, in_sight, neighbour, sight_distance
from arena.engine.rules.legality import Uses, legal_uses, list_cells, open_steps
from arena.engine.rules.secrecy import conceal
from arena.engine.rules.turns import survivors
from arena.engine.scratch import this_thread
from arena.engine.state.lookups import ability_in, effect_of, unit_to_act
from arena.engine.state.records import CELLS, NOWHERE, OFF_BOARD, PLACES, SIDE, Array, State, Unit
from arena.engine.state.tables import NO_ABILITY, Ability, Tables
from arena.engine.state.vocabulary import (
    ATTACK_POWER,
    BEHAVIOURS,
    CRIT,
    DEFENSIVE_MOVE,
    DODGE,
    FEATURE_COUNT,
    HIT,
    MAGIC_RESIST,
    NONE,
    OFFENSIVE,
    OFFENSIVE_MOVE,
    PHYSICAL_RESIST,
    SLOTS,
    SPELL_POWER,
    STATUS_NAMES,
    TEAM_SIZE,
    UNITS,
)
from arena.engine.state.work import NEARBY, Work
from arena.errors import DataError
from arena.jit.kernel import entry, inlined, kernel, unsigned

type Features = Any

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
def encode_view(view: State, tables: Tables, work: Work, legal: Uses, values: Array) -> None:
    """Encode a concealed battle."""
    words, named = work.features, work.features.view(FEATURES)[0]
    me = unit_to_act(view)
    named.turns_left = tables.turn_limit - view.turn
    named.allies_alive, named.enemies_alive = survivors(view, me.team), survivors(view, 1 - me.team)
    named.actions_taken = view.actions_taken
    named.energy = me.energy
    named.energy_share = _share(me.energy, me.max_energy)
    named.steps_affordable = me.energy // max(1, me.move_cost)
    _encode_units(view, tables, named)
    _encode_steps(view, tables, work, named)
    _encode_slots(view, tables, work, legal, named)
    window = _WINDOWS[me.team, known_cell(me)]
    low, high = view.walls[0], view.walls[1] | 1 << OFF_BOARD - HALF
    for place in range(_WINDOWS.shape[2]):
        cell = int(window[place])
        named.blocked[place] = (low if cell < HALF else high) >> (cell if cell < HALF else cell - HALF) & 1
    for feature in range(FEATURE_COUNT):
        word = np.int32(words[feature])
        raw = np.float32(word) if IS_WHOLE[feature] else word.view(np.float32)
        values[feature] = min(np.float32(1), max(np.float32(0), raw * SCALES[feature]))
        words[feature] = 0


@kernel
def encode_copy(copy: State, tables: Tables, work: Work, legal: Uses, values: Array) -> None:
    """Turn a copy of a battle into the view of the team to act, and encode that."""
    conceal(copy, copy.active // TEAM_SIZE)
    encode_view(copy, tables, work, legal, values)


@kernel
def _encode_units(view: State, tables: Tables, named: Features) -> None:
    me, order = unit_to_act(view), UNIT_AT[view.active]
    spots = _SPOTS[me.team]
    my_x, my_y = spots[known_cell(me), 0], spots[known_cell(me), 1]
    nearest_enemy, weakest_enemy, weakest_ally = SIDE, np.float32(1), np.float32(1)
    for place in range(UNITS):
        unit = view.units[unsigned(order[place])]
        if unit.health == 0:
            continue
        health, cell = _share(unit.health, unit.max_health), known_cell(unit)
        x, y = spots[unsigned(cell), 0], spots[unsigned(cell), 1]
        named.health[place], named.unit[place].x, named.unit[place].y = health, x, y
        _encode_unit(view, tables, unit, named.unit[place])
        if place == 0:
            continue
        other, apart = named.other[place - 1], distance(tables, me.cell, cell)
        other.alive, other.distance = 1, apart
        other.in_sight = (unit.cell != NOWHERE) & in_sight(view, tables, me.cell, cell)
        other.dx, other.dy = x - my_x + SIDE - 1, y - my_y + SIDE - 1
        if place < TEAM_SIZE:
            weakest_ally = min(weakest_ally, health)
            continue
        weakest_enemy, nearest_enemy = min(weakest_enemy, health), min(nearest_enemy, apart)
        enemy = place - TEAM_SIZE
        for ally in range(1, TEAM_SIZE):
            named.ally_to_enemy[(ally - 1) * TEAM_SIZE + enemy] = _apart(
                tables, cell, view.units[unsigned(order[ally])]
            )
        following = view.units[unsigned(order[place + 1 if place + 1 < UNITS else TEAM_SIZE])]
        named.enemy_to_next[enemy] = _apart(tables, cell, following)
    named.nearest_enemy, named.weakest_enemy, named.weakest_ally = nearest_enemy, weakest_enemy, weakest_ally


@kernel
def _share(part: int, whole: int) -> np.float32:
    return np.float32(part) / np.float32(whole)


@inlined
def _apart(tables: Tables, cell: int, other: Unit) -> int:
    return distance(tables, cell, known_cell(other)) * (other.health > 0)


@inlined
def _encode_unit(view: State, tables: Tables, unit: Unit, named: Features) -> None:
    named.health_points = unit.health
    named.mana = _share(unit.mana, unit.max_mana)
    named.initiative_points = unit.initiative_points
    for which in range(3):
        named.attribute[which] = unit.attributes[which]
    if unit.role < ROLE_FLAGS:
        named.role[unsigned(unit.role)] = 1
    for status in range(_STATUSES if unit.traits & (1 << _STATUSES) - 1 else 0):
        named.status[status] = unit.traits >> status & 1
    harm_to_come = healing_to_come = 0.0
    for place in range(unit.effect_count):
        held = unit.effects[place]
        effect = effect_of(tables, held)
        weight = (int(held.left) if held.left else _PERMANENT) * int(held.stacks)
        power, pulses = 1 + view.units[unsigned(held.caster)].stats[SPELL_POWER], weight - held.stacks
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
        row, cooldown = int(unit.abilities[slot]), int(unit.cooldowns[slot])
        row = row if (slot < unit.slot_count) & (cooldown == 0) else NO_ABILITY
        ready += tables.forces[unsigned(row)]
        cooldowns += cooldown
    named.ready_force, named.cooldown_total = ready, cooldowns


@kernel
def _encode_steps(view: State, tables: Tables, work: Work, named: Features) -> None:
    """How far the unit to act is from its best ranges, and what each step would do about that."""
    me = unit_to_act(view)
    here, team, steps = int(me.cell), int(me.team), open_steps(view, tables)
    attack, support = best_ranges(tables, me)
    named.attack_range, named.support_range = attack, support
    first, attack_gaps, support_gaps = (
        max(0, min(here - SIDE - 1, PLACES - NEARBY)),
        work.gaps[0],
        work.gaps[1],
    )
    fill_gaps(view, tables, first, 1 - team, attack, attack_gaps)
    fill_gaps(view, tables, first, team, support, support_gaps)
    attack_gap = named.attack_gap = attack_gaps[unsigned(here - first)]
    support_gap = named.support_gap = support_gaps[unsigned(here - first)]
    closer = nearer = 0
    for direction in range(8 if steps else 0):
        legal, step = steps >> direction & 1, named.step[unsigned(TURNED[unsigned(team), direction])]
        place = unsigned(legal * (neighbour(tables, here, direction) - first))
        attack_gain, support_gain = attack_gap - attack_gaps[place], support_gap - support_gaps[place]
        step.legal, step.attack_gain, step.support_gain = (
            legal,
            legal * (5 + attack_gain),
            legal * (5 + support_gain),
        )
        closer, nearer = closer | legal & (attack_gain > 0), nearer | legal & (support_gain > 0)
    named.can[OFFENSIVE_MOVE], named.can[DEFENSIVE_MOVE] = closer, nearer


@kernel
def _encode_slots(view: State, tables: Tables, work: Work, legal: Uses, named: Features) -> None:
    """What the unit to act carries, and which of it is usable now."""
    me = unit_to_act(view)
    for slot in range(me.slot_count):
        ability, carried = ability_in(tables, me, slot), named.slot[slot]
        carried.cooldown, carried.range = me.cooldowns[slot], ability.gist.reach
        carried.energy, carried.mana = ability.energy, ability.mana
        carried.force, carried.healing = ability.gist.force, ability.gist.healing
        for deed in range(_DEEDS):
            carried.use_class[deed] = ability.use_class[OFFENSIVE + deed]
    uses, at_cells = legal
    while uses:
        slot = lowest_bit(uses) // UNITS
        targets, uses = uses >> UNITS * slot & 0b111111, uses & ~(0b111111 << UNITS * slot)
        _encode_use(me, slot, targets, True, named)
    while at_cells:
        slot, at_cells = lowest_bit(at_cells), at_cells & at_cells - 1
        ability = ability_in(tables, me, slot)
        targets = 0 if ability.gist.radius == NONE else _within_reach(view, tables, me, ability)
        _encode_use(me, slot, targets, list_cells(view, tables, me, slot, work.legal, 0) > 0, named)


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
def _encode_use(me: Unit, slot: int, targets: int, is_usable: bool, named: Features) -> None:
    carried, tags = named.slot[unsigned(slot)], np.float32(0)
    for enemy in range(TEAM_SIZE):
        reaches = carried.reaches[enemy] = targets >> TEAM_SIZE * (1 - me.team) + enemy & 1
        named.legal_attacks += reaches
    if not is_usable:
        return
    carried.usable = 1
    named.best_force = max(named.best_force, carried.force)
    named.best_healing = max(named.best_healing, carried.healing)
    for deed in range(_DEEDS):
        tags += carried.use_class[deed]
    for deed in range(_DEEDS):
        tag = carried.use_class[deed]
        named.can[OFFENSIVE + deed] += tag
        named.can_purely[deed] += tag if tags == tag else np.float32(0)
    for deed in range(1, _DEEDS):
        named.can_attack_with[deed - 1] += carried.use_class[0] * carried.use_class[deed]


@entry
def _encode_one(view: Array, tables: Array, work: Array, values: Array) -> None:
    encode_view(view[0], tables[0], work[0], legal_uses(view[0], tables[0]), values)


def encode(view: View) -> Array:
    """float32[520], each in [0, 1] and named in FEATURE_NAMES."""
    if not isinstance(view, View):
        raise DataError("encode takes a view, such as battle.view(battle.team_to_act)")
    values = np.empty(FEATURE_COUNT, np.float32)
    _encode_one(view.state, view.rules.tables, this_thread.scratch.work, values)
    return values
