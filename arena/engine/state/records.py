"""A battle as one fixed-size record, which copies in one move and holds no pointers."""

from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray

from arena.engine.state.vocabulary import SLOTS, STATS, UNITS

type Array = NDArray[Any]
type State = Any
type Unit = Any
type Held = Any  # an effect that a unit holds

MAX_EFFECTS = 24

SIDE = 10
CELLS = SIDE * SIDE  # a cell is x × SIDE + y, so cell order is the order of x, then y
OFF_BOARD = CELLS  # always a wall
NOWHERE = CELLS + 1  # where a view puts an invisible enemy
PLACES = CELLS + 2
# The board holds a unit's index, or one of these.
EMPTY = UNITS
WALL = UNITS + 1


def record(**fields: Any) -> np.dtype[Any]:
    """A record type whose fields read as attributes, compiled or not."""
    layout = np.dtype(list(fields.items()), align=True)
    # Only uncompiled code needs np.record, which makes Numba forget the alignment.
    return np.dtype((np.record, layout)) if numba.config.DISABLE_JIT else layout


# A `row` is an ability's or effect's index × RANKS + rank - 1.
HELD = record(amount="i4", row="i2", left="i2", stacks="i2", caster="i1", fresh="?")

UNIT = record(
    stats=("f8", STATS),
    initiative_points="f8",
    health="i4",
    mana="i4",
    energy="i4",
    max_health="i4",
    max_mana="i4",
    max_energy="i4",
    min_damage="i4",
    max_damage="i4",
    move_cost="i4",
    health_gain="i4",
    mana_gain="i4",
    traits="i4",
    attributes=("i2", 3),
    role="i2",
    index="i2",
    team="i2",
    cell="i2",
    slot_count="i2",
    abilities=("i2", SLOTS),
    cooldowns=("i2", SLOTS),
    # What the other team remembers: the cell before vanishing, and abilities with the turn they are ready.
    last_seen="i2",
    seen_count="i2",
    seen=("i2", SLOTS),
    seen_ready=("i4", SLOTS),
    seen_all="?",
    buff_count="i2",
    effect_count="i2",
    cursor="i2",  # the next effect that the tick's walk will reach
    effects=(HELD, MAX_EFFECTS),  # buffs, then debuffs
)

BATTLE = record(
    dice="u8",
    walls=("i8", 2),  # one bit a cell, half the board in each
    turn="i4",
    active="i2",
    actions_taken="i2",
    reason="i2",
    winner="i2",
    alive="i2",  # one bit a unit
    invisible="i2",
    board=("i1", PLACES),
    units=(UNIT, UNITS),
)


def new_state(content: bytes | bytearray | None = None) -> Array:
    """A length-1 array of BATTLE, blank or copied from bytes; far quicker than `ndarray.copy`."""
    return np.frombuffer(bytearray(content or BATTLE.itemsize), BATTLE)
