"""The tick between turns, who acts next, and how a battle ends."""

import numpy as np

from arena.engine.rules.damage import scorch
from arena.engine.rules.dice import roll_each
from arena.engine.rules.effects import remove_effect
from arena.engine.rules.frames import push_effect
from arena.engine.rules.pressure import rings_ablaze
from arena.engine.rules.stats import initiative_gain
from arena.engine.rules.steps import run_steps
from arena.engine.rules.subjects import team_mask
from arena.engine.state.lookups import effect_of, unit_to_act
from arena.engine.state.records import State, Unit
from arena.engine.state.tables import Tables
from arena.engine.state.vocabulary import (
    DOUBLE_WIPE_OUT,
    INITIATIVE,
    NONE,
    ONGOING,
    SLOTS,
    SURVIVORS,
    TEAM_SIZE,
    TURN_LIMIT,
    UNITS,
    WIPE_OUT,
)
from arena.engine.state.work import COOLDOWN_ROLL, EXPIRED, READY, TURN_ENDED, Work, mention, report
from arena.jit.kernel import inlined, kernel, unsigned

SPENT_INITIATIVE = 0.2
# By the team whose turn ends, which comes first.
_TICK_ORDER = np.array([np.roll(range(UNITS), -team * TEAM_SIZE) for team in range(2)])


@kernel
def end_turn(battle: State, tables: Tables, work: Work) -> None:
    active = unit_to_act(battle)
    mention(work, TURN_ENDED, active)
    active.initiative_points *= SPENT_INITIATIVE
    rings = rings_ablaze(tables, battle.turn)
    for order in range(UNITS):
        unit = battle.units[unsigned(_TICK_ORDER[unsigned(active.team), order])]
        _tick_effects(battle, tables, work, unit)
        if tables.ring[unsigned(unit.cell)] < rings:
            scorch(battle, tables, work, unit)
        if unit.health:
            _recover(battle, work, unit)
    battle.turn += 1
    battle.actions_taken = 0
    choose_active(battle)


@inlined
def _tick_effects(battle: State, tables: Tables, work: Work, unit: Unit) -> None:
    while unit.cursor < unit.effect_count:
        held = unit.effects[unsigned(unit.cursor)]
        unit.cursor += 1
        if held.left == 1:
            remove_effect(battle, tables, work, unit, unit.cursor - 1, EXPIRED)
            continue
        held.left -= held.left > 0
        pulse = effect_of(tables, held).pulse
        if pulse != NONE:
            push_effect(work, pulse, held, unit)
            run_steps(battle, tables, work)
    unit.cursor = 0


@inlined
def _recover(battle: State, work: Work, unit: Unit) -> None:
    unit.initiative_points += initiative_gain(unit)
    unit.energy = unit.max_energy
    unit.health = min(unit.max_health, unit.health + unit.health_gain)
    unit.mana = min(unit.max_mana, unit.mana + unit.mana_gain)
    drops = roll_each(battle, work, COOLDOWN_ROLL, unit.stats[INITIATIVE] * 0.0001, SLOTS)
    for slot in range(SLOTS):
        unit.cooldowns[slot] = max(0, unit.cooldowns[slot] - 1)
    for slot in range(unit.slot_count if drops else 0):
        if drops >> slot & 1 and unit.cooldowns[slot]:
            unit.cooldowns[slot] = 0
            report(work, READY, unit, NONE, unit.abilities[slot], 0, 0)


@kernel
def choose_active(battle: State) -> None:
    active, most = battle.active, -1.0
    for index in range(UNITS):
        points = battle.units[index].initiative_points if battle.alive >> index & 1 else -1.0
        active = index if points > most else active
        most = max(most, points)
    battle.active = active


@kernel
def survivors(battle: State, team: int) -> int:
    alive = battle.alive >> TEAM_SIZE * team
    return (alive & 1) + (alive >> 1 & 1) + (alive >> 2 & 1)


@kernel
def judge(battle: State, tables: Tables) -> None:
    """Set the battle's `reason` and `winner` from the position."""
    battle.winner = NONE
    if battle.alive == 0:
        battle.reason = DOUBLE_WIPE_OUT
    elif battle.alive & team_mask(0) == 0 or battle.alive & team_mask(1) == 0:
        battle.reason = WIPE_OUT
        battle.winner = 0 if battle.alive & team_mask(0) else 1
    elif battle.turn < tables.turn_limit:
        battle.reason = ONGOING
    elif tables.survivors_win and survivors(battle, 0) != survivors(battle, 1):
        battle.reason = SURVIVORS
        battle.winner = 0 if survivors(battle, 0) > survivors(battle, 1) else 1
    else:
        battle.reason = TURN_LIMIT
