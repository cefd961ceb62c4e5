"""Map styles. All but the classic one are connected, and the same for both teams."""

import random

import numpy as np

from arena.engine.rules.dice import derive_seed
from arena.engine.state.records import SIDE, Array
from arena.engine.terrain import textures
from arena.errors import DataError

CLASSIC = "classic"
STYLES = {
    CLASSIC: "Ten walls at random.",
    "pillars": "Lone columns everywhere, with cover at every step.",
    "ruins": "Broken walls to fight round.",
    "caves": "Masses of rock, with chambers between.",
    "maze": "Narrow corridors and short lines of sight.",
}
_TEXTURES = {
    "pillars": textures.pillars,
    "ruins": textures.ruins,
    "caves": textures.caves,
    "maze": textures.maze,
}
FEWEST_WALLS, MOST_WALLS = 16, 40
_DIGGING = 6.0  # a route would rather walk this far than go through a wall


def make_map(style: str, seed: int = 0) -> list[list[int]] | None:
    """The walls for `arena.new_battle(walls=...)`. None for the classic style, which the battle deals."""
    if style not in STYLES:
        raise DataError(f"unknown map style {style!r:.60}; choose from {', '.join(STYLES)}")
    if style == CLASSIC:
        return None
    rng = random.Random(derive_seed(seed, "map", style))
    while True:
        half = np.triu(_TEXTURES[style](rng))
        is_wall = _open_up(half | half.T)
        if FEWEST_WALLS <= is_wall.sum() <= MOST_WALLS:
            return np.argwhere(is_wall).tolist()


def _open_up(is_wall: Array) -> Array:
    """Clear the camps, dig the routes that join them to the strongpoints, and fill in what stays cut off."""
    # Imported here, so that listing the styles does not load SciPy.
    from arena.engine.terrain.regions import find_regions
    from arena.engine.terrain.routes import find_routes
    from arena.engine.terrain.survey import CAMPS, STARTS, Survey

    x, y = np.indices((SIDE, SIDE))
    for start_x, start_y in STARTS[0] + STARTS[1]:
        is_wall &= abs(x - start_x) + abs(y - start_y) > 1
    # Nothing is left to hang on a diagonal squeeze, which is legal but easy for a player to miss.
    for route in find_routes(np.where(is_wall, _DIGGING, 1.0), Survey(is_wall).landmarks, diagonal=False):
        for cell in route:
            is_wall[cell] = is_wall.T[cell] = False
    labels = find_regions(~is_wall, diagonal=False).labels
    return labels != labels[CAMPS[0]]
