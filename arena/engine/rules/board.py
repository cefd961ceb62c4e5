"""Cells, distance and sight."""

import functools

import numpy as np

from arena.engine.state.records import CELLS, NOWHERE, OFF_BOARD, PLACES, SIDE, WALL, Array, State
from arena.engine.state.tables import Tables
from arena.jit.kernel import kernel, unsigned

DIRECTIONS = tuple((dx, dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1) if dx or dy)
HALF = CELLS // 2
RINGS = SIDE // 2  # ring 0 is the edge of the board
FAR = SIDE  # beyond any range


@functools.cache
def geometry() -> dict[str, Array]:
    """The fields of TABLES that depend on the board alone."""
    x, y = np.divmod(np.arange(CELLS, dtype=np.int16), np.int16(SIDE))
    neighbours = np.full((PLACES, 8), OFF_BOARD)
    for direction, (dx, dy) in enumerate(DIRECTIONS):
        inside = (x + dx >= 0) & (x + dx < SIDE) & (y + dy >= 0) & (y + dy < SIDE)
        neighbours[:CELLS, direction] = np.where(inside, (x + dx) * SIDE + y + dy, OFF_BOARD)
    distances = np.full((PLACES, PLACES), FAR)
    distances[:CELLS, :CELLS] = np.maximum(abs(x[:, None] - x), abs(y[:, None] - y))
    distances[NOWHERE, NOWHERE] = 0
    ring = np.full(PLACES, RINGS - 1)
    ring[:CELLS] = np.minimum.reduce([x, y, SIDE - 1 - x, SIDE - 1 - y])
    blockers = np.zeros((PLACES, PLACES, 2), np.int64)
    blockers[:CELLS, :CELLS] = _blocking(x, y).reshape(CELLS, CELLS, 2, HALF) @ (1 << np.arange(HALF))
    # By the cell looked at first: AIs look at one unit from many cells, which then share cache lines.
    return {
        "ring": ring,
        "neighbours": neighbours,
        "distance": distances,
        "blockers": blockers.swapaxes(0, 1),
    }


def _blocking(x: Array, y: Array) -> Array:
    """For each [a, b, w]: would a wall at w hide b from a?"""
    to_x, to_y = (x - x[:, None])[:, :, None], (y - y[:, None])[:, :, None]
    wall_x, wall_y = (x - x[:, None])[:, None, :], (y - y[:, None])[:, None, :]
    between = (wall_x * (to_x - wall_x) >= 0) & (wall_y * (to_y - wall_y) >= 0)
    wide = abs(to_x) >= abs(to_y)
    long, short = np.maximum(abs(to_x), abs(to_y)), np.minimum(abs(to_x), abs(to_y))
    aside = 2 * np.where(wide, wall_y * long - abs(wall_x) * to_y, wall_x * long - abs(wall_y) * to_x)
    # A grazed corner blocks only on shallow lines, and only on one side: FOTM's ray trace did so.
    return between & ((abs(aside) < long + short) | ((aside == long + short) & (long > 2 * short)))


@kernel
def in_sight(battle: State, tables: Tables, here: int, there: int) -> bool:
    blockers = tables.blockers[unsigned(there), unsigned(here)]
    return blockers[0] & battle.walls[0] | blockers[1] & battle.walls[1] == 0


@kernel
def distance(tables: Tables, here: int, there: int) -> int:
    return int(tables.distance[unsigned(here), unsigned(there)])


@kernel
def neighbour(tables: Tables, cell: int, direction: int) -> int:
    return int(tables.neighbours[unsigned(cell), unsigned(direction)])


@kernel
def sight_distance(battle: State, tables: Tables, here: int, there: int) -> int:
    """The distance, or FAR when a wall is in the way."""
    return max(distance(tables, here, there), 0 if in_sight(battle, tables, here, there) else FAR)


@kernel
def cell_at(x: int, y: int) -> int:
    return x * SIDE + y if 0 <= x < SIDE and 0 <= y < SIDE else OFF_BOARD


@kernel
def mirrored(cell: int) -> int:
    """Swap x and y: the one symmetry that exchanges the teams' corners and keeps sight."""
    return cell % SIDE * SIDE + cell // SIDE


@kernel
def build_wall(battle: State, cell: int) -> None:
    battle.board[cell] = WALL
    battle.walls[cell // HALF] |= 1 << cell % HALF
