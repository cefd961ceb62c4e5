"""Files as released versions wrote them. Never rewrite one: add a file for each new version."""

import shutil
from pathlib import Path

import pytest
import torch

import arena
from arena.ai.champion.value import load_value_network
from arena.ai.learning.samples import Pair, Sample, read_samples
from arena.ai.mlp import NetworkBot
from arena.league.match import play_match
from arena.league.replay import Replay
from arena.training import dataset, mlp, selfplay, value

STORED = Path(__file__).parent / "stored"


def test_a_replay_of_version_1_plays_to_its_recorded_end():
    replay = Replay.load(STORED / "replay-v1.json")
    end = replay.battle(len(replay.actions))
    assert (end.result, replay.rules.ruleset) == (replay.outcome, "classic")
    assert end.position() == arena.load_position(STORED / "position-v1.json").position()


def test_a_replay_keeps_its_ruleset():
    replay = Replay.load(STORED / "replay-v1-ruleset.json")
    end = replay.battle(len(replay.actions))
    assert (end.result, end.turn, end.pressure.damage) == (replay.outcome, 23, 4)
    assert [unit.health for unit in end.units] == [8480, 8220, 5853, 0, 0, 0]


def test_a_ruleset_of_version_1_opens():
    rules = arena.load_rules(ruleset=STORED / "ruleset-v1.json")
    assert rules.ruleset == "sudden death"
    assert arena.new_battle(rules=rules).pressure == (1, 0, 0, 9, 11)


def test_a_team_and_a_mod_of_version_1_open():
    rules = arena.load_rules(STORED / "mod-v1")
    assert rules.ability_ids == ("prowler",) and list(rules.presets) == ["stabbers"]
    assert arena.new_battle(teams=STORED / "team-v1.json", rules=rules).units[0].abilities == (
        ("prowler", 2, 0),
    )


def test_samples_of_version_1_open():
    samples = list(read_samples(STORED / "samples-v1.jsonl"))
    assert [type(sample) for sample in samples] == [Sample, Sample, Pair, Sample]
    assert samples[0].view.rules is arena.load_rules(ruleset="classic")
    assert samples[-1].view.rules.ability_ids == ("prowler",)


@pytest.mark.parametrize("name", ["samples-v2.jsonl", "samples-v1.parquet"])
def test_samples_that_carry_their_rules_open(name):
    samples = list(read_samples(STORED / name))
    assert [sample.view.rules.ruleset for sample in samples] == ["sudden death"] * 2
    assert all(sample.action in sample.view.legal_actions() for sample in samples)


@pytest.mark.parametrize("name", ["mlp", "cart", "champion"])
def test_weights_of_version_1_play(name):
    battle = arena.new_battle(1)
    view = battle.view(battle.team_to_act)
    assert (
        arena.make_agent(f"{name}:weights={STORED / f'{name}-v1.safetensors'}").act(view)
        in view.legal_actions()
    )


def test_a_training_state_of_version_1_resumes(tmp_path):
    state = shutil.copy(STORED / "training-v1.state", tmp_path)
    data = dataset.load_dataset([STORED / "samples-v1.jsonl"])
    trained = mlp.train(
        data, mlp.Settings(hidden=(1,), epochs=2, validation=0), "cpu", Path(state), resume=True
    )
    assert len(trained.history) == 2


def test_the_champions_weights_keep_their_tags():
    network = load_value_network(STORED / "champion-v1-tags.safetensors")
    assert network.tags == ("role:slayer", "spent:fireball", "under:made_in_hell", "lasting:made_in_hell")


def test_the_champions_weights_keep_their_prior():
    assert load_value_network(STORED / "champion-v1-prior.safetensors").prior.sizes.tolist() == [11, 4, 6]


def test_a_self_play_run_of_version_1_opens(tmp_path):
    run = selfplay.Run(shutil.copytree(STORED / "selfplay-v1", tmp_path / "run"))
    games = value.Games.load(run.folder / "games-1.safetensors")
    assert len(run.progress.ratings()) == 1
    [rules] = map(arena.rules_from_json, run.progress.rulesets)
    assert rules.digest == arena.load_rules(ruleset="classic").digest
    with pytest.raises(arena.DataError, match="this run has other rules"):
        selfplay.Run(run.folder, rules=arena.load_rules())
    shutil.copy(STORED / "champion-v1.safetensors", run.folder / "generation-1.safetensors")
    assert games.lengths.sum() == len(games.inputs) > 0
    assert next(selfplay.Run(run.folder, games=20, trial_games=4, workers=1).generations()).number == 2


def test_a_self_play_run_of_version_2_opens(tmp_path):
    run = selfplay.Run(shutil.copytree(STORED / "selfplay-v2", tmp_path / "run"))
    assert len(run.progress.ratings()) == 1
    assert [arena.rules_from_json(one).ruleset for one in run.progress.rulesets] == ["sudden death"]


def test_a_self_play_run_of_version_3_opens(tmp_path):
    run = selfplay.Run(shutil.copytree(STORED / "selfplay-v3", tmp_path / "run"))
    games = value.Games.load(run.folder / "games-1.safetensors")
    assert [arena.rules_from_json(one).ruleset for one in run.progress.rulesets] == ["arena", "classic"]
    assert value.learn(value.ValueModule(load_value_network()), games, 1e-3, 1.0, 0) > 0


def test_a_self_play_run_of_version_4_opens(tmp_path):
    run = selfplay.Run(shutil.copytree(STORED / "selfplay-v4", tmp_path / "run"))
    games = value.Games.load(run.folder / "games-1.safetensors")
    assert [one.games for one in run.progress.generations] == [0]
    assert value.learn(value.ValueModule(load_value_network()), games, 1e-3, 1.0, 0) > 0


@pytest.mark.slow
def test_the_released_champions_weights_still_beat_tree():
    spec = f"champion:nodes=2000,weights={STORED / 'champion-v1.safetensors'}"
    assert play_match(spec, "tree", 100, seed=304, rules=arena.load_rules(ruleset="classic")).score > 0.65


def test_a_network_bots_weights_of_version_1_play():
    class Stored(NetworkBot):
        inputs = {"turn": lambda view: view.turn / 50}
        build = staticmethod(
            lambda inputs: torch.nn.Sequential(torch.nn.Linear(inputs, 7), torch.nn.Sigmoid())
        )

    view = (battle := arena.new_battle(1)).view(battle.team_to_act)
    assert Stored(weights=STORED / "module-v1.safetensors").act(view) in view.legal_actions()
