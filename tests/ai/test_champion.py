import itertools

import pytest
import torch
from arena.training.value import ValueModule

import arena
from arena.ai.champion.analyst import Analyst, _guess
from arena.ai.champion.evaluator import judge
from arena.ai.champion.features import FEATURE_COUNT
from arena.ai.champion.planning import new_mind
from arena.ai.champion.selfplay import Table
from arena.ai.champion.value import ValueNetwork, load_value_network
from arena.ai.learning.network import Network
from arena.league.match import play_battle, play_match
from arena.league.replay import Replay
from arena.league.review import review
from tests.scenario import Scenario, fighting_positions, unit


def views(count):
    return [
        battle.view(battle.team_to_act)
        for battle, _ in itertools.islice(fighting_positions(1), 0, None, count)
    ]


def test_the_compiled_value_network_equals_pytorch():
    network, analyst = load_value_network(), Analyst()
    for battle, action in fighting_positions(1, "random"):
        if action.type == "end_turn":
            inputs = Table(None, None).play(battle.copy(), 0, 0.0, 1).inputs[:1]
            result = ValueModule(network)(torch.from_numpy(inputs))[0, 0].item()
            assert analyst.chances(battle, 0) == pytest.approx((1 + result) / 2, abs=0.005)
            assert analyst.chances(battle, 0) + analyst.chances(battle, 1) == pytest.approx(1)


@pytest.mark.parametrize("spec", ["champion", "champion:evaluation=hand"])
def test_it_takes_a_win_on_the_last_turn(spec):
    fight = Scenario("A . x", turn=49, A=unit("prowler"), x=unit(health=1000))
    agent = arena.make_agent(spec)
    while not fight.battle.result:
        fight.battle.play(agent.act(fight.battle.view(0)), roll=0.5)
    assert fight.battle.result.winner == 0


def test_more_nodes_buy_roll_outs_and_the_budget_is_honoured():
    spent = {}
    for nodes in (400, 8000):
        agent = arena.make_agent(f"champion:nodes={nodes}")
        spent[nodes] = max(agent.last_nodes for view in views(9) if agent.best_lines(view))
    assert spent[400] <= 400 < 4000 < spent[8000] <= 8200  # the last round's cost is an estimate


def test_a_time_budget_stops_the_roll_outs():
    hurried, unhurried = (arena.make_agent(f"champion:nodes=20000{more}") for more in (",seconds=1e-9", ""))
    nodes = [
        [agent.last_nodes for view in views(15) if agent.best_lines(view)] for agent in (hurried, unhurried)
    ]
    assert max(nodes[0]) < 2000 < max(nodes[1])


def test_a_preset_is_recognised_from_what_is_public_and_a_lookalike_fools_it():
    battle = arena.new_battle(teams=("coven", "omen"))
    position = battle.position()
    position["units"][3]["abilities"] = [{"id": "fireball", "rank": 1}]
    for truth in (battle, arena.load_position(position)):
        guessed = arena.Battle(truth.view(0).memory, truth.rules)
        _guess(guessed.state, guessed.rules.tables, 0)
        assert guessed.units[3].abilities == battle.units[3].abilities


def sized(unit_sizes, head_sizes):
    return ValueNetwork(Network.at_random((FEATURE_COUNT, *unit_sizes), 1), Network.at_random(head_sizes, 2))


def test_the_layers_are_as_many_and_as_wide_as_the_file_says(tmp_path):
    sized((48, 24, 16), (32, 2)).save(path := tmp_path / "deep.safetensors")
    battle, network = arena.new_battle(3), load_value_network(path)
    inputs = Table(None, network).play(battle.copy(), 0, 0.0, 1).inputs[:1]
    result, margin = ValueModule(network)(torch.from_numpy(inputs))[0].tolist()
    assert judge(new_mind(network), battle.rules.tables, battle.state, 0) == pytest.approx(
        result + 0.4 * margin, abs=1e-4
    )


@pytest.mark.slow
def test_a_network_far_larger_than_the_shipped_one_plays(tmp_path):
    sized((256, 128), (256, 64, 2)).save(path := tmp_path / "wide.safetensors")
    assert play_match(f"champion:weights={path},nodes=500", "random", 4, workers=1).score > 0.5


@pytest.mark.parametrize(
    ("sizes", "cause"), [(((16,), (30, 2)), "must go from 32 to 2"), (((600, 16), (32, 2)), "layers of 512")]
)
def test_layers_that_do_not_fit_are_named(tmp_path, sizes, cause):
    sized(*sizes).save(tmp_path / "odd.safetensors")
    with pytest.raises(arena.DataError, match=cause):
        load_value_network(tmp_path / "odd.safetensors")


def test_a_review_follows_the_chances_and_finds_the_turns_that_were_thrown_away():
    class Idler:
        def act(self, view):
            return view.legal_actions()[-1]

    battle = arena.new_battle(4)
    start = battle.position()
    actions = list(play_battle(battle, [Idler(), arena.make_agent("tree")]))
    replay = Replay(battle.rules, start, 4, actions, outcome=battle.result)
    chances, mistakes = review(replay, 0)
    assert 0.2 < chances[0].chance < 0.8 and chances[-1] == (len(actions), battle.turn, 0)
    assert len(mistakes) == 3 and mistakes[0].loss >= mistakes[2].loss > 0.01
    for mistake in mistakes:
        assert mistake.played == actions[mistake.step] != mistake.better
        assert mistake.better in replay.battle(mistake.step).legal_actions()


def test_the_novice_slips_but_never_plays_what_hurts_it():
    novice, greedy = arena.make_agent("novice:slip=0.6"), arena.make_agent("greedy")
    choices = [(novice.act(view), greedy.explain(view)) for view in views(2)]
    assert sum(action != best.action for action, best in choices) > len(choices) / 5
    assert all(best.values[action] >= 0 for action, best in choices)


@pytest.mark.slow
def test_the_champion_beats_the_yardstick():
    assert play_match("champion", "tree", 400, seed=301).score >= 0.75
