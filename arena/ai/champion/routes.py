"""How many steps round the walls it takes to have a cell in range and in sight. Units are not in the way."""

from typing import Any

from arena.engine.rules.board import sight_distance
from arena.engine.state.records import CELLS, PLACES, WALL, State, record
from arena.engine.state.tables import Tables
from arena.jit.kernel import kernel

type Routes = Any

MAX_REACH = 4  # a longer one counts as this
NO_WAY = 20

# `steps[target, reach, start]`, worked out for each target when it is first asked for.
ROUTES = record(
    walls=("i8", 2),
    is_charted=("i1", PLACES),
    steps=("i1", (PLACES, MAX_REACH + 1, PLACES)),
    queue=("i2", CELLS),
)


@kernel
def chart(routes: Routes, battle: State, tables: Tables, target: int) -> None:
    """See to it that `routes.steps[target]` holds for this battle's walls."""
    if routes.walls[0] != battle.walls[0] or routes.walls[1] != battle.walls[1]:
        routes.walls[0], routes.walls[1] = battle.walls[0], battle.walls[1]
        for cell in range(PLACES):
            routes.is_charted[cell] = False
    if not routes.is_charted[target]:
        routes.is_charted[target] = True
        for reach in range(1, MAX_REACH + 1):
            _flood(routes, battle, tables, target, reach)


@kernel
def _flood(routes: Routes, battle: State, tables: Tables, target: int, reach: int) -> None:
    """Breadth first, outwards from the cells that need no step."""
    steps, done, queued = routes.steps[target, reach], 0, 0
    for cell in range(PLACES):
        steps[cell] = NO_WAY
        if (
            battle.board[cell] != WALL
            and cell < CELLS
            and sight_distance(battle, tables, cell, target) <= reach
        ):
            steps[cell], routes.queue[queued] = 0, cell
            queued += 1
    while done < queued:
        cell = routes.queue[done]
        done += 1
        for neighbour in tables.neighbours[cell]:
            if steps[neighbour] > steps[cell] + 1 and battle.board[neighbour] != WALL:
                steps[neighbour], routes.queue[queued] = steps[cell] + 1, neighbour
                queued += 1
