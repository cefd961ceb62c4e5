"""The board as pixels, for the video recorders of learning libraries."""

import numpy as np

from arena.engine.standing import Standing
from arena.engine.state.records import SIDE, Array

CELL_PIXELS = 32
_FLOORS, _FIRE, _WALL = ((52, 57, 68), (58, 64, 76)), (150, 70, 30), (150, 142, 128)
_TEAMS, _ACTIVE, _HEALTH, _LOST = (
    ((70, 160, 255), (255, 95, 70)),
    (255, 223, 148),
    (90, 220, 130),
    (10, 10, 14),
)


def draw_picture(standing: Standing) -> Array:
    """uint8[320, 320, 3]: x runs across and y down. A unit is a disc over its health, ringed if it is to act."""
    cells = np.empty((SIDE, SIDE, CELL_PIXELS, CELL_PIXELS, 3), np.uint8)
    walls, pressure = set(standing.walls), standing.pressure
    for x, y in np.ndindex(SIDE, SIDE):
        cells[y, x] = _WALL if (x, y) in walls else _FIRE if pressure.burns((x, y)) else _FLOORS[(x + y) % 2]
    down, across = np.indices((CELL_PIXELS, CELL_PIXELS))
    from_middle = np.hypot(down - 13.5, across - 15.5)
    for unit in standing.units:
        if unit.alive and unit.at:
            cell = cells[unit.at[1], unit.at[0]]
            cell[(from_middle < 13) & (unit.index == standing.active)] = _ACTIVE
            cell[from_middle < 10.5] = _TEAMS[unit.team]
            cell[28:31, 2:30] = _LOST
            cell[28:31, 2 : 2 + -(-28 * unit.health // unit.max_health)] = _HEALTH
    return cells.swapaxes(1, 2).reshape(SIDE * CELL_PIXELS, SIDE * CELL_PIXELS, 3)
