"""Strikes, and the delivery of their damage through dodge, redirection, reflection and block.

The rules describe delivery recursively, but it cannot nest deeper than the layers here: a guardian
never redirects, and a reflection is never reflected.
"""

from arena.engine.rules.dice import roll, succeeds
from arena.engine.rules.effects import drop_last_effect, fire
from arena.engine.rules.pools import crit_multiplier
from arena.engine.rules.pressure import burn, frenzy
from arena.engine.rules.stats import floor, refresh, rounded
from arena.engine.state.lookups import effect_of
from arena.engine.state.records import EMPTY, State, Unit
from arena.engine.state.tables import Step, Tables
from arena.engine.state.vocabulary import (
    BLOCK,
    DODGE,
    HIT,
    MAGIC_IMMUNE,
    MAGIC_RESIST,
    NONE,
    ON_DAMAGE,
    ON_MISS,
    PHYSICAL_IMMUNE,
    PHYSICAL_RESIST,
    REDIRECTS,
    REFLECTS,
    SPELL_POWER,
)
from arena.engine.state.work import (
    BLOCK_ROLL,
    BLOCKED,
    CRITICAL,
    DAMAGED,
    DIED,
    DODGE_ROLL,
    DODGED,
    HIT_ROLL,
    IMMUNE,
    MISSED,
    REDIRECTED,
    REFLECTED,
    SCORCHED,
    WEAPON_ROLL,
    Frame,
    Work,
    mention,
    report,
)
from arena.jit.kernel import kernel

_BLOW_GUARDIANS, _MIRRORS, _REFLECTION_GUARDIANS = range(3)


@kernel
def weapon_damage(battle: State, work: Work, caster: Unit, multiple: float) -> float:
    low, high = multiple * caster.min_damage, multiple * caster.max_damage
    return low + floor(roll(battle, work, WEAPON_ROLL, 1.0) * (high - low + 1))


@kernel
def hits(battle: State, tables: Tables, work: Work, caster: Unit, subject: Unit) -> bool:
    if succeeds(battle, work, HIT_ROLL, caster.stats[HIT]):
        work.odds *= caster.stats[HIT]
        return True
    report(work, MISSED, subject, caster.index, NONE, 0, 0)
    fire(battle, tables, work, caster, ON_MISS)
    return False


@kernel
def strike(battle: State, tables: Tables, work: Work, frame: Frame, step: Step, subject: Unit) -> int:
    """Strike one subject with the frame's raw amounts. Return `dealt`, or 0 if nothing landed."""
    caster = battle.units[frame.caster]
    if step.aimed and not hits(battle, tables, work, caster, subject):
        return 0
    physical, magic = frame.physical, frame.magic
    crit = crit_multiplier(battle, work, caster)
    if crit > 1:
        physical, magic = float(rounded(physical * crit)), float(rounded(magic * crit))
    dealt = 0
    if not subject.traits & PHYSICAL_IMMUNE:
        dealt += rounded(physical * (1 - subject.stats[PHYSICAL_RESIST]))
    if not subject.traits & MAGIC_IMMUNE:
        dealt += rounded(magic * (1 - subject.stats[MAGIC_RESIST]))
    if dealt == 0:
        report(work, IMMUNE, subject, caster.index, work.cause, 0, 0)
    if not _reaches(battle, work, caster, subject, float(dealt), step.avoidable):
        return 0
    if step.avoidable:
        work.odds *= 1 - subject.stats[DODGE]
    amount = float(dealt)
    if subject.traits & (REDIRECTS | REFLECTS):
        amount = _redirect_and_reflect(battle, tables, work, caster, subject, amount, step.avoidable)
    _land(battle, tables, work, caster, subject, amount, step.avoidable, CRITICAL if crit > 1 else 0)
    return dealt


@kernel
def _reaches(battle: State, work: Work, source: Unit, victim: Unit, amount: float, avoidable: bool) -> bool:
    if victim.health == 0 or amount == 0:
        return False
    if avoidable and succeeds(battle, work, DODGE_ROLL, victim.stats[DODGE]):
        report(work, DODGED, victim, source.index, NONE, 0, 0)
        return False
    return True


@kernel
def _note_shares(tables: Tables, work: Work, unit: Unit, trait: int, layer: int) -> int:
    """List the redirecting or reflecting buffs now, since the damage may change the unit's effects."""
    count = 0
    for place in range(unit.buff_count):
        held = unit.effects[place]
        if effect_of(tables, held).traits & trait:
            work.shares[layer, count] = effect_of(tables, held).share
            work.guardians[layer, count] = held.caster
            count += 1
    return count


@kernel
def _guards(battle: State, work: Work, source: Unit, guardian: Unit, share: float, avoidable: bool) -> bool:
    return not guardian.traits & REDIRECTS and _reaches(battle, work, source, guardian, share, avoidable)


@kernel
def _redirect_and_reflect(
    battle: State, tables: Tables, work: Work, source: Unit, victim: Unit, amount: float, avoidable: bool
) -> float:
    """Return what is left for the victim."""
    for place in range(_note_shares(tables, work, victim, REDIRECTS, _BLOW_GUARDIANS)):
        share = amount * work.shares[_BLOW_GUARDIANS, place]
        amount -= share
        guardian = battle.units[work.guardians[_BLOW_GUARDIANS, place]]
        if _guards(battle, work, source, guardian, share, avoidable):
            _reflect(battle, tables, work, source, guardian, share)
            _land(battle, tables, work, source, guardian, share, avoidable, REDIRECTED)
    _reflect(battle, tables, work, source, victim, amount)
    return amount


@kernel
def _reflect(battle: State, tables: Tables, work: Work, source: Unit, victim: Unit, amount: float) -> None:
    for mirror in range(_note_shares(tables, work, victim, REFLECTS, _MIRRORS)):
        returned = amount * work.shares[_MIRRORS, mirror] * (1 + victim.stats[SPELL_POWER])
        if victim.health == 0 or source.traits & REFLECTS:
            continue
        if not _reaches(battle, work, victim, source, returned, True):
            continue
        for place in range(_note_shares(tables, work, source, REDIRECTS, _REFLECTION_GUARDIANS)):
            share = returned * work.shares[_REFLECTION_GUARDIANS, place]
            returned -= share
            guardian = battle.units[work.guardians[_REFLECTION_GUARDIANS, place]]
            if _guards(battle, work, victim, guardian, share, True):
                _land(battle, tables, work, victim, guardian, share, True, REFLECTED | REDIRECTED)
        _land(battle, tables, work, victim, source, returned, True, REFLECTED)


@kernel
def _land(
    battle: State,
    tables: Tables,
    work: Work,
    source: Unit,
    victim: Unit,
    amount: float,
    avoidable: bool,
    how: int,
) -> None:
    if victim.health == 0:  # its own reflection can be redirected back to it
        return
    if avoidable and succeeds(battle, work, BLOCK_ROLL, victim.stats[BLOCK]):
        amount -= rounded(amount * 1.5 * victim.stats[BLOCK])
        how |= BLOCKED
    # Only here, so that what grows with `dealt`, such as a bleed, does not rise twice.
    lost = min(victim.health, max(0, rounded(amount * frenzy(tables, battle.turn))))
    victim.health -= lost
    report(work, DAMAGED, victim, source.index, work.cause, lost, how)
    fire(battle, tables, work, source, ON_DAMAGE)
    _suffer(battle, tables, work, victim)


@kernel
def scorch(battle: State, tables: Tables, work: Work, unit: Unit) -> None:
    """Burn a unit that stands in the blaze. Nothing resists, dodges or redirects it."""
    lost = min(unit.health, burn(tables, unit, tables.ring[unit.cell], battle.turn))
    if lost:
        unit.health -= lost
        report(work, SCORCHED, unit, NONE, NONE, lost, 0)
        _suffer(battle, tables, work, unit)


@kernel
def _suffer(battle: State, tables: Tables, work: Work, victim: Unit) -> None:
    fire(battle, tables, work, victim, ON_DAMAGE)
    if victim.health == 0:
        _die(battle, tables, work, victim)


@kernel
def _die(battle: State, tables: Tables, work: Work, unit: Unit) -> None:
    while unit.effect_count:
        drop_last_effect(unit)
    unit.buff_count = 0
    battle.alive &= ~(1 << unit.index)
    battle.board[unit.cell] = EMPTY
    refresh(battle, tables, unit)
    mention(work, DIED, unit)
