"""The interpreter of the steps that abilities and effects are written in."""

from arena.engine.rules.damage import hits, strike, weapon_damage
from arena.engine.rules.dice import roll
from arena.engine.rules.effects import apply_effect, dispel, remove_all, steal
from arena.engine.rules.frames import NOT_BEGUN, push_nested
from arena.engine.rules.movement import approach, knock_back, relocate
from arena.engine.rules.pools import heal, pay_mana, restore
from arena.engine.rules.stats import rounded
from arena.engine.rules.subjects import amount_of, holds, select
from arena.engine.state.records import State, Unit
from arena.engine.state.tables import Step, Tables
from arena.engine.state.vocabulary import (
    APPLY,
    ATTACK_POWER,
    BURN_MANA,
    CHANCE,
    DISPEL,
    HEAL,
    JUMP,
    KNOCK_BACK,
    LAST_PULSE,
    MANA,
    NONE,
    PULL,
    REMOVE,
    RESET_COOLDOWN,
    RESTORE,
    SPELL_POWER,
    STEAL,
    STRIKE,
    TO_HIT,
    WHEN,
)
from arena.engine.state.work import (
    BURNED,
    CHANCE_ROLL,
    DISPELLED,
    JUMPED,
    OVERFLOWED,
    PULLED,
    READY,
    RESTORED,
    Frame,
    Work,
    mention,
    report,
)
from arena.jit.kernel import kernel

# A mod can write effects that feed each other without end. Past this many steps the rest is dropped.
STEP_LIMIT = 2000


@kernel
def run_steps(battle: State, tables: Tables, work: Work) -> None:
    """Run what has been pushed, to the end."""
    taken = 0
    while work.depth:
        frame = work.frames[work.depth - 1]
        step = tables.steps[frame.step]
        if frame.queue == NOT_BEGUN:
            _begin(battle, tables, work, frame, step)
        if frame.queue == 0:
            frame.step = step.following
            frame.queue = NOT_BEGUN
            work.depth -= frame.step == NONE
            continue
        subject = battle.units[(frame.queue & 7) - 1]
        frame.queue >>= 3
        work.odds = frame.odds
        work.cause = frame.cause
        _perform(battle, tables, work, frame, step, subject)
        taken += 1
        if taken == STEP_LIMIT:
            mention(work, OVERFLOWED, subject)
            work.depth = 0
    work.odds = 1.0


@kernel
def _begin(battle: State, tables: Tables, work: Work, frame: Frame, step: Step) -> None:
    """Fix the subjects and, for a strike, the raw amounts that they all share."""
    frame.queue = select(battle, tables, work, frame, step)
    if step.kind == STRIKE:
        caster, subject = battle.units[frame.caster], battle.units[frame.subject]
        frame.physical = amount_of(tables, step.physical, frame, subject) * (1 + caster.stats[ATTACK_POWER])
        frame.magic = amount_of(tables, step.magic, frame, subject) * (1 + caster.stats[SPELL_POWER])
        if step.weapon:
            frame.physical += weapon_damage(
                battle, work, caster, amount_of(tables, step.amount, frame, subject)
            )


@kernel
def _perform(battle: State, tables: Tables, work: Work, frame: Frame, step: Step, subject: Unit) -> None:
    caster = battle.units[frame.caster]
    if step.kind == STRIKE:
        dealt = strike(battle, tables, work, frame, step, subject)
        if dealt:
            push_nested(work, step.then, frame, subject, dealt)
    elif step.kind == TO_HIT:
        if hits(battle, tables, work, caster, subject):
            push_nested(work, step.then, frame, subject, frame.dealt)
    elif step.kind == WHEN:
        if step.condition.kind == CHANCE:
            is_met = roll(battle, work, CHANCE_ROLL, step.condition.chance) < step.condition.chance
        elif step.condition.kind == LAST_PULSE:
            is_met = frame.left == 1
        else:
            is_met = holds(step.condition, caster, subject)
        push_nested(work, step.then if is_met else step.otherwise, frame, subject, frame.dealt)
    elif subject.health:  # nothing below touches the dead
        _affect(battle, tables, work, step, caster, subject, amount_of(tables, step.amount, frame, subject))


@kernel
def _affect(
    battle: State, tables: Tables, work: Work, step: Step, caster: Unit, subject: Unit, amount: float
) -> None:
    whole = rounded(amount)
    if step.kind == APPLY:
        apply_effect(battle, tables, work, step.which, caster.index, subject, whole)
    elif step.kind == HEAL:
        heal(battle, work, caster, subject, amount)
    elif step.kind == RESTORE:
        report(
            work, RESTORED, subject, caster.index, work.cause, restore(subject, step.which, whole), step.which
        )
    elif step.kind == BURN_MANA:
        report(work, BURNED, subject, caster.index, work.cause, pay_mana(subject, whole), MANA)
    elif step.kind == DISPEL:
        dispel(battle, tables, work, subject, step.which, whole)
    elif step.kind == REMOVE:
        remove_all(battle, tables, work, subject, step.which, DISPELLED)
    elif step.kind == STEAL:
        steal(battle, tables, work, caster, subject)
    elif step.kind == KNOCK_BACK:
        knock_back(battle, work, caster, subject)
    elif step.kind == PULL:
        approach(battle, tables, work, subject, caster, PULLED)
    elif step.kind == JUMP and caster.health:
        relocate(battle, work, caster, work.aim, JUMPED)
    elif step.kind == RESET_COOLDOWN and caster.health:
        caster.cooldowns[work.slot] = 0
        report(work, READY, caster, NONE, caster.abilities[work.slot], 0, 0)
