import json
from dataclasses import replace

import numpy as np
import pytest
import torch

import arena
from arena.ai.learning.samples import read_samples
from arena.ai.mlp import use_classes
from arena.ai.tree.cart import load_cart
from arena.league.match import play_match
from arena.training import (
    Yardstick,
    cart,
    census,
    dataset,
    generation,
    mlp,
    pairs,
    reports,
    shelf,
    studies,
    yardstick,
)

SMALL = mlp.Settings(hidden=(32,), epochs=4)


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    path = tmp_path_factory.mktemp("samples") / "tree.jsonl.gz"
    generation.generate_samples(path, 4000, seed=0, rules=arena.load_rules(ruleset="classic"), workers=1)
    return path


@pytest.fixture(scope="module")
def data(file):
    return dataset.load_dataset([file], workers=1)


def test_the_count_is_exact_and_the_labels_are_the_teachers(file, data):
    assert data.size == 4000
    first = next(read_samples(file))
    assert first.chooser == "tree" and tuple(data.labels[0]) == use_classes(first.view)[first.action]


def test_samples_are_loaded_once_each_and_a_network_is_tried_under_their_rules(tmp_path, data, monkeypatch):
    generation.generate_samples(tmp_path / "arena.jsonl", 2500, "greedy", seed=0, workers=1)
    other = dataset.load_dataset([tmp_path / "arena.jsonl"], workers=1)
    assert (other.size, other.rules.ruleset, data.rules.ruleset) == (2500, "arena", "classic")

    played_under = []
    monkeypatch.setattr(yardstick, "play_match", lambda *given, map: played_under.append(given[-1].ruleset))
    for rules in (None, other.rules):
        list(studies.sweep(data, replace(SMALL, epochs=1), {"rate": [0.01]}, Yardstick(2, rules), "cpu"))
    assert played_under == ["classic", "classic", "arena", "arena"]


def test_when_a_student_plays_the_teacher_still_labels(tmp_path):
    (tmp_path / "idle.py").write_text(
        "class Idle:\n    def act(self, view):\n        return view.legal_actions()[-1]"
    )
    generation.generate_samples(
        tmp_path / "s.jsonl", 20, student=f"{tmp_path / 'idle.py'}", seed=0, workers=1
    )
    samples = list(read_samples(tmp_path / "s.jsonl"))
    assert {sample.view.state["actions_taken"].item() for sample in samples} == {0}
    assert any(sample.action.type != "end_turn" for sample in samples)


def test_generating_again_adds_other_battles(tmp_path):
    for _ in range(2):
        generation.generate_samples(tmp_path / "s.jsonl", 1, "greedy", workers=1)
    first, second = read_samples(tmp_path / "s.jsonl")
    assert first.battle != second.battle


def test_modded_rules_reach_every_stretch_of_a_long_file(tmp_path):
    generation.generate_samples(
        tmp_path / "s.jsonl", 1500, "random", rules=arena.load_rules(turn_limit=9), seed=0, workers=1
    )
    assert census.take_census(tmp_path / "s.jsonl", workers=1).choosers == {"random": 1500}


def test_replays_give_samples(tmp_path):
    play_match("greedy", "random", 2, workers=1, replays=tmp_path / "games")
    count = generation.from_replays([tmp_path / "games"], tmp_path / "s.jsonl", player="greedy")
    samples = list(read_samples(tmp_path / "s.jsonl"))
    assert len(samples) == count > 50 and {sample.chooser for sample in samples} == {"greedy"}
    assert samples[0].view.rules is arena.load_rules()


def test_no_battle_is_on_both_sides_of_the_split(data):
    training, validation = dataset.split_by_battle(data.battles, 0.2, seed=0)
    assert len(training) + len(validation) == data.size and 400 < len(validation) < 1400
    assert not set(data.battles[training]) & set(data.battles[validation])


@pytest.mark.parametrize("loss", ["ranking", "cross-entropy"])
def test_either_loss_learns_to_agree_with_the_teacher(data, loss):
    before = mlp.train(data, replace(SMALL, loss=loss, rate=0, epochs=1))
    after = mlp.train(data, replace(SMALL, loss=loss, epochs=12))
    assert after.agreement["all"].share > before.agreement["all"].share + 0.12


def test_training_stops_early_and_keeps_the_best_epoch(data):
    trained = mlp.train(data, mlp.Settings(rate=0.01), limit=200)
    losses = [epoch.loss for epoch in trained.history]
    assert losses.index(min(losses)) == len(losses) - 4
    held_out = torch.from_numpy(dataset.split_by_battle(data.battles, 0.1, 0)[1])
    assert mlp.Objective(trained.module, data).ranking(held_out).item() == pytest.approx(min(losses))


def test_a_resumed_run_ends_exactly_as_an_unbroken_one(tmp_path, data):
    state = tmp_path / "state"
    mlp.train(data, replace(SMALL, epochs=2), state=state)
    resumed, unbroken, other = (
        mlp.train(data, SMALL, "cpu", state, True),
        mlp.train(data, SMALL),
        replace(SMALL, seed=1),
    )
    assert np.array_equal(*(one.module.to_network().parameters for one in (resumed, unbroken)))
    assert mlp.train(data, other).history[0].loss != unbroken.history[0].loss
    with pytest.raises(arena.DataError, match="differ from that run: seed"):
        mlp.train(data, other, state=state, resume=True)


def test_the_articles_job_reaches_its_error_from_pairs(tmp_path, file, data):
    _, distinct = np.unique(data.inputs, axis=0, return_index=True)
    rows = [row for row in sorted(distinct) if set(data.labels[row]) <= {0, 1}][:500]
    written = [{"input": data.inputs[row].tolist(), "output": data.labels[row].tolist()} for row in rows]
    (tmp_path / "pairs.json").write_text(json.dumps(written))
    settings = mlp.Settings(loss="cross-entropy", validation=0, target_error=0.005, epochs=150)
    trained = mlp.train(dataset.load_dataset([tmp_path / "pairs.json"]), settings)
    scores = trained.module(torch.tensor(data.inputs[rows]).float())
    error = torch.nn.functional.binary_cross_entropy(
        scores, torch.tensor(data.labels[rows]).float(), reduction="sum"
    )
    assert error.item() / 500 <= 0.005


def test_pairs_go_out_and_come_back(tmp_path):
    generation.generate_samples(tmp_path / "s.jsonl", 30, seed=0, workers=1)
    assert pairs.export_pairs(tmp_path / "s.jsonl", tmp_path / "pairs.json") == 30
    assert pairs.import_pairs(tmp_path / "pairs.json", tmp_path / "back.jsonl") == 30
    before, after = (dataset.load_dataset([tmp_path / name]) for name in ("s.jsonl", "back.jsonl"))
    assert np.array_equal(before.inputs, after.inputs) and np.array_equal(before.labels, after.labels)
    (tmp_path / "pairs.json").write_text('[{"input": [0], "output": [0]}]')
    with pytest.raises(arena.DataError, match=r"\[0\]: input: List should have at least 520"):
        pairs.import_pairs(tmp_path / "pairs.json", tmp_path / "back.jsonl")


def test_the_stored_tree_gives_scikit_learns_scores_and_prints_as_rules(tmp_path, data):
    from sklearn.tree import DecisionTreeRegressor

    cart.train(data, tmp_path / "cart.safetensors", depth=4, leaf=5)
    inputs, stored = data.inputs.astype(np.float32), load_cart(tmp_path / "cart.safetensors")
    model = DecisionTreeRegressor(max_depth=4, min_samples_leaf=5, random_state=0).fit(inputs, data.labels)
    ours = np.array([stored.scores[stored.path(values)[-1]] for values in inputs[:300]])
    assert ours == pytest.approx(model.predict(inputs[:300]), abs=1e-6)
    assert stored.rules(2).startswith(f"if {arena.ai.mlp.FEATURE_NAMES[model.tree_.feature[0]]} <= ")


def test_a_sweep_and_a_learning_curve_report_each_trial(data):
    swept = list(
        studies.sweep(
            data, replace(SMALL, epochs=1), {"hidden": [(4,), (4, 4)], "rate": [0.1]}, Yardstick(2), "cpu"
        )
    )
    assert [trial.label for trial in swept] == ["hidden 4", "hidden 4-4"]
    assert "hidden 4-4 v greedy" in reports.sweep_report(swept)
    curve = list(studies.learning_curve(data, SMALL, Yardstick(0), "cpu"))
    assert [trial.trained.split[0] for trial in curve][:3] == [125, 500, 2000]
    assert curve[-1].trained.history[-1].loss < curve[0].trained.history[-1].loss
    assert "2,000 samples" in reports.curve_report(curve)


def test_the_commands_go_from_samples_to_a_network_and_a_report(tmp_path, run_arena):
    run_arena("samples", "generate", "--count", 300, "--out", "s.jsonl")
    assert run_arena("samples", "count", "s.jsonl").startswith("300 samples")
    assert "against greedy" in run_arena("train", "mlp", "s.jsonl", "--out", "net.safetensors", "--games", 2)
    assert (tmp_path / "net.safetensors.html").read_text("utf-8").count("<svg") == 3
    assert "holds samples, which are never replaced" in run_arena(
        "train", "cart", "s.jsonl", "--out", "s.jsonl", fails=True
    )


@pytest.mark.slow
def test_samples_do_not_depend_on_the_number_of_workers(tmp_path):
    for workers in (1, 2):
        generation.generate_samples(tmp_path / f"{workers}.jsonl", 6500, "greedy", seed=0, workers=workers)
    assert (tmp_path / "1.jsonl").read_bytes() == (tmp_path / "2.jsonl").read_bytes()


@pytest.mark.slow
def test_from_nothing_to_a_network_that_beats_random(tmp_path, run_arena):
    run_arena("train", "imitate", "mlp", "--samples", 8000, "--out", "net.safetensors")
    assert play_match(f"mlp:weights={tmp_path / 'net.safetensors'}", "random", 100).score > 0.8


def test_samples_that_outgrow_memory_are_paged_from_a_file_and_teach_as_well(file, data, monkeypatch):
    monkeypatch.setattr(shelf, "MOST_IN_MEMORY", 100_000)
    monkeypatch.setattr(mlp, "_PAGE", 1000)
    shelved = dataset.load_dataset([file], workers=1)
    assert isinstance(shelved.inputs, shelf.Shelved) and shelved.digest == data.digest
    for settings, margin in ((replace(SMALL, rate=0, epochs=1), 1e-6), (SMALL, 0.03)):
        paged, whole = mlp.train(shelved, settings), mlp.train(data, settings)
        assert paged.history[-1][:2] == pytest.approx(whole.history[-1][:2], abs=margin + 1e-3)
        assert paged.agreement["all"] == pytest.approx(whole.agreement["all"], abs=2 * margin)
