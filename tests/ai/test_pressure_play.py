"""Every shipped AI that thinks plays to the pressure."""

import pytest

import arena
from arena.ai.mlp import use_classes
from arena.league.match import play_battle
from tests.scenario import BLAZE, Scenario, pressed, unit

CORNERED = """
    . . . . . . . . . .
    . . . . . . . . . .
    . . . . . . . . . .
    . . . . . . . . . .
    A . . . . . . . . .
    x . . . . . . . . .
    """


@pytest.mark.parametrize(
    "name",
    [
        "greedy",
        "tree",
        *(pytest.param(one, marks=pytest.mark.slow) for one in ("tactician", "planner", "champion")),
    ],
)
def test_an_ai_leaves_the_fire_rather_than_stay_beside_its_enemy(name):
    def ends_on(rules):
        fighter = unit("reign_in_blood", "die_by_the_sword", cooldown=30)
        battle, agent = Scenario(CORNERED, rules, turn=15, A=fighter).battle, arena.make_agent(name)
        for _ in play_battle(battle, [agent, agent]):
            if battle.turn > 15:
                return battle.units[0].at

    x, _ = ends_on(pressed(blaze=BLAZE | {"damage": 0.15}))
    assert x >= 2


def test_a_step_out_of_the_fire_is_a_behaviour_and_a_step_into_it_is_none():
    board = ". . . .\n" * 4 + ". A . ."
    fight = Scenario(board + "\n. . . . . . . . . x", pressed(blaze=BLAZE), turn=10)
    classes = use_classes(fight.battle.view(0))
    assert classes[fight.action("move 2,4")][:2] == (1, 1)
    assert classes[fight.action("move 0,4")][:2] == (0, 0)
