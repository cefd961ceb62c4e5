"""Counted move trees. If a change to the rules moves these, raise RULES_VERSION and count again."""

import pytest

import arena
from arena.ai.search import perft
from arena.league.match import play_battle
from tests.scenario import Scenario

# By rules version: ruleset, seed, actions played by `greedy`, then the counts to depths 1, 2, 3 and 4.
COUNTS = {1: [
    ("classic", 1, 0, [31, 737, 14347, 139366]),
    ("classic", 2, 40, [11, 43, 147, 802]),
    ("classic", 3, 70, [10, 107, 1173, 4550]),
    ("classic", 4, 100, [49, 942, 14127, 98160]),
    ("arena", 1, 0, [31, 737, 14347, 139366]),
    ("arena", 2, 40, [13, 64, 544, 5385]),
    ("arena", 3, 70, [15, 203, 2596, 25828]),
    ("arena", 4, 100, [83, 1263, 1510, 2701]),
]}  # fmt: skip


def position(ruleset, seed, actions):
    battle = arena.new_battle(seed, "random", arena.load_rules(ruleset=ruleset))
    for _ in zip(range(actions), play_battle(battle, [arena.make_agent("greedy")] * 2), strict=False):
        pass
    return battle


def test_a_tree_small_enough_to_count_by_hand():
    battle = Scenario("A . #\n# # #\n. . x", A={"energy": 1000}).battle
    # A steps aside or ends. Then it steps back or ends; or x, or A again, has the turn.
    assert perft(battle, 0) == 1 and perft(battle, 1) == 2
    after = battle.copy()
    after.play(arena.Action("end_turn"), 0.5)
    assert perft(battle, 2) == 2 + len(after.legal_actions())


@pytest.mark.parametrize(("ruleset", "seed", "actions", "counts"), COUNTS[arena.RULES_VERSION])
def test_move_trees_have_the_counts_of_this_rules_version(ruleset, seed, actions, counts):
    battle = position(ruleset, seed, actions)
    assert [perft(battle, depth) for depth in range(1, 5)] == counts
