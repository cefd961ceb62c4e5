"""Paying and regaining health, mana and energy."""

from arena.engine.rules.dice import succeeds
from arena.engine.rules.stats import rounded
from arena.engine.state.records import State, Unit
from arena.engine.state.vocabulary import CRIT, FREE_MANA, HEALTH, LUCK, MANA, SPELL_POWER
from arena.engine.state.work import CRIT_ROLL, CRITICAL, HEALED, LUCK_ROLL, LUCKY, Work, mention, report
from arena.jit.kernel import kernel


@kernel
def pay_energy(battle: State, work: Work, unit: Unit, cost: int) -> None:
    if succeeds(battle, work, LUCK_ROLL, unit.stats[LUCK]):
        mention(work, LUCKY, unit)
    else:
        unit.energy -= cost


@kernel
def pay_mana(unit: Unit, cost: int) -> int:
    """Return the mana lost."""
    paid = 0 if unit.traits & FREE_MANA else min(unit.mana, cost)
    unit.mana -= paid
    return paid


@kernel
def restore(unit: Unit, pool: int, amount: int) -> int:
    """Return what the unit gained."""
    if pool == HEALTH:
        gained = min(amount, unit.max_health - unit.health)
        unit.health += gained
    elif pool == MANA:
        gained = min(amount, unit.max_mana - unit.mana)
        unit.mana += gained
    else:
        gained = min(amount, unit.max_energy - unit.energy)
        unit.energy += gained
    return gained


@kernel
def crit_multiplier(battle: State, work: Work, caster: Unit) -> float:
    """Roll for a crit; 1 if there is none."""
    return 1.5 + caster.stats[CRIT] if succeeds(battle, work, CRIT_ROLL, caster.stats[CRIT]) else 1.0


@kernel
def heal(battle: State, work: Work, healer: Unit, subject: Unit, amount: float) -> None:
    crit = crit_multiplier(battle, work, healer)
    gained = restore(subject, HEALTH, rounded(amount * (1 + healer.stats[SPELL_POWER]) * crit))
    report(work, HEALED, subject, healer.index, work.cause, gained, CRITICAL if crit > 1 else 0)
