"""Gaining and losing buffs and debuffs."""

from arena.engine.rules.dice import roll
from arena.engine.rules.frames import push_effect
from arena.engine.rules.stats import refresh
from arena.engine.state.lookups import effect_of
from arena.engine.state.records import MAX_EFFECTS, Held, State, Unit
from arena.engine.state.tables import Tables
from arena.engine.state.vocabulary import BUFF, NONE, ON_CAST, RANKS
from arena.engine.state.work import BROKEN, DISPELLED, GAINED, LOST, PICK_ROLL, REFUSED, STOLEN, Work, report
from arena.jit.kernel import kernel


@kernel
def find_effect(unit: Unit, row: int, caster: int) -> int:
    """The place of this effect at any rank, from this caster or (NONE) from any; NONE if absent."""
    for place in range(unit.effect_count):
        held = unit.effects[place]
        if held.row // RANKS == row // RANKS and (caster == NONE or held.caster == caster):
            return place
    return NONE


@kernel
def apply_effect(
    battle: State, tables: Tables, work: Work, row: int, caster: int, subject: Unit, amount: int
) -> None:
    """Add or refresh an effect, and push its pulse. A unit with MAX_EFFECTS refuses new ones."""
    if subject.health == 0:
        return
    effect = tables.effects[row]
    place = find_effect(subject, row, caster)
    is_new = place == NONE
    if subject.traits & effect.refused_by or (is_new and subject.effect_count == MAX_EFFECTS):
        report(work, REFUSED, subject, caster, row, 0, 0)
        return
    if is_new:
        place = _make_room(subject, effect.traits & BUFF != 0)
        _fill(subject.effects[place], row, caster, amount, 0, 0)
    held = subject.effects[place]
    held.left = effect.duration
    held.stacks = min(held.stacks + 1, effect.max_stacks)
    held.fresh = effect.traits & ON_CAST != 0 and work.slot != NONE and subject.index == battle.active
    refresh(battle, tables, subject)
    report(work, GAINED, subject, caster, held.row, held.left, held.stacks)
    # The stack runs what was pushed last first.
    if is_new:
        push_effect(work, effect.on_gain, held, subject)
    if is_new or effect.max_stacks > 1:
        push_effect(work, effect_of(tables, held).pulse, held, subject)


@kernel
def _fill(held: Held, row: int, caster: int, amount: int, left: int, stacks: int) -> None:
    held.row = row
    held.caster = caster
    held.amount = amount
    held.left = left
    held.stacks = stacks
    held.fresh = False


@kernel
def _shift(unit: Unit, place: int, to: int) -> None:
    held = unit.effects[place]
    _fill(unit.effects[to], held.row, held.caster, held.amount, held.left, held.stacks)
    unit.effects[to].fresh = held.fresh


@kernel
def _make_room(unit: Unit, is_buff: bool) -> int:
    place = unit.buff_count if is_buff else unit.effect_count
    for later in range(unit.effect_count, place, -1):
        _shift(unit, later - 1, later)
    unit.effect_count += 1
    unit.buff_count += is_buff
    unit.cursor += place < unit.cursor
    return place


@kernel
def drop_last_effect(unit: Unit) -> None:
    # Blanked, so that equal positions are equal bytes and a view carries no leftovers.
    unit.effect_count -= 1
    _fill(unit.effects[unit.effect_count], 0, 0, 0, 0, 0)


@kernel
def remove_effect(battle: State, tables: Tables, work: Work, unit: Unit, place: int, how: int) -> None:
    report(work, LOST, unit, NONE, unit.effects[place].row, 0, how)
    for later in range(place + 1, unit.effect_count):
        _shift(unit, later, later - 1)
    drop_last_effect(unit)
    unit.buff_count -= place < unit.buff_count
    unit.cursor -= place < unit.cursor
    refresh(battle, tables, unit)


@kernel
def remove_all(battle: State, tables: Tables, work: Work, unit: Unit, trait: int, how: int) -> None:
    """Remove each effect that has this class or trigger."""
    place = 0
    while place < unit.effect_count:
        held = unit.effects[place]
        if trait == ON_CAST and held.fresh:
            held.fresh = False
        elif effect_of(tables, held).traits & trait:
            remove_effect(battle, tables, work, unit, place, how)
            continue
        place += 1


@kernel
def fire(battle: State, tables: Tables, work: Work, unit: Unit, trigger: int) -> None:
    if unit.traits & trigger:
        remove_all(battle, tables, work, unit, trigger, BROKEN)


@kernel
def _pick(battle: State, tables: Tables, work: Work, unit: Unit, effect_class: int) -> int:
    """The place of a random effect of the class, which the unit must hold."""
    count = 0
    for place in range(unit.effect_count):
        count += effect_of(tables, unit.effects[place]).traits & effect_class != 0
    skipped = int(roll(battle, work, PICK_ROLL, float(count)) * count)
    place = -1
    while skipped >= 0:
        place += 1
        skipped -= effect_of(tables, unit.effects[place]).traits & effect_class != 0
    return place


@kernel
def _lose_stack(battle: State, tables: Tables, work: Work, unit: Unit, place: int, how: int) -> None:
    held = unit.effects[place]
    if held.stacks == 1:
        remove_effect(battle, tables, work, unit, place, how)
    else:
        held.stacks -= 1
        report(work, LOST, unit, NONE, held.row, held.stacks, how)
        refresh(battle, tables, unit)


@kernel
def dispel(battle: State, tables: Tables, work: Work, unit: Unit, effect_class: int, times: int) -> None:
    while times > 0 and unit.traits & effect_class:
        _lose_stack(battle, tables, work, unit, _pick(battle, tables, work, unit, effect_class), DISPELLED)
        times -= 1


@kernel
def steal(battle: State, tables: Tables, work: Work, thief: Unit, victim: Unit) -> None:
    if victim.traits & BUFF:
        place = _pick(battle, tables, work, victim, BUFF)
        held = victim.effects[place]
        row, amount = held.row, held.amount
        caster = held.caster if tables.effects[row].keeps_caster else thief.index
        _lose_stack(battle, tables, work, victim, place, STOLEN)
        apply_effect(battle, tables, work, row, caster, thief, amount)
