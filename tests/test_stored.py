"""Files as released versions wrote them. Never rewrite one: add a file for each new version."""

import shutil
from pathlib import Path

import pytest

import arena
from arena.ai.learning.samples import Pair, Sample, read_samples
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


def test_samples_of_version_2_open():
    samples = list(read_samples(STORED / "samples-v2.jsonl"))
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


def test_a_self_play_run_of_version_1_opens(tmp_path):
    run = selfplay.Run(shutil.copytree(STORED / "selfplay-v1", tmp_path / "run"))
    games = value.Games.load(run.folder / "games-1.safetensors")
    assert len(run.progress.ratings()) == 1
    assert arena.rules_from_json(run.progress.rules).digest == arena.load_rules(ruleset="classic").digest
    with pytest.raises(arena.DataError, match="this run has other rules"):
        selfplay.Run(run.folder, rules=arena.load_rules())
    assert value.learn(value.ValueModule(), games, 1e-3, 1.0, 0) > 0


def test_a_self_play_run_of_version_2_opens(tmp_path):
    run = selfplay.Run(shutil.copytree(STORED / "selfplay-v2", tmp_path / "run"))
    assert len(run.progress.ratings()) == 1
    assert arena.rules_from_json(run.progress.rules).ruleset == "sudden death"
