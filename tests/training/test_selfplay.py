import itertools
import json
from pathlib import Path

import numpy as np
import pytest
import torch
from arena.training.optimiser import AdamW
from arena.training.prior import learn_prior

import arena
from arena.ai.champion.analyst import Analyst
from arena.ai.champion.selfplay import Table
from arena.ai.champion.survey import FEATURE_COUNT
from arena.ai.champion.tags import tag_names
from arena.ai.champion.value import SHIPPED, load_value_network
from arena.ai.search.evaluation import Weights
from arena.training import selfplay, sparring, value
from tests.ai.test_prior import share_guessed

OLD = Path(__file__).parents[1] / "stored/champion-v1-tags.safetensors"


def run(folder, generations, **settings):
    one = selfplay.Run(folder, **{"games": 100, "trial_games": 8, "workers": 1} | settings)
    list(itertools.islice(one.generations(), generations))
    return one


def test_td_targets_blend_later_values_with_the_verdict():
    games = value.Games(None, None, np.zeros((4, 1)), np.array([3, 1]), np.array([[1.0], [-1.0]]))
    targets = value.lambda_returns(games, np.array([[9.0], [0.0], [0.4], [9.0]]), 0.5)
    assert targets.ravel() == pytest.approx([0.35, 0.7, 1, -1])


def test_a_turns_luck_is_taken_off_its_target_and_those_before():
    games = value.Games(None, None, np.array([[0.0], [0.0], [0.8]]), np.array([3]), np.array([[1.0]]))
    assert value.lambda_returns(games, np.zeros((3, 1)), 0.5).ravel() == pytest.approx([0.05, 0.1, 0.2])


def test_standardising_the_features_changes_no_output():
    network = load_value_network()
    inputs = [*map(torch.from_numpy, Table(network, network).play(arena.new_battle(1), 0, 1, 0.0)[:2])]
    module = value.ValueModule(network)
    before = module(*inputs)
    module.standardise(torch.linspace(-1, 1, FEATURE_COUNT), torch.linspace(0.3, 2, FEATURE_COUNT))
    assert torch.allclose(module(*inputs), before, atol=1e-4)
    assert torch.allclose(value.ValueModule(module.to_network())(*inputs), before, atol=1e-4)


def test_a_searched_team_is_legal_and_liked_better_than_its_start():
    rules, gains = arena.load_rules(), []
    for seed in range(4):
        teams = [sparring.search_team(player, rules, seed) for player in (Weights(), load_value_network())]
        start, searched = (arena.new_battle(99, (arena.check_team(team), "coven")) for team in teams)
        gains.append(Analyst().chances(searched, 0) - Analyst().chances(start, 0))
    assert sum(gains) > 0.2


def test_a_new_run_has_both_rulesets_unless_it_is_given_one(tmp_path):
    def names(folder, **given):
        rulesets = selfplay.Run(tmp_path / folder, **given).progress.rulesets
        return [arena.rules_from_json(one).ruleset for one in rulesets]

    assert names("both") == ["arena", "classic"]
    assert names("one", rules=arena.load_rules(ruleset="classic")) == names("one") == ["classic"]


def test_a_resumed_run_ends_exactly_as_an_unbroken_one(tmp_path):
    run(tmp_path / "whole", 2)
    run(tmp_path / "broken", 1)
    progress = run(tmp_path / "broken", 1).progress
    assert (
        len({(tmp_path / name / "generation-2.safetensors").read_bytes() for name in ("whole", "broken")})
        == 1
    )
    for generation in progress.generations:
        assert generation.promoted == all(
            sum(points) > len(points) / 2 for points in generation.trials.values()
        )
    assert (tmp_path / "broken" / "best.safetensors").exists() == (len(progress.champions) > 1)
    assert "<svg" in (tmp_path / "broken" / "report.html").read_text("utf-8")
    with pytest.raises(arena.DataError, match="has seed 0"):
        run(tmp_path / "broken", 1, seed=1)


def test_a_folder_with_other_files_is_left_alone(tmp_path):
    (tmp_path / "report.html").write_text("mine")
    with pytest.raises(arena.DataError, match="holds other files"):
        run(tmp_path, 1)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        ({"number": 2}, "generation 1 is missing"),
        ({"trials": {"5": [1]}}, "earlier ones"),
        ({"trials": {"0": []}}, "trials"),
    ],
)
def test_progress_edited_into_nonsense_is_refused(tmp_path, damage, cause):
    generation = {
        "number": 1,
        "games": 2,
        "seconds": 1,
        "loss": 0,
        "trials": {"0": [1, 0]},
        "promoted": False,
    }
    (tmp_path / "progress.json").write_text(json.dumps({"seed": 0, "generations": [generation | damage]}))
    with pytest.raises(arena.DataError, match=cause):
        selfplay.Run(tmp_path)


@pytest.mark.slow
def test_one_generation_beats_the_hand_written_evaluation(tmp_path, run_arena):
    assert "; promoted" in run_arena("train", "selfplay", "run", "--generations", 1, "--games", 3000)
    assert "wins" in run_arena("match", "champion:weights=run/best.safetensors", "random", "--games", 2)


def test_a_run_can_start_from_given_weights_and_learns_a_prior_for_them(tmp_path):
    start = load_value_network(OLD)
    one = run(tmp_path, 2, start=OLD)
    first, second = (load_value_network(tmp_path / f"generation-{number}.safetensors") for number in (1, 2))
    assert [generation.games for generation in one.progress.generations] == [0, 100]
    assert np.array_equal(first.head.parameters, start.head.parameters) and first.prior is None
    assert second.tags[: len(start.tags)] == start.tags and second.prior.sizes[-1] == len(second.tags)
    assert len(selfplay.Run(tmp_path, start=OLD).progress.generations) == 2
    with pytest.raises(arena.DataError, match="had another start"):
        selfplay.Run(tmp_path, start=SHIPPED)


def test_the_prior_learns_what_a_team_carries():
    rules, hand = arena.load_rules(), Weights()
    tags = tag_names(rules)
    table = Table(hand, hand, tags)
    riddles = [table.play(arena.new_battle(seed, "coven"), 0, seed, 0.0).riddles for seed in range(40)]
    prior = learn_prior(None, tags, riddles * 50, 0)
    network = value.new_network(tags, 0)
    battle = arena.new_battle(99, "coven")
    assert share_guessed(network._replace(prior=prior), battle) > 0.9 > 0.7 > share_guessed(network, battle)


def test_the_optimiser_equals_pytorchs_own():
    ours, theirs = (torch.nn.Parameter(torch.linspace(-1, 1, 5)) for _ in range(2))
    optimiser, own = AdamW([ours, torch.zeros(2)], 0.1), torch.optim.AdamW([theirs], 0.02, weight_decay=0.1)
    for _ in range(3):
        (ours.exp().sum() + theirs.exp().sum()).backward()
        optimiser.step(0.02)
        own.step()
        own.zero_grad()
    assert torch.allclose(ours, theirs) and ours.grad is None
