"""What Arena's board is like under a set of walls: regions, fairness, strongpoints and routes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from arena.engine.actions import Cell
from arena.engine.drawing.text import draw_board
from arena.engine.rules.board import HALF, geometry
from arena.engine.rules.setup import START_CELLS
from arena.engine.state.records import CELLS, PLACES, SIDE, Array
from arena.engine.terrain.regions import Regions, find_regions
from arena.engine.terrain.routes import find_routes
from arena.engine.terrain.strongpoints import find_strongpoints

STARTS = tuple([divmod(cell, SIDE) for cell in team] for team in START_CELLS)
CAMPS = [team[1] for team in STARTS]
_FIRING_RANGE = 3
_RADIUS = 2


def cells_of(grid: Array) -> list[Cell]:
    return [(x, y) for x, y in np.argwhere(grid).tolist()]


@dataclass(frozen=True, eq=False)
class Survey:
    """`is_wall` is indexed [x, y]."""

    is_wall: Array

    @classmethod
    def of(cls, walls: Iterable[Sequence[int]]) -> "Survey":
        is_wall = np.zeros((SIDE, SIDE), bool)
        for x, y in walls:
            is_wall[x, y] = True
        return cls(is_wall)

    @cached_property
    def regions(self) -> Regions:
        return find_regions(~self.is_wall)

    @property
    def is_connected(self) -> bool:
        return self.regions.total == 1

    @property
    def teams_can_meet(self) -> bool:
        return bool(self.regions.labels[CAMPS[0]] == self.regions.labels[CAMPS[1]])

    @property
    def cut_off(self) -> list[Cell]:
        """The open cells that team 0 cannot walk to."""
        return cells_of(~self.is_wall & (self.regions.labels != self.regions.labels[CAMPS[0]]))

    @property
    def unmatched(self) -> list[Cell]:
        """The walls with none opposite. Swapping x and y exchanges the teams' corners and keeps sight."""
        return cells_of(self.is_wall & ~self.is_wall.T)

    @property
    def is_fair(self) -> bool:
        return not self.unmatched

    @cached_property
    def cover(self) -> Array:
        """For each open cell: of the cells that it can fire on, the most that one step hides it from."""
        board, is_open = geometry(), np.zeros(PLACES, bool)
        is_open[:CELLS] = ~self.is_wall.ravel()
        low, high = self.is_wall.reshape(2, HALF) @ (1 << np.arange(HALF))
        is_hidden = (board["blockers"][..., 0] & low | board["blockers"][..., 1] & high).T != 0
        fire = (board["distance"] <= _FIRING_RANGE) & ~is_hidden & is_open & is_open[:, None]
        ducked = (fire[:, None] & is_hidden[board["neighbours"]]).sum(axis=2) * is_open[board["neighbours"]]
        return ducked.max(axis=1)[:CELLS].reshape(SIDE, SIDE)

    @cached_property
    def strongpoints(self) -> list[Cell]:
        """The best places to fire from and duck. A fair map's come in mirrored pairs."""
        if not self.is_fair:
            return find_strongpoints(self.cover, _RADIUS)
        x, y = np.indices((SIDE, SIDE))
        # A cell just off the mirror line would block its own twin.
        half = find_strongpoints(self.cover * ((y == x) | (y - x > _RADIUS)), _RADIUS)
        return list(dict.fromkeys(cell for x, y in half for cell in ((x, y), (y, x))))

    @property
    def landmarks(self) -> list[Cell]:
        """The middle start cell of each team, then the strongpoints."""
        return list(dict.fromkeys(CAMPS + self.strongpoints))

    @cached_property
    def routes(self) -> list[list[Cell]]:
        return find_routes(np.where(self.is_wall, np.inf, 1.0), self.landmarks)

    def to_json(self) -> dict[str, Any]:
        return {
            "walls": cells_of(self.is_wall),
            "connected": self.is_connected,
            "fair": self.is_fair,
            "region_sizes": self.regions.sizes().tolist(),
            "cut_off": self.cut_off,
            "unmatched": self.unmatched,
            "strongpoints": self.strongpoints,
            "routes": self.routes,
        }

    def __str__(self) -> str:
        """The board, beside a key."""
        marks = {cell: "+" for route in self.routes for cell in route}
        marks |= dict.fromkeys(self.cut_off, "?") | dict.fromkeys(self.strongpoints, "*")
        marks |= dict.fromkeys(cells_of(self.is_wall), "#")
        marks |= dict.fromkeys(STARTS[0], "A") | dict.fromkeys(STARTS[1], "B")
        key = ["# wall", "A B start cells", "* strongpoint", "+ route", "? cut off" if self.cut_off else ""]
        return draw_board(marks, key)
