"""The cells that an ability reaches and covers, from the engine's own kernels and tables."""

from collections.abc import Iterator

import numpy as np

from arena.engine.actions import Cell
from arena.engine.forecast.reliance import steps_from
from arena.engine.rules.board import sight_distance
from arena.engine.rules.legality import fitting
from arena.engine.standing import Standing
from arena.engine.state.records import CELLS, SIDE, WALL, Array
from arena.engine.state.rule_set import Rules
from arena.engine.state.vocabulary import FOES, FRIENDS, OTHER_FOES, UNITS
from arena.jit.kernel import entry


@entry
def _sight_distances(state: Array, tables: Array, centre: int, distances: Array) -> None:
    for cell in range(CELLS):
        distances[cell] = sight_distance(state[0], tables[0], centre, cell)


@entry
def _fitting(state: Array, target_kind: int) -> int:
    return fitting(state[0], state[0].units[state[0].active], target_kind)


def possible_targets(view: Standing, target_kind: int) -> list[int]:
    """The units that the unit to act could aim at, were they near enough."""
    mask = _fitting(view.state, target_kind)
    return [index for index in range(UNITS) if mask >> index & 1]


def within(view: Standing, centre: Cell, radius: int) -> tuple[list[Cell], list[Cell]]:
    """The cells this near that are in sight of the centre, and those that a wall hides."""
    cell, tables = centre[0] * SIDE + centre[1], view.rules.tables
    distances = np.empty(CELLS, np.int64)
    _sight_distances(view.state, tables, cell, distances)
    near = (tables["distance"][0, cell, :CELLS] <= radius) & (view.state["board"][0, :CELLS] != WALL)
    return _cells(near & (distances <= radius)), _cells(near & (distances > radius))


def _cells(mask: Array) -> list[Cell]:
    return [divmod(cell, SIDE) for cell in mask.nonzero()[0].tolist()]


def areas(rules: Rules, first_step: int) -> Iterator[tuple[bool, int]]:
    """For each area among these steps: whether it lies around the caster, and its radius."""
    for step in steps_from(rules, first_step):
        if step["selector"] in (FOES, OTHER_FOES, FRIENDS):
            yield bool(step["around_caster"]), int(step["radius"])
