import itertools
import pickle

import numpy as np
import pytest
import torch
from arena.training.value import ValueModule

import arena
from arena.ai.champion.analyst import Analyst
from arena.ai.champion.evaluator import NetworkValue
from arena.ai.champion.judge import RESULT
from arena.ai.champion.planning import network_value
from arena.ai.champion.selfplay import Table
from arena.ai.champion.survey import FEATURE_COUNT, FEATURE_NAMES
from arena.ai.champion.value import ValueNetwork, load_value_network
from arena.ai.learning.network import Network
from arena.ai.search.evaluation import Weights
from arena.jit.kernel import entry
from arena.league.match import play_battle, play_match
from arena.league.replay import Replay
from arena.league.review import review
from tests.scenario import Scenario, effect, fighting_positions, modded, unit

QUICK = "champion:nodes=2000"


class Idler:
    def act(self, view):
        return view.legal_actions()[-1]


def recorded(battle, network=None):
    """What self-play notes at the start of this turn."""
    noted = Table(Weights(), Weights(), network.tags if network else ()).play(battle.copy(), 0, 1, 0.0)
    return torch.from_numpy(noted.inputs[:1]), torch.from_numpy(noted.tags[:1])


def features(fight, index):
    return dict(zip(FEATURE_NAMES, recorded(fight.battle)[0].view(6, -1)[index].tolist(), strict=True))


def views(count):
    return [
        battle.view(battle.team_to_act)
        for battle, _ in itertools.islice(fighting_positions(1), 0, None, count)
    ]


def test_the_compiled_value_network_equals_pytorch():
    network, analyst = load_value_network(), Analyst()
    for battle, action in fighting_positions(1, "random"):
        if action.type == "end_turn":
            result = ValueModule(network)(*recorded(battle, network))[0, RESULT].item()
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
    assert max(nodes[0]) < 4000 < 15_000 < max(nodes[1])


def test_it_plays_the_same_whether_or_not_the_enemys_team_is_a_preset():
    def forget_presets(source):
        source["presets"] = {"coven": source["presets"]["coven"]}

    position = arena.new_battle(2, ("coven", "omen"), modded()).position()
    views = [arena.load_position(position, rules=rules) for rules in (modded(), modded(forget_presets))]
    lines = [arena.make_agent(QUICK).best_lines(one.view(one.team_to_act)) for one in views]
    assert lines[0] == lines[1]


def test_its_choice_depends_on_the_view_alone_and_is_the_one_that_it_explains():
    agent = arena.make_agent(QUICK)
    for view in views(1)[30:45]:
        assert agent.act(view) == arena.make_agent(QUICK).explain(view).action


def test_its_pickle_leaves_the_network_out():
    agent = arena.make_agent(QUICK)
    agent.act(views(20)[1])
    assert len(pickle.dumps(agent)) < 40_000


def test_a_threat_is_measured_by_the_way_round_the_walls():
    def threat(board):
        return features(Scenario(board, A=unit(), x=unit("prowler")), 0)["threat"]

    assert threat("A . x") > 0
    assert threat("A # x\n. # .\n. # .") == 0


def test_a_blow_that_the_victim_is_immune_to_is_no_threat():
    def threat(ability):
        victim = unit(effects=[effect("made_in_hell", left=9)])
        return features(Scenario("A x", A=victim, x=unit(ability)), 0)["threat"]

    assert threat("fireball") == 0 < threat("prowler")


def test_of_two_units_that_can_kill_each_other_the_first_to_act_is_expected_to_stand():
    fight = Scenario("A x", A=unit("prowler", health=300), x=unit("prowler", health=300))
    assert [features(fight, index)["round_falls"] for index in (0, 3)] == [0, 1]


def test_tags_go_by_name_and_not_by_the_order_of_the_data():
    def reverse(source):
        for part in ("abilities", "effects", "roles"):
            source[part] = dict(reversed(source[part].items()))

    *_, (battle, _) = itertools.islice(fighting_positions(1, rules=modded()), 60)
    judge, reordered = NetworkValue(), arena.load_position(battle.position(), rules=modded(reverse))
    assert judge.value(reordered, 0) == pytest.approx(judge.value(battle, 0), abs=1e-5)
    network = load_value_network()
    assert NetworkValue(network._replace(tags=network.tags[::-1])).value(battle, 0) != judge.value(battle, 0)


def test_a_line_is_worth_the_same_whatever_was_searched_before():
    first, *others = views(9)
    fresh, used = arena.make_agent(QUICK), arena.make_agent(QUICK)
    for view in others:
        used.best_lines(view)
    assert used.best_lines(first) == fresh.best_lines(first)


@entry
def judge_on(mind, tables, battle):
    return network_value(mind[0], battle[0], tables[0], 0)


def test_taking_in_only_the_changes_gives_the_value_of_starting_afresh():
    running, fresh = NetworkValue(), NetworkValue()
    for battle, _ in fighting_positions(2, "random"):
        value = judge_on(running.context, running.tables_of(battle.rules), battle.state)
        assert value == pytest.approx(fresh.value(battle, 0), abs=1e-4)


def test_luck_averages_nothing_and_explains_part_of_a_turns_swing():
    network = load_value_network()
    table, module = Table(network, network), ValueModule(network)
    games = [table.play(arena.new_battle(seed), 0, seed << 20, 0.0) for seed in range(30)]
    values = [module(*map(torch.from_numpy, game[:2]))[:, RESULT].detach().numpy() for game in games]
    swings = np.concatenate([np.diff(one) for one in values])
    luck = np.concatenate([game.luck[:-1, RESULT] for game in games], dtype=np.float32)
    assert abs(luck.mean()) < 0.01
    assert (swings - luck).var() < 0.9 * swings.var()


def sized(unit_sizes, head_sizes):
    return ValueNetwork(Network.at_random((FEATURE_COUNT, *unit_sizes), 1), Network.at_random(head_sizes, 2))


def test_the_layers_are_as_many_and_as_wide_as_the_file_says(tmp_path):
    sized((48, 24, 16), (32, 2)).save(path := tmp_path / "deep.safetensors")
    battle, network = arena.new_battle(3), load_value_network(path)
    result, margin, _ = ValueModule(network)(*recorded(battle))[0].tolist()
    assert NetworkValue(network).value(battle, 0) == pytest.approx(result + 0.4 * margin, abs=1e-4)


@pytest.mark.slow
def test_a_network_far_larger_than_the_shipped_one_plays(tmp_path):
    sized((256, 128), (256, 64, 2)).save(path := tmp_path / "wide.safetensors")
    battle, network = arena.new_battle(3), load_value_network(path)
    result, margin, _ = ValueModule(network)(*recorded(battle))[0].tolist()
    assert NetworkValue(network).value(battle, 0) == pytest.approx(result + 0.4 * margin, abs=1e-4)
    assert len(play_match(f"champion:weights={path},nodes=500", "random", 2, workers=1).points) == 2


@pytest.mark.parametrize(
    ("sizes", "cause"), [(((16,), (30, 2)), "must go from 32 to 2"), (((600, 16), (32, 2)), "layers of 512")]
)
def test_layers_that_do_not_fit_are_named(tmp_path, sizes, cause):
    sized(*sizes).save(tmp_path / "odd.safetensors")
    with pytest.raises(arena.DataError, match=cause):
        load_value_network(tmp_path / "odd.safetensors")


def test_a_review_follows_the_chances_and_finds_the_turns_that_were_thrown_away():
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
    assert play_match("champion:nodes=5000", "tree", 200, seed=301).score >= 0.78


@pytest.mark.slow
@pytest.mark.parametrize("ruleset", ["arena", "classic"])
def test_it_hunts_down_an_enemy_that_stays_at_home(ruleset):
    assert play_match(QUICK, Idler, 40, seed=302, rules=arena.load_rules(ruleset=ruleset)).score >= 0.9
