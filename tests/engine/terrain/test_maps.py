import numpy as np
import pytest

import arena
from arena.engine.terrain.ground import NO_WAY, chart, new_ground
from arena.engine.terrain.maps import FEWEST_WALLS, MOST_WALLS, STYLES, make_map
from arena.engine.terrain.survey import STARTS, Survey
from arena.errors import DataError
from arena.jit.kernel import entry

DENSE = list(STYLES)[1:]


def walks_from(start, walls):
    """A plain flood fill, which shares nothing with the code under test."""
    steps, edge = {start: 0}, [start]
    for x, y in edge:
        for cell in ((x + dx, y + dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1)):
            if min(cell) >= 0 and max(cell) < 10 and cell not in walls and cell not in steps:
                steps[cell] = steps[x, y] + 1
                edge.append(cell)
    return steps


@pytest.mark.parametrize("count", [50, pytest.param(2500, marks=pytest.mark.slow)])
@pytest.mark.parametrize("style", DENSE)
def test_generated_maps_are_dense_connected_fair_and_varied(style, count):
    maps = [frozenset(map(tuple, make_map(style, seed))) for seed in range(count)]
    for walls in maps:
        assert FEWEST_WALLS <= len(walls) <= MOST_WALLS
        assert len(walks_from((1, 8), walls)) + len(walls) == 100
        assert walls == {(y, x) for x, y in walls}
        assert walls.isdisjoint(STARTS[0])
    assert len(set(maps)) > count / 2


def test_classic_is_the_default_and_leaves_the_walls_to_the_battle():
    assert next(iter(STYLES)) == "classic"
    assert arena.new_battle(3, walls=make_map("classic", 3)).walls == arena.new_battle(3).walls


def test_a_seed_always_gives_the_same_map_and_a_battle_takes_it():
    assert [list(cell) for cell in arena.new_battle(walls=make_map("caves", 5)).walls] == make_map("caves", 5)


def test_an_unknown_style_lists_the_known():
    with pytest.raises(DataError, match="choose from classic, pillars"):
        make_map("swamp")


def test_a_survey_names_the_cells_cut_off_and_the_walls_without_a_twin():
    survey = Survey.of([(0, 1), (1, 0), (1, 1), (5, 3)])
    assert (survey.cut_off, survey.unmatched) == ([(0, 0)], [(5, 3)])
    assert survey.teams_can_meet and not survey.is_connected and not survey.is_fair


def test_cover_needs_a_wall_nearby():
    cover = Survey.of([(1, 1)]).cover
    assert cover[0, 1] > 0 and cover[1, 1] == 0 and not cover[6:].any()
    assert Survey.of([]).strongpoints == []


@pytest.mark.parametrize("style", DENSE)
def test_routes_join_every_landmark_by_shortest_walks(style):
    walls = set(map(tuple, make_map(style, 1)))
    survey = Survey.of(walls)
    assert set(survey.strongpoints) == {(y, x) for x, y in survey.strongpoints}
    joined = {survey.landmarks[0]}
    for route in survey.routes * len(survey.routes):
        assert walls.isdisjoint(route) and len(route) - 1 == walks_from(route[0], walls)[route[-1]]
        if joined & {route[0], route[-1]}:
            joined |= {route[0], route[-1]}
    assert joined == set(survey.landmarks)


@entry
def chart_one(ground, state, tables):
    chart(ground[0], state[0], tables[0])


def test_the_ground_table_follows_the_walls_from_map_to_map():
    ground = new_ground()
    for walls in (make_map("maze", 2), [[0, 1], [1, 0], [1, 1]]):
        battle = arena.new_battle(walls=walls)
        chart_one(ground, battle.state, battle.rules.tables)
        steps = ground["steps"][0, :, :, :100].reshape(-1, 10, 10, 10, 10)
        for target in walks_from((1, 8), set(battle.walls)):
            walks = walks_from(target, set(battle.walls))
            assert all(steps[0][target][cell] == count for cell, count in walks.items())
            assert all(steps[1][target][cell] == max(0, count - 1) for cell, count in walks.items())
    assert steps[0][5, 5][0, 0] == NO_WAY
    assert np.array_equal(steps[3][2, 2][[0, 5, 6, 9], 2], [0, 0, 1, 4])


def test_a_wall_in_the_line_of_fire_costs_a_step():
    ground, battle = new_ground(), arena.new_battle(walls=[[4, 5]])
    chart_one(ground, battle.state, battle.rules.tables)
    assert ground["steps"][0, 3, 44, [46, 66]].tolist() == [1, 0]
