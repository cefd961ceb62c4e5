"""An action's `useClass` in a position: which of the seven behaviours it would be an instance of."""

from arena.engine.rules.board import distance, in_sight, sight_distance
from arena.engine.rules.legality import find_slot
from arena.engine.rules.pressure import rings_ablaze
from arena.engine.rules.subjects import holds
from arena.engine.state.lookups import ability_in, effect_of, unit_to_act
from arena.engine.state.records import NOWHERE, Array, State, Unit
from arena.engine.state.tables import Ability, Tables
from arena.engine.state.vocabulary import (
    AIMS,
    ALLY,
    ANY,
    AT_UNIT,
    BEHAVIOURS,
    BUFF,
    CONTROL,
    DEFENSIVE,
    DEFENSIVE_MOVE,
    DISPEL,
    END_TURN,
    GAIN,
    MOVE_VERB,
    NONE,
    OFFENSIVE,
    OFFENSIVE_MOVE,
    OTHER_ALLY,
    REMOVE,
    STEAL,
    TEAM_SIZE,
    UNITS,
    WEAKENING,
    WHEN,
)
from arena.engine.state.work import NEARBY
from arena.jit.kernel import inlined, kernel, unsigned

_BLIND = 2  # cells added to a gap when a wall is in the way
_ABLAZE = 4  # and for each ring between the cell and ground that is safe for a round


@inlined
def best_ranges(tables: Tables, unit: Unit) -> tuple[int, int]:
    """The ranges of the unit's strongest attack, a ready one if it has any, and of its longest help for an ally.

    A unit with no attack keeps to range 1, and one with no help has a support range of NONE.
    """
    attack, strongest, support = 1, 0.0, NONE
    for slot in range(unit.slot_count):
        ability = ability_in(tables, unit, slot)
        strength = ability.gist.force * (1e-3 if unit.cooldowns[slot] else 1.0)
        attack = int(ability.gist.reach) if strength > strongest else attack
        strongest = max(strongest, strength)
        helps = (ability.target == ALLY) | (ability.target == OTHER_ALLY) | (ability.target == ANY)
        support = max(support, int(ability.range) if helps else NONE)
    return attack, support


@kernel
def known_cell(unit: Unit) -> int:
    """Where a view last places the unit; NOWHERE if it was never seen."""
    return unit.last_seen if unit.cell == NOWHERE else unit.cell


@inlined
def _miss(battle: State, tables: Tables, cell: int, there: int, reach: int) -> int:
    return abs(distance(tables, there, cell) - reach) + _BLIND * (not in_sight(battle, tables, cell, there))


@kernel
def _counts(other: Unit, unit: Unit, reach: int) -> bool:
    return (other.health > 0) & (other.index != unit.index) & (reach != NONE)


@kernel
def _rings_to_shun(battle: State, tables: Tables) -> int:
    return rings_ablaze(tables, battle.turn + UNITS - 1)


@kernel
def _heat(tables: Tables, rings: int, cell: int) -> int:
    return _ABLAZE * max(0, rings - tables.ring[unsigned(cell)])


@inlined
def gap(battle: State, tables: Tables, unit: Unit, cell: int, team: int, reach: int) -> int:
    """From this cell, how far the team's other living units are from lying at `reach`, summed.

    The blaze widens it, so that a step out of the fire is a move of both kinds and a step into it of neither.
    """
    total = _heat(tables, _rings_to_shun(battle, tables), cell)
    for index in range(team * TEAM_SIZE, team * TEAM_SIZE + TEAM_SIZE):
        other = battle.units[unsigned(index)]
        total += _counts(other, unit, reach) * _miss(battle, tables, cell, known_cell(other), reach)
    return total


@inlined
def fill_gaps(battle: State, tables: Tables, first: int, team: int, reach: int, gaps: Array) -> None:
    """The `gap` of the unit to act from NEARBY cells in order. Doing them together beats picking out nine."""
    unit, rings = unit_to_act(battle), _rings_to_shun(battle, tables)
    for place in range(NEARBY):
        gaps[place] = _heat(tables, rings, first + place) if rings else 0
    for index in range(team * TEAM_SIZE, team * TEAM_SIZE + TEAM_SIZE):
        other = battle.units[unsigned(index)]
        if _counts(other, unit, reach):
            there = known_cell(other)
            for place in range(NEARBY):
                gaps[place] += _miss(battle, tables, first + place, there, reach)


@kernel
def classify(battle: State, tables: Tables, codes: Array, count: int, classes: Array) -> None:
    """Fill a row of `classes` for each of the legal actions in `codes`. End turn is all zeros."""
    unit = unit_to_act(battle)
    attack, support = best_ranges(tables, unit)
    attack_gap = gap(battle, tables, unit, unit.cell, 1 - unit.team, attack)
    support_gap = gap(battle, tables, unit, unit.cell, unit.team, support)
    for place in range(count):
        tags, aim = classes[place], codes[place] % AIMS
        for behaviour in range(BEHAVIOURS):
            tags[behaviour] = 0
        if codes[place] == END_TURN:
            continue
        moves = codes[place] // AIMS == MOVE_VERB
        if not moves:
            ability = tables.abilities[unit.abilities[find_slot(unit, codes[place] // AIMS)]]
            moves = ability.jumps
            if aim >= AT_UNIT:
                _classify_use(tables, ability, unit, battle.units[aim - AT_UNIT], tags)
            elif ability.gist.radius != NONE:
                _classify_area(battle, tables, ability, aim, tags)
        if moves:
            tags[OFFENSIVE_MOVE] = gap(battle, tables, unit, aim, 1 - unit.team, attack) < attack_gap
            tags[DEFENSIVE_MOVE] = gap(battle, tables, unit, aim, unit.team, support) < support_gap


@kernel
def _classify_area(battle: State, tables: Tables, ability: Ability, cell: int, tags: Array) -> None:
    """It has its harmful tags if it covers an enemy, and its helpful ones if it covers an ally."""
    for index in range(UNITS):
        other = battle.units[index]
        if other.health and sight_distance(battle, tables, cell, other.cell) <= ability.gist.radius:
            is_ally = other.team == unit_to_act(battle).team
            for behaviour in range(OFFENSIVE, BEHAVIOURS):
                if (behaviour == DEFENSIVE or behaviour == GAIN) == is_ally:  # noqa: SIM109
                    tags[behaviour] = ability.use_class[behaviour]


@kernel
def _classify_use(tables: Tables, ability: Ability, caster: Unit, target: Unit, tags: Array) -> None:
    index, is_blocked = int(ability.steps), False
    while index != NONE and tables.steps[index].kind == WHEN and tables.steps[index].following == NONE:
        is_blocked |= not holds(tables.steps[index].condition, caster, target)
        index = int(tables.steps[index].then)
    if index != NONE and tables.steps[index].following == NONE:
        step = tables.steps[index]
        if step.kind == STEAL or step.kind == DISPEL or step.kind == REMOVE:
            if not is_blocked:
                _classify_lifting(
                    tables, target, BUFF if step.kind == STEAL else step.which, step.kind == STEAL, tags
                )
            return
    for behaviour in range(BEHAVIOURS):
        tags[behaviour] = ability.use_class[behaviour]
    if ability.target == ANY and target.team == caster.team:
        tags[OFFENSIVE] = tags[CONTROL] = tags[WEAKENING] = 0
    elif ability.target == ANY:
        tags[DEFENSIVE] = tags[GAIN] = 0


@kernel
def _classify_lifting(tables: Tables, target: Unit, effect_class: int, steals: bool, tags: Array) -> None:
    """An ability that only takes effects away is the opposite of those it may take, averaged."""
    count = 0
    for place in range(target.effect_count):
        effect = effect_of(tables, target.effects[place])
        if effect.traits & effect_class:
            count += 1
            is_buff = effect.traits & BUFF != 0
            tags[OFFENSIVE] += effect.use_class[DEFENSIVE]
            tags[WEAKENING] += effect.use_class[GAIN]
            tags[DEFENSIVE] += steals * effect.use_class[DEFENSIVE] if is_buff else 1
            tags[GAIN] += steals * effect.use_class[GAIN]
    for behaviour in range(BEHAVIOURS):
        tags[behaviour] /= max(1, count)
