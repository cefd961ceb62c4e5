import pytest

import arena
from arena.league.match import play_match
from tests.scenario import Scenario, effect, fighting_positions, unit

TREE, GREEDY = arena.make_agent("tree"), arena.make_agent("greedy")


def turn_of(agent, fight):
    played, turn = [], fight.battle.turn
    while fight.battle.turn == turn and not fight.battle.result:
        played.append(agent.act(fight.battle.view(0)))
        fight.battle.play(played[-1], 0.5)
    return [action.ability or action.type for action in played]


def test_tree_walks_round_a_wall_to_make_a_kill():
    fight = Scenario("A # x\n. . .", A=unit("prowler"), x=unit(health=1000))
    assert turn_of(TREE, fight) == ["move", "prowler"]
    assert fight.battle.result.winner == 0


def test_tree_sets_up_a_blow_that_greedy_wastes():
    def fight():
        return Scenario(
            "A x", A=unit("fireball", "prophecy", rank=5, intellect=0), x=unit(intellect=400, health=1700)
        )

    assert turn_of(TREE, fight()) == ["prophecy", "fireball"]
    assert turn_of(GREEDY, fight())[0] == "fireball"


def test_tree_prefers_the_likelier_of_two_kills():
    fight = Scenario("x A y", A=unit("prowler"), x=unit(health=100, dexterity=600), y=unit(health=100))
    assert TREE.act(fight.battle.view(0)) == fight.action("prowler y")


def test_tree_does_not_dither_with_a_charge_that_fizzles():
    fight = Scenario("A . x", A=unit("follow_the_tears", effects=[effect("hog_tied", "x")]))
    assert turn_of(TREE, fight) == ["end_turn"]


def test_the_node_budget_is_honoured_and_the_choice_is_repeatable():
    small, most = arena.make_agent("tree:nodes=120"), 0
    for battle, _ in fighting_positions(2):
        view = battle.view(battle.team_to_act)
        assert small.act(view) == arena.make_agent("tree:nodes=120").act(view)
        most = max(most, small.last_nodes)
    assert most == 120
    assert TREE.nodes >= 1500


def test_tree_shows_what_it_considered():
    view = Scenario("A . x", A=unit("prowler"), x=unit(health=1000)).battle.view(0)
    explanation = TREE.explain(view)
    assert [action.type for action in explanation.lines[0].actions] == ["move", "ability", "end_turn"]
    assert (
        explanation.action
        == explanation.lines[0].actions[0]
        == max(explanation.values, key=explanation.values.get)
    )
    assert TREE.show_tree(view).splitlines()[1].startswith("  prowler 3")


def test_the_network_can_prune_the_search():
    guided, nodes = arena.make_agent("tree:guide=true"), [0, 0]
    for battle, _ in fighting_positions(1):
        view = battle.view(battle.team_to_act)
        for index, agent in enumerate((guided, TREE)):
            assert agent.act(view) in view.legal_actions()
            nodes[index] += agent.last_nodes
    assert 0 < nodes[0] < 0.9 * nodes[1]


@pytest.mark.parametrize("name", ["greedy", "tree", "mlp", "cart"])
def test_it_beats_random(name):
    assert play_match(name, "random", 30, workers=1).score > 0.8
