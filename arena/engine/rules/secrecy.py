"""Hiding from a team what it may not know, and guessing it back."""

import numpy as np

from arena.engine.rules.builds import learn_one_of
from arena.engine.rules.dice import draw_below, seed_dice
from arena.engine.rules.pressure import rings_ablaze
from arena.engine.state.records import CELLS, EMPTY, NOWHERE, WALL, Array, State, Unit
from arena.engine.state.tables import Tables
from arena.engine.state.vocabulary import INVISIBLE, RANKS, REVEALED, SLOTS, UNITS
from arena.jit.kernel import entry, kernel

_PULL = 150  # against noise of up to 1024, for each cell from where an invisible unit was last seen
_BURNING = 1 << 16


@kernel
def conceal(battle: State, team: int) -> None:
    """Turn a copy of a battle into the team's view. A hidden enemy carries only what it was seen to use."""
    battle.dice = np.uint64(0)
    for index in range(UNITS):
        unit = battle.units[index]
        is_other = unit.team != team
        if is_other and unit.traits & INVISIBLE:
            battle.board[unit.cell] = EMPTY
            unit.cell = NOWHERE
        else:
            unit.last_seen = NOWHERE
        if is_other and not unit.traits & REVEALED:
            unit.slot_count = unit.seen_count
            for slot in range(SLOTS):
                unit.abilities[slot] = unit.seen[slot]
                unit.cooldowns[slot] = max(0, unit.seen_ready[slot] - battle.turn)
        else:
            unit.seen_count, unit.seen_all = 0, False
            for slot in range(SLOTS):
                unit.seen[slot] = unit.seen_ready[slot] = 0
    battle.board[NOWHERE] = WALL


@kernel
def guess(battle: State, tables: Tables, team: int, seed: int) -> None:
    """Turn a copy of a view into a battle that fits it, with fresh dice."""
    seed_dice(battle, seed, 1)
    for index in range(UNITS):
        unit = battle.units[index]
        if unit.cell == NOWHERE:
            _guess_cell(battle, tables, unit)
        if unit.team != team and not unit.traits & REVEALED and not unit.seen_all:
            role = tables.roles[unit.role]
            for _ in range(SLOTS - unit.slot_count):
                learn_one_of(battle, unit, role.own, role.own_count, RANKS - draw_below(battle, 3))


@kernel
def _guess_cell(battle: State, tables: Tables, unit: Unit) -> None:
    """Any free cell, but most likely one near where the unit vanished. The blaze would have shown it up."""
    least, rings = 1 << 30, rings_ablaze(tables, battle.turn - 1)
    for cell in range(CELLS):
        key = int(tables.distance[unit.last_seen, cell]) * _PULL + draw_below(battle, 1024)
        key += _BURNING * (tables.ring[cell] < rings)
        if battle.board[cell] == EMPTY and key < least:
            unit.cell, least = cell, key
    battle.board[unit.cell] = unit.index


@entry
def conceal_one(state: Array, team: int) -> None:
    conceal(state[0], team)


@entry
def guess_one(state: Array, tables: Array, team: int, seed: int) -> None:
    guess(state[0], tables[0], team, seed)
