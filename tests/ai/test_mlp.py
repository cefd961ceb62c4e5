import numpy as np
import pytest
import torch

import arena
from arena.ai.learning.network import Network
from arena.ai.mlp import BEHAVIOUR_NAMES, FEATURE_NAMES, Matcher, MlpAgent, difference, encode, use_classes
from arena.ai.mlp.agent import load_mlp, save_mlp
from arena.ai.mlp.perceptron import Perceptron
from arena.ai.tree.cart import load_cart
from arena.league.match import play_match
from tests.scenario import Scenario, effect, fighting_positions, unit


def features(fight):
    return dict(zip(FEATURE_NAMES, encode(fight.battle.view(fight.battle.team_to_act)).tolist(), strict=True))


def tags(fight, action):
    use_class = use_classes(fight.battle.view(0))[fight.action(action)]
    return {name: tag for name, tag in zip(BEHAVIOUR_NAMES, use_class, strict=True) if tag}


@pytest.fixture(scope="module")
def views():
    return [battle.view(battle.team_to_act) for battle, _ in fighting_positions(2)]


def test_the_articles_scores_are_2_09_from_prowler():
    prowler = arena.load_rules().use_class("prowler")
    assert difference([0.2, 0.1, 0.7, 0.45, 0, 0.01, 0.03], prowler) == pytest.approx(2.09)


@pytest.mark.parametrize(
    ("teams", "ruleset"), [(None, "classic"), ("random", "classic"), ("random", "arena")]
)
def test_all_520_values_lie_in_0_to_1_and_vary_in_play(teams, ruleset):
    rules = arena.load_rules(ruleset=ruleset)
    values = np.array(
        [encode(battle.view(battle.team_to_act)) for battle, _ in fighting_positions(150, teams, rules)]
    )
    assert values.dtype == np.float32 and values.shape[1] == len(set(FEATURE_NAMES)) == 520
    assert values.min() == 0 and values.max() == 1
    assert [
        name for name, spread in zip(FEATURE_NAMES, np.ptp(values, axis=0), strict=True) if not spread
    ] == []


def test_the_six_health_ratios_run_from_the_active_unit_through_its_allies_to_the_enemies():
    healths = {letter: unit(health=500 * (place + 1)) for place, letter in enumerate("ABCxyz")}
    values = encode(Scenario("A B C x y z", active="y", **healths).battle.view(1))
    assert values[:6] == pytest.approx([0.5, 0.6, 0.4, 0.1, 0.2, 0.3])


def test_effects_are_encoded_by_what_they_do_how_long_and_how_many_stacks():
    held = [effect("creeping_death", left=3, stacks=2), effect("prowler", left=3)]
    values = features(Scenario("A x", x=unit(effects=held)))
    assert [values[f"unit.enemy1.effects.{name}"] * 24 for name in ("offensive", "control", "gain")] == [
        6,
        3,
        0,
    ]
    assert values["unit.enemy1.status.stunned"] == 1


def test_a_move_is_classed_by_the_gaps_that_it_closes():
    fight = Scenario("B . . . . A . . x", A=unit("prowler", "new_faith"))
    assert tags(fight, "move 6,0") == {"offensiveMove": 1}
    assert tags(fight, "move 4,0") == {"defensiveMove": 1}
    assert tags(fight, "move 5,1") == tags(fight, "end_turn") == {}


def test_backing_off_to_range_or_stepping_into_sight_is_an_offensive_move():
    assert tags(Scenario(". A x", A=unit("fireball")), "move 0,0") == {"offensiveMove": 1}
    assert tags(Scenario("A # . x\n. . . .", A=unit("fireball")), "move 0,1") == {"offensiveMove": 1}


@pytest.mark.parametrize(
    ("action", "held", "expected"),
    [
        ("lets_me_take_it x", [], {}),
        ("lets_me_take_it x", ["spill_the_blood"], {"gain": 1, "weakening": 1}),
        ("lets_me_take_it x", ["mercyful_fate"], {"offensive": 1, "defensive": 1}),
        ("lets_me_take_it x", ["mercyful_fate", "locked_and_loaded"], {}),
        ("purgatory x", ["mercyful_fate", "spill_the_blood"], {"offensive": 0.5, "weakening": 0.5}),
        ("cleanse_the_soul B", ["creeping_death"], {"defensive": 1}),
        ("cleanse_the_soul B", [], {}),
        ("holy_smoke x", [], {"offensive": 1}),
        ("holy_smoke B", [], {"defensive": 1}),
    ],
)
def test_some_abilities_are_classed_by_their_target(action, held, expected):
    target = unit(effects=[effect(name) for name in held])
    assert tags(Scenario("A B x", A=unit(action.split()[0]), B=target, x=target), action) == expected


def test_the_nearest_class_is_played_whatever_the_evaluation_thinks(views):
    rng = np.random.default_rng(0)
    for view in views:
        explanation = Matcher().explain(view, rng.random(7))
        assert set(explanation.values) == set(view.legal_actions())
        assert explanation.values[explanation.action] == pytest.approx(min(explanation.values.values()))


def test_the_evaluation_picks_among_equal_classes():
    fight = Scenario("x A y", A=unit("prowler"), y=unit(health=10))
    assert Matcher().choose(fight.battle.view(0), [0, 0, 1, 0, 1, 0, 0]) == fight.action("prowler y")


@pytest.mark.parametrize("hidden", [(300,), (33, 5), ()])
def test_the_compiled_forward_pass_equals_pytorch(tmp_path, views, hidden):
    module = Perceptron(hidden)
    save_mlp(tmp_path / "net.safetensors", module.to_network())
    from_file, from_module = (
        arena.make_agent(f"mlp:weights={tmp_path / 'net.safetensors'}"),
        MlpAgent(network=module),
    )
    for view in views[::10]:
        assert from_file.scores(view) == pytest.approx(from_module.scores(view), abs=1e-5)


def test_a_module_with_the_wrong_outputs_is_refused(views):
    with pytest.raises(arena.DataError, match="expected 7 numbers"):
        MlpAgent(network=torch.nn.Linear(520, 3)).act(views[0])


def test_a_checkpoint_finds_its_inputs_by_name(tmp_path, views):
    names, network = ["energy_share", "health.enemy2"], Network.at_random((2, 4, 7), seed=0)
    save_mlp(tmp_path / "old.safetensors", network, names)
    values = encode(views[-1])
    picked = values[[FEATURE_NAMES.index(name) for name in names]]
    assert load_mlp(tmp_path / "old.safetensors")(values) == pytest.approx(network(picked), abs=1e-6)
    save_mlp(tmp_path / "odd.safetensors", network, ["energy", "morale"])
    with pytest.raises(arena.DataError, match="unknown feature 'morale'"):
        load_mlp(tmp_path / "odd.safetensors")
    with pytest.raises(arena.DataError, match="for mlp, not for cart"):
        load_cart(tmp_path / "old.safetensors")


def test_a_new_network_is_the_articles_shape_and_the_shipped_one_has_its_inputs_and_outputs():
    assert MlpAgent(untrained=True).network.sizes.tolist() == [520, 300, 7]
    assert load_mlp().sizes[[0, -1]].tolist() == [520, 7]


@pytest.mark.slow
def test_the_shipped_learners_are_as_strong_as_the_manual_says():
    assert play_match("mlp", "random", 1000, seed=201).wins >= 800
    assert play_match("mlp", "greedy", 1000, seed=202).score >= 0.5
    assert play_match("mlp", "mlp:untrained=true", 1000, seed=203).score >= 0.75
    assert play_match("cart", "random", 1000, seed=204).wins >= 600
