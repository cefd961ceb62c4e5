"""An evaluation of your own, compiled by Numba, inside the shipped search.

python examples/numba_evaluation.py     # its speed beside `tree`'s
arena match examples/numba_evaluation.py greedy
"""

import math
import time
from typing import Any

import numba

import arena
from arena.ai.search import Search

LIFE, STEP = 6000.0, 150.0


@numba.njit
def evaluate(battle: Any, team: int) -> float:
    """Health and lives, less each ally's distance to a weak enemy. docs/search.md lists the fields."""
    score = 0.0
    for unit in battle.units:
        if unit.health == 0:
            continue
        worth = LIFE + unit.health + 100 * math.sqrt(unit.health) + 0.2 * unit.mana
        worth += 300 * (2 * unit.buff_count - unit.effect_count)
        if unit.team != team:
            score -= worth
            continue
        nearest = 20.0
        for enemy in battle.units:
            if enemy.team != team and enemy.health:
                steps = max(abs(unit.cell // 10 - enemy.cell // 10), abs(unit.cell % 10 - enemy.cell % 10))
                nearest = min(nearest, steps + enemy.health / 2000)
        score += worth - STEP * nearest
    return score


class NumbaBot(Search):
    def __init__(self, seed: int = 0) -> None:
        super().__init__(evaluate, seed, energy_worth=3.0)


def nodes_a_second(search: Search, views: list[arena.View]) -> float:
    start = time.perf_counter()
    return sum(search.last_nodes for view in views if search.act(view)) / (time.perf_counter() - start)


if __name__ == "__main__":
    tree, views = Search("hand"), []
    for seed in range(20):
        battle = arena.new_battle(seed)
        while not battle.result:
            views.append(battle.view(battle.team_to_act))
            battle.play(tree.act(views[-1]))
    mine = NumbaBot()
    rounds = [(nodes_a_second(mine, views), nodes_a_second(tree, views)) for _ in range(4)]
    own, shipped = map(max, zip(*rounds, strict=True))
    print(f"{own:,.0f} nodes a second: {own / shipped:.0%} of tree's")
