"""Each map style's raw walls, before they are mirrored and opened up."""

import random

import numpy as np

from arena.engine.state.records import SIDE, Array

# Only `random()` is promised to give the same numbers in every Python, so nothing else is drawn on.


def noise(rng: random.Random) -> Array:
    return np.array([rng.random() for _ in range(SIDE * SIDE)]).reshape(SIDE, SIDE)


def pillars(rng: random.Random) -> Array:
    is_wall = np.zeros((SIDE + 2, SIDE + 2), bool)
    for cell in np.argsort(noise(rng), axis=None).tolist():
        x, y = divmod(cell, SIDE)
        if (x == y or y - x > 1) and not is_wall[x : x + 3, y : y + 3].any():
            is_wall[x + 1, y + 1] = True
    return is_wall[1:-1, 1:-1]


def ruins(rng: random.Random) -> Array:
    is_wall = np.zeros((SIDE, SIDE), bool)
    while np.triu(is_wall).sum() < 15:
        x, y, length = int(rng.random() * SIDE), int(rng.random() * SIDE), 2 + int(rng.random() * 3)
        grid = is_wall if rng.random() < 0.5 else is_wall.T
        if grid[x : x + length, max(0, y - 1) : y + 2].sum() < 2:  # so that walls stay one cell thick
            grid[x : x + length, y] = True
    return is_wall


def caves(rng: random.Random) -> Array:
    heights = np.pad(noise(rng), 1, constant_values=0.5)
    heights = (
        heights[1:-1, 1:-1] + heights[:-2, 1:-1] + heights[2:, 1:-1] + heights[1:-1, :-2] + heights[1:-1, 2:]
    )
    return heights > np.quantile(heights[np.triu_indices(SIDE)], 0.62)


def maze(rng: random.Random) -> Array:
    is_odd = (np.indices((SIDE, SIDE)) + int(rng.random() * 2)) % 2 == 1
    return is_odd.all(axis=0) | (is_odd.any(axis=0) & (noise(rng) < 0.45))
