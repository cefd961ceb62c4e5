"""What a step reads: whom it selects, whether a condition holds, and what a value comes to."""

from arena.engine.rules.board import sight_distance
from arena.engine.rules.effects import find_effect
from arena.engine.state.records import State, Unit
from arena.engine.state.tables import Condition, Step, Tables, Value
from arena.engine.state.vocabulary import (
    AGE,
    ALWAYS,
    AMOUNT,
    AT_MOST_HALF,
    CASTER,
    CONSTANT,
    COOLDOWN_TOTAL,
    DEALT,
    FRIENDS,
    IS_ALLY,
    LACKS,
    MAX_ENERGY,
    MAX_HEALTH,
    MAX_MANA,
    NONE,
    OTHER_FOES,
    STACKS,
    SUBJECT,
    TEAM,
    TEAM_SIZE,
    UNITS,
    WITHOUT,
)
from arena.engine.state.work import Frame, Work
from arena.jit.kernel import kernel


@kernel
def team_mask(team: int) -> int:
    return 0b111 << TEAM_SIZE * team


@kernel
def select(battle: State, tables: Tables, work: Work, frame: Frame, step: Step) -> int:
    """A queue of subjects: each index + 1 in three bits, the first lowest."""
    if step.selector == SUBJECT:
        return frame.subject + 1
    if step.selector == CASTER:
        return frame.caster + 1
    team = battle.units[frame.caster].team
    is_friendly = step.selector == TEAM or step.selector == FRIENDS
    chosen = battle.alive & team_mask(team if is_friendly else 1 - team)
    if step.selector != TEAM:
        centre = battle.units[frame.caster if step.around_caster else frame.subject]
        cell = int(work.aim) if step.around_aim else int(centre.cell)
        if step.selector == OTHER_FOES:
            chosen &= ~(1 << (int(battle.board[cell]) if step.around_aim else int(centre.index)))
        for index in range(UNITS):
            if sight_distance(battle, tables, cell, battle.units[index].cell) > step.radius:
                chosen &= ~(1 << index)
    queue = 0
    while chosen:
        last, last_key = 0, -1
        for index in range(UNITS):
            key = index if step.selector == TEAM else battle.units[index].cell
            if chosen >> index & 1 and key > last_key:
                last, last_key = index, key
        queue = queue << 3 | last + 1
        chosen &= ~(1 << last)
    return queue


@kernel
def holds(condition: Condition, caster: Unit, subject: Unit) -> bool:
    """Test a condition that needs neither dice nor an effect under way."""
    if condition.kind == WITHOUT:
        return subject.traits & condition.which == 0
    if condition.kind == LACKS:
        return find_effect(subject, condition.which, NONE) == NONE
    if condition.kind == IS_ALLY:
        return subject.team == caster.team
    if condition.kind == AT_MOST_HALF:
        return 2 * subject.health <= subject.max_health
    return condition.kind == ALWAYS


@kernel
def amount_of(tables: Tables, value: Value, frame: Frame, subject: Unit) -> float:
    if value.variable == CONSTANT:
        return value.constant
    return max(0.0, value.constant + value.factor * _variable(tables, value.variable, frame, subject))


@kernel
def _variable(tables: Tables, variable: int, frame: Frame, subject: Unit) -> int:
    if variable == STACKS:
        return frame.stacks
    if variable == AMOUNT:
        return frame.amount
    if variable == AGE:
        return tables.effects[frame.cause].duration - frame.left
    if variable == DEALT:
        return frame.dealt
    if variable == MAX_HEALTH:
        return subject.max_health
    if variable == MAX_MANA:
        return subject.max_mana
    if variable == MAX_ENERGY:
        return subject.max_energy
    total = 0
    if variable == COOLDOWN_TOTAL:
        for slot in range(subject.slot_count):
            total += int(subject.cooldowns[slot])
    else:
        for place in range(subject.effect_count):
            total += int(subject.effects[place].stacks)
    return total
