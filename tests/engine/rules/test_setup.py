import collections

import pytest

import arena
from arena.content.teams import open_abilities

BATTLES = [arena.new_battle(seed) for seed in range(600)]


def test_ten_walls_are_drawn_evenly_from_the_62_inner_cells():
    counts = collections.Counter(wall for battle in BATTLES for wall in battle.walls)
    assert {len(battle.walls) for battle in BATTLES} == {10}
    assert set(counts) == {(x, y) for x in range(1, 9) for y in range(1, 9)} - {(1, 8), (8, 1)}
    assert min(counts.values()) > 65 and max(counts.values()) < 130


@pytest.mark.parametrize(("team", "cells"), [(0, {(0, 7), (1, 8), (2, 9)}), (1, {(7, 0), (8, 1), (9, 2)})])
def test_a_team_is_dealt_onto_its_corner_in_any_order(team, cells):
    orders = collections.Counter(
        tuple(unit.at for unit in battle.units[3 * team :][:3]) for battle in BATTLES
    )
    assert all(set(order) == cells for order in orders)
    assert len(orders) == 6 and min(orders.values()) > 70


def test_units_start_fresh_and_the_quickest_acts_first():
    for battle in BATTLES[:30]:
        for unit in battle.units:
            assert (unit.health, unit.mana, unit.energy) == (unit.max_health, unit.max_mana, unit.max_energy)
            assert unit.initiative_points == pytest.approx(100 + unit.stats["initiative"] / 40)
            assert not unit.effects and not any(ability.cooldown for ability in unit.abilities)
        assert battle.active == max(battle.units, key=lambda unit: unit.initiative_points).index


def test_the_seed_picks_two_different_presets_and_they_cover_every_role():
    sides = [
        [tuple(unit.abilities for unit in battle.units[first:][:3]) for first in (0, 3)] for battle in BATTLES
    ]
    assert all(first != second for first, second in sides)
    assert len({first for first, _ in sides}) == len(arena.load_rules().presets) >= 8
    assert len({unit.role for battle in BATTLES for unit in battle.units}) == 8


def test_random_builds_keep_the_building_rules():
    rules, used = arena.load_rules(), set()
    for seed in range(200):
        for unit in arena.new_battle(seed, "random").units:
            own, borrowable = open_abilities("human", unit.role, rules)
            carried = {ability.id for ability in unit.abilities}
            assert len(carried) == 7 and carried <= {*own, *borrowable} and len(carried - set(own)) <= 4
            used |= {ability[:2] for ability in unit.abilities}
    assert len(used) == 64 * 5


def test_walls_can_be_given_but_not_on_a_start_cell():
    assert arena.new_battle(walls=[[0, 0], [4, 5]]).walls == [(0, 0), (4, 5)]
    with pytest.raises(arena.DataError, match=r"\[1, 8\] is a start cell"):
        arena.new_battle(walls=[[1, 8]])


def test_a_battle_fits_in_4_kb():
    assert BATTLES[0].state.nbytes <= 4096
