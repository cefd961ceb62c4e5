"""What an effect comes to for one unit. It scales stats that may be small, or near their ceilings."""

from collections.abc import Sequence

from arena.engine.rules.setup import settle
from arena.engine.standing import Standing
from arena.engine.state.records import Array, new_state
from arena.engine.state.vocabulary import RANKS, STAT_NAMES
from arena.jit.kernel import entry

Figures = dict[str, tuple[float, float]]


@entry
def _settle(state: Array, tables: Array) -> None:
    settle(state[0], tables[0])


def _stats(standing: Standing, index: int, held: Sequence[tuple[int, int]]) -> list[float]:
    """The unit's stats if it held just these rows of the effect table, with these stacks."""
    state = new_state(standing.memory)
    unit = state["units"][0, index]
    unit["effect_count"] = len(held)
    for slot, (row, stacks) in zip(unit["effects"], held, strict=False):
        slot["row"], slot["stacks"] = row, stacks
    _settle(state, standing.rules.tables)
    return unit["stats"].tolist()


def _figures(
    standing: Standing, index: int, row: int, stacks: int, others: Sequence[tuple[int, int]]
) -> Figures:
    """Each stat that the effect scales, without it and with it, even if that is the same."""
    effect = standing.rules.effect_rows[row]
    scaled = (effect["mods"] != 0) | (effect["mods_per_stack"] != 0)
    if not scaled.any():
        return {}
    before, after = _stats(standing, index, others), _stats(standing, index, [*others, (row, stacks)])
    return {STAT_NAMES[stat]: (before[stat], after[stat]) for stat in scaled.nonzero()[0].tolist()}


def if_gained(standing: Standing, index: int, effect: str, rank: int) -> Figures:
    """For a unit that holds no effect yet."""
    return _figures(standing, index, standing.rules.effect_index[effect] * RANKS + rank - 1, 1, [])


def of_held(standing: Standing) -> list[dict[str, Figures]]:
    """For each unit, by effect."""
    figures = []
    for unit in standing.units:
        held = [(row, stacks) for _, row, _, stacks, _ in unit.entries()]
        figures.append(
            {
                standing.rules.effect_ids[row // RANKS]: found
                for place, (row, stacks) in enumerate(held)
                if (found := _figures(standing, unit.index, row, stacks, held[:place] + held[place + 1 :]))
            }
        )
    return figures
