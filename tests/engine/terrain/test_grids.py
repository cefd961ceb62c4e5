import itertools

import numpy as np
import pytest
from scipy.sparse import csgraph

from arena.engine.terrain.regions import find_regions
from arena.engine.terrain.routes import find_routes, neighbourhood_graph
from arena.engine.terrain.strongpoints import find_strongpoints
from arena.errors import DataError


def open_cells(picture):
    return np.array([[mark == "." for mark in row.split()] for row in picture.strip().splitlines()]).T


def test_a_diagonal_gap_joins_regions_only_if_diagonal_steps_count():
    grid = open_cells("""
        . . # . # .
        . . # . # .
        # # . # # .
    """)
    assert sorted(find_regions(grid).sizes()) == [3, 7]
    assert sorted(find_regions(grid, diagonal=False).sizes()) == [1, 2, 3, 4]


def test_a_closed_grid_has_no_regions_strongpoints_or_routes():
    closed = np.zeros((3, 5), bool)
    assert find_regions(closed).sizes().tolist() == []
    assert find_strongpoints(closed, 1) == []
    assert find_routes(np.full((3, 5), np.inf), []) == []


def test_a_cell_that_blocks_many_rivals_loses_to_two_of_less_worth():
    assert find_strongpoints(np.array([[4.0, 5.0, 4.0]]), 1) == [(0, 0), (0, 2)]  # 5 / sqrt(2) < 4
    assert find_strongpoints(np.array([[4.0, 6.0, 4.0]]), 1) == [(0, 1)]


def test_a_negative_radius_is_refused():
    with pytest.raises(DataError, match="radius"):
        find_strongpoints(np.ones((2, 2)), -1)


@pytest.mark.parametrize("radius", [0, 1, 3, 20])
def test_strongpoints_equal_the_greedy_rule_done_by_hand(radius):
    worth = np.random.default_rng(radius).normal(size=(9, 14))
    cells = [cell for cell in np.ndindex(worth.shape) if worth[cell] > 0]
    rivals = {a: {b for b in cells if 0 < max(abs(a[0] - b[0]), abs(a[1] - b[1])) <= radius} for a in cells}
    taken = []
    for cell in sorted(cells, key=lambda cell: -worth[cell] / max(1, len(rivals[cell])) ** 0.5):
        if rivals[cell].isdisjoint(taken):
            taken.append(cell)
    assert find_strongpoints(worth, radius) == taken


@pytest.mark.parametrize("seed", range(5))
def test_the_neighbourhood_graph_fits_its_definition_and_holds_the_spanning_tree(seed):
    points = np.random.default_rng(seed).random((25, 2))
    far = np.linalg.norm(points[:, None] - points, axis=2)
    pairs = itertools.combinations(range(25), 2)
    expected = [(a, b) for a, b in pairs if not any(max(far[a, c], far[b, c]) < far[a, b] for c in range(25))]
    assert neighbourhood_graph(far) == expected
    tree = zip(*csgraph.minimum_spanning_tree(far).nonzero(), strict=True)
    assert {tuple(sorted(pair)) for pair in tree} <= set(expected)


def test_a_route_goes_round_a_wall_and_none_reaches_a_sealed_cell():
    grid = open_cells("""
        . # . # .
        . # . # #
        . . . . .
    """)
    routes = find_routes(np.where(grid, 1.0, np.inf), [(0, 0), (2, 0), (4, 0)])
    assert routes == [[(0, 0), (0, 1), (1, 2), (2, 1), (2, 0)]]
