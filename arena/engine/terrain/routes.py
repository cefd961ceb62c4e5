"""Routes between points of any grid, as a relative neighbourhood graph."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from arena.engine.actions import Cell
from arena.engine.state.records import Array

_ZIGZAG = 2.0**-20  # of two equal routes, the one with fewer diagonal steps wins


def neighbourhood_graph(distances: Array) -> list[tuple[int, int]]:
    """The pairs that have no third point nearer to both than they are to each other.

    It holds every minimum spanning tree, so it joins all the points that can be joined.
    """
    pairs = []
    for first, row in enumerate(distances):
        is_joined = np.isfinite(row) & (np.maximum(row, distances).min(axis=1) >= row)
        pairs += [(first, second) for second in np.flatnonzero(is_joined).tolist() if second > first]
    return pairs


def find_routes(cost: Array, points: Sequence[Cell], diagonal: bool = True) -> list[list[Cell]]:
    """The cheapest path, ends included, between each pair of neighbouring points.

    `cost` is positive, and infinite where there is no way through. A step costs the mean of its two cells.
    Time and memory grow with points × cells.
    """
    if not points:
        return []
    height = cost.shape[1]
    ends = [x * height + y for x, y in points]
    distances, before = csgraph.dijkstra(_steps(cost, diagonal), indices=ends, return_predecessors=True)
    routes = []
    for first, second in neighbourhood_graph(distances[:, ends]):
        path = [ends[second]]
        while path[-1] != ends[first]:
            path.append(int(before[first, path[-1]]))
        routes.append([divmod(cell, height) for cell in reversed(path)])
    return routes


def _steps(cost: Array, diagonal: bool) -> sparse.csr_array:
    width, height = cost.shape
    offsets = [(dx, dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1) if (dx or dy) and (diagonal or not dx * dy)]
    padded = np.full((width + 2, height + 2), np.inf)
    padded[1:-1, 1:-1] = cost
    around = np.stack([padded[1 + dx :, 1 + dy :][:width, :height].ravel() for dx, dy in offsets], axis=1)
    prices = (around + cost.reshape(-1, 1)) / 2 * [1 + _ZIGZAG * abs(dx * dy) for dx, dy in offsets]
    is_step = np.isfinite(prices)
    there = np.arange(cost.size)[:, None] + [dx * height + dy for dx, dy in offsets]
    starts = np.concatenate([[0], is_step.sum(axis=1).cumsum()])
    parts = prices[is_step], there[is_step].astype(np.int32), starts.astype(np.int32)
    return sparse.csr_array(parts, shape=(cost.size, cost.size))
