"""Setting a battle up: walls, teams, start cells and first initiative."""

from typing import Any

import numpy as np

from arena.engine.rules.board import build_wall
from arena.engine.rules.builds import build_at_random
from arena.engine.rules.dice import draw_below, seed_dice
from arena.engine.rules.stats import initiative_gain, refresh
from arena.engine.rules.turns import choose_active, judge
from arena.engine.state.records import (
    BATTLE,
    CELLS,
    EMPTY,
    NOWHERE,
    OFF_BOARD,
    SIDE,
    WALL,
    Array,
    State,
    Unit,
    record,
)
from arena.engine.state.tables import LOADOUT, Loadout, Tables
from arena.engine.state.vocabulary import NONE, SLOTS, TEAM_SIZE, UNITS
from arena.jit.kernel import entry, kernel

type Setup = Any

ANY_PRESET, RANDOM_BUILD, GIVEN = range(3)
START_CELLS = ((7, 18, 29), (70, 81, 92))
MAX_RANDOM_WALLS = 62

SETUP = record(
    sources=("i2", 2),
    teams=(LOADOUT, (2, TEAM_SIZE)),
    has_walls="?",
    walls=("i1", CELLS),
    resumes="?",  # if so `start` is a position to play on from, and not blank
    start=(BATTLE, 1),
)


def new_setup() -> Array:
    """Presets picked by the seed, on random walls."""
    return np.zeros(1, SETUP)


@kernel
def deal(battles: Array, index: int, tables: Tables, setup: Setup, seed: int, stream: int) -> None:
    """Start a battle. Its dice go on from those that dealt it."""
    battles[index] = setup.start[0]
    battle = battles[index]
    seed_dice(battle, seed, stream)
    if setup.resumes:
        return
    for cell in range(CELLS):
        battle.board[cell] = EMPTY
    _raise_walls(battle, tables, setup)
    preset = NONE
    for team in range(2):
        if setup.sources[team] == ANY_PRESET:
            preset = _another_preset(battle, tables, preset)
        first, step = draw_below(battle, TEAM_SIZE), 1 + draw_below(battle, 2)  # all six orders
        for member in range(TEAM_SIZE):
            unit = battle.units[team * TEAM_SIZE + member]
            if setup.sources[team] == RANDOM_BUILD:
                build_at_random(battle, tables, unit)
            else:
                _equip(
                    unit,
                    setup.teams[team, member]
                    if setup.sources[team] == GIVEN
                    else tables.presets[preset, member],
                )
            unit.cell = START_CELLS[team][(first + step * member) % TEAM_SIZE]
            unit.health = 1
            unit.last_seen = NOWHERE
    settle(battle, tables)
    for member in range(UNITS):
        unit = battle.units[member]
        unit.health, unit.mana, unit.energy = unit.max_health, unit.max_mana, unit.max_energy
        unit.initiative_points = 10 * initiative_gain(unit)
    choose_active(battle)


@kernel
def _raise_walls(battle: State, tables: Tables, setup: Setup) -> None:
    if setup.has_walls:
        for cell in range(CELLS):
            if setup.walls[cell]:
                build_wall(battle, cell)
        return
    raised = 0
    while raised < tables.wall_count:
        cell = (1 + draw_below(battle, 8)) * SIDE + 1 + draw_below(battle, 8)
        if battle.board[cell] == EMPTY and cell != START_CELLS[0][1] and cell != START_CELLS[1][1]:
            build_wall(battle, cell)
            raised += 1


@kernel
def _another_preset(battle: State, tables: Tables, taken: int) -> int:
    if taken == NONE:
        return draw_below(battle, tables.preset_count)
    return (taken + 1 + draw_below(battle, tables.preset_count - 1)) % tables.preset_count


@kernel
def _equip(unit: Unit, loadout: Loadout) -> None:
    unit.role = loadout.role
    unit.slot_count = loadout.slot_count
    for which in range(3):
        unit.attributes[which] = loadout.attributes[which]
    for slot in range(SLOTS):
        unit.abilities[slot] = loadout.abilities[slot]


@kernel
def settle(battle: State, tables: Tables) -> None:
    """Work out all that a position does not state."""
    for cell in range(CELLS):
        if battle.board[cell] == WALL:
            build_wall(battle, cell)
    for index in range(UNITS):
        unit = battle.units[index]
        unit.index, unit.team = index, index // TEAM_SIZE
        last_seen = unit.last_seen
        refresh(battle, tables, unit)
        unit.last_seen = last_seen
        if unit.health:
            battle.alive |= 1 << index
            battle.board[unit.cell] = index
    battle.board[OFF_BOARD] = battle.board[NOWHERE] = WALL
    judge(battle, tables)


@entry
def deal_one(state: Array, tables: Array, setup: Array, seed: int, dice_seed: int) -> None:
    deal(state, 0, tables[0], setup[0], seed, 0)
    seed_dice(state[0], dice_seed, 0)
