"""The way round the walls, as a table for compiled AIs to read."""

from typing import Any

import numpy as np

from arena.engine.rules.board import FAR, sight_distance
from arena.engine.state.records import CELLS, WALL, Array, State, record
from arena.engine.state.tables import Tables
from arena.jit.kernel import kernel

type Ground = Any

NO_WAY = 100
_ROW = 128  # a whole number of vector registers

GROUND = record(
    walls=("i8", 2),
    finds_routes="?",
    # [range, target, start]: the steps to walk until the target is in range and in sight. Units are no
    # obstacle, since they move. At range 0 it is the length of the shortest route.
    steps=("u1", (FAR, CELLS, _ROW)),
)


def new_ground(finds_routes: bool = True) -> Array:
    """Without `finds_routes`, walks are reckoned as the crow flies, to measure what routes are worth."""
    ground = np.zeros(1, GROUND)
    ground["walls"], ground["finds_routes"] = -1, finds_routes
    return ground


@kernel
def chart(ground: Ground, battle: State, tables: Tables) -> None:
    """Fill in the table, unless it is already that of these walls."""
    if ground.walls[0] == battle.walls[0] and ground.walls[1] == battle.walls[1]:
        return
    ground.walls[0], ground.walls[1] = battle.walls[0], battle.walls[1]
    _chart_walks(ground, battle, tables)
    steps = ground.steps
    for target in range(CELLS):
        for reach in range(1, FAR):
            for start in range(_ROW):
                steps[reach, target, start] = steps[reach - 1, target, start]
            for post in range(CELLS):
                is_post = tables.distance[target, post] == reach and battle.board[post] != WALL
                if is_post and sight_distance(battle, tables, target, post) == reach:
                    _shorten(steps[reach, target], steps[0, post], 0)


@kernel
def _chart_walks(ground: Ground, battle: State, tables: Tables) -> None:
    """Floyd and Warshall's method, which on rows of bytes is quicker than a search from each cell."""
    walks = ground.steps[0]
    for here in range(CELLS):
        for there in range(CELLS):
            distance = tables.distance[here, there]
            is_known = not ground.finds_routes or (distance <= 1 and battle.board[there] != WALL)
            walks[here, there] = distance if is_known else NO_WAY
    for via in range(CELLS if ground.finds_routes else 0):
        for here in range(CELLS):
            if walks[here, via] < NO_WAY and here != via:
                _shorten(walks[here], walks[via], int(walks[here, via]))


@kernel
def _shorten(row: Array, other: Array, extra: int) -> None:
    for start in range(_ROW):
        row[start] = min(row[start], np.uint8(other[start] + extra))
