"""The course of one action."""

from arena.engine.rules.effects import fire
from arena.engine.rules.frames import push
from arena.engine.rules.legality import find_slot
from arena.engine.rules.movement import approach, relocate
from arena.engine.rules.pools import pay_energy, pay_mana
from arena.engine.rules.stats import remember
from arena.engine.rules.steps import run_steps
from arena.engine.rules.turns import end_turn, judge
from arena.engine.state.lookups import unit_to_act
from arena.engine.state.records import State, Unit
from arena.engine.state.tables import Tables
from arena.engine.state.vocabulary import (
    ACTIONS_PER_TURN,
    AIMS,
    AT_UNIT,
    END_TURN,
    IMMOBILIZED,
    INVISIBLE,
    MOVE_VERB,
    NONE,
    ON_CAST,
    ON_MISS,
    ONGOING,
)
from arena.engine.state.work import CAST, CHARGED, ENDED, FIZZLED, TURN_BEGAN, WALKED, Work, mention, report
from arena.jit.kernel import kernel


@kernel
def play(battle: State, tables: Tables, work: Work, code: int) -> None:
    """Carry out a legal action."""
    work.event_count = 0
    work.odds = 1.0
    unit = unit_to_act(battle)
    verb, aim = code // AIMS, code % AIMS
    if code != END_TURN:
        battle.actions_taken += 1
        if verb == MOVE_VERB:
            pay_energy(battle, work, unit, unit.move_cost)
            relocate(battle, work, unit, aim, WALKED)
        else:
            _use(battle, tables, work, unit, find_slot(unit, verb), aim)
            judge(battle, tables)
    # A fizzled charge is free, so without the cap a deterministic AI could loop for ever.
    if code == END_TURN or (battle.actions_taken >= ACTIONS_PER_TURN and battle.reason == ONGOING):
        end_turn(battle, tables, work)
        judge(battle, tables)
        if battle.reason == ONGOING:
            report(work, TURN_BEGAN, unit_to_act(battle), NONE, NONE, battle.turn, 0)
    if battle.reason != ONGOING:
        report(work, ENDED, unit, battle.winner, NONE, 0, battle.reason)


@kernel
def _use(battle: State, tables: Tables, work: Work, caster: Unit, slot: int, aim: int) -> None:
    row = caster.abilities[slot]
    ability = tables.abilities[row]
    subject = battle.units[aim - AT_UNIT if aim >= AT_UNIT else caster.index]
    in_the_open = not caster.traits & INVISIBLE
    report(work, CAST, caster, subject.index, row, NONE if aim >= AT_UNIT or ability.jumps else aim, 0)
    fizzles = ability.charges and (
        caster.traits & IMMOBILIZED != 0 or not approach(battle, tables, work, caster, subject, CHARGED)
    )
    if not fizzles:
        pay_energy(battle, work, caster, ability.energy)
        pay_mana(caster, ability.mana)
        caster.cooldowns[slot] = ability.cooldown
    if in_the_open:
        remember(battle, caster, slot)
    if fizzles:
        mention(work, FIZZLED, caster)
    else:
        work.slot, work.aim = slot, aim
        push(work, ability.steps, caster.index, subject)
        run_steps(battle, tables, work)
        work.slot = NONE
    fire(battle, tables, work, caster, ON_MISS if fizzles else ON_CAST)
