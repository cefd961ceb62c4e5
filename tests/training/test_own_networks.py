"""A user's module and inputs get what the perceptron gets."""

import textwrap
from pathlib import Path

import numpy as np
import pytest
import torch

import arena
from arena.ai.mlp import NetworkBot, encode, use_classes
from arena.training import (
    SampleDataset,
    Settings,
    Yardstick,
    course,
    generate_samples,
    ranking_loss,
    read_samples,
    selfplay,
    train_network,
)
from tests.league.conftest import _in_a_scratch_folder, run  # noqa: F401

NO_GAMES = Yardstick(0)
LAYERS = "nn.Sequential(nn.Linear(inputs, 16), nn.BatchNorm1d(16), nn.Dropout(0.2), nn.Linear(16, 7), nn.Sigmoid())"


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    generate_samples(
        file := tmp_path_factory.mktemp("samples") / "s.jsonl", 1200, "greedy", seed=0, workers=1
    )
    return file


def write(inputs='{"turn": lambda view: view.turn / 50, "cell": lambda view: view.me.at}', layers=LAYERS):
    source = f"""
    from torch import nn
    from arena.ai.mlp import NetworkBot

    class Mine(NetworkBot):
        inputs = {inputs}

        @staticmethod
        def build(inputs):
            return {layers}
    """
    Path("mine.py").write_text(textwrap.dedent(source))
    return "mine.py"


def test_a_module_of_our_shape_learns_exactly_as_ours_does(samples):
    class Same(NetworkBot):
        pass

    ours, theirs = (
        train_network(samples, f"{at}.safetensors", bot, Settings(epochs=2), yardstick=Yardstick(2))
        for at, bot in enumerate((None, Same))
    )
    assert [epoch[:2] for epoch in ours.trained.history] == [epoch[:2] for epoch in theirs.trained.history]
    assert set(theirs.results) == {"random", "greedy"}


def test_a_new_input_is_learned_from_and_played_by(samples):
    answers = {one.view.key(): use_classes(one.view)[one.action] for one in read_samples(samples)}

    class Cheat(NetworkBot):
        inputs = {"answer": lambda view: 20 * np.array(answers.get(view.key(), [0] * 7))}

    trial = train_network(samples, "cheat.safetensors", Cheat, Settings(epochs=8), yardstick=NO_GAMES)
    assert trial.trained.agreement["all"].share > 0.9
    bot, some = Cheat(weights="cheat.safetensors"), list(read_samples(samples))[:100]
    assert sum(use_classes(one.view)[bot.act(one.view)] == answers[one.view.key()] for one in some) > 90


def test_the_command_makes_a_bot_that_its_file_alone_names(samples, run):  # noqa: F811
    done = run(
        "train",
        "mlp",
        samples,
        "--bot",
        write(),
        "--epochs",
        1,
        "--games",
        2,
        "--map",
        "maze",
        "--ruleset",
        "classic",
    )
    assert "arena match mine.py greedy" in done.out
    report = Path("mine.safetensors.html").read_text("utf-8")
    assert "turn, cell" in report and "ruleset classic, teams presets, map maze" in report
    assert "distance of" in run("explain", "mine.py").out

    with pytest.raises(arena.DataError, match="is for the inputs turn, cell, but the bot has turn;"):
        arena.make_agent(write('{"turn": len}'))
    with pytest.raises(arena.DataError, match=r"does not fit the bot's module.*0\.weight"):
        arena.make_agent(write(layers=LAYERS.replace("16", "8")))
    assert (
        "holds the weights of a NetworkBot"
        in run("train", "mlp", samples, "--out", "mine.safetensors").status
    )


def test_a_run_with_dropout_buffers_and_frozen_weights_resumes_exactly(samples):
    def weights(epochs, resume=False):
        train_network(samples, None, "mine.py", Settings(epochs=epochs), yardstick=NO_GAMES, resume=resume)
        return torch.cat([one.ravel() for one in arena.make_agent("mine.py").module.state_dict().values()])

    write(layers=LAYERS.replace("16)", "16).requires_grad_(False)", 1))
    unbroken, _ = weights(3), weights(1)
    assert torch.equal(weights(3, resume=True), unbroken)
    write(
        '{"turn": lambda view: view.turn / 40, "cell": lambda view: view.me.at}', LAYERS.replace("0.2", "0.3")
    )
    with pytest.raises(arena.DataError, match="differ from that run: module, samples"):
        weights(4, resume=True)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (
            {"inputs": '{"last": lambda view: 1 / (view.turn - 9)}'},
            r"'last' failed in turn 10: ZeroD.*mine.py, line 6",
        ),
        ({"inputs": '{"role": lambda view: view.me.role}'}, "input 'role' gave '"),
        ({"inputs": '{"odd": lambda view: float("nan")}'}, "input 'odd' gave nan"),
        (
            {"inputs": '{"foes": lambda view: [1] * len(view.allies + view.enemies)}'},
            "'foes' gave 5 numbers.* 6 before",
        ),
        ({"inputs": '{"three": 3}'}, "input 'three': expected a name with a function"),
        ({"layers": "nn.Linear(520, 7)"}, r"Mine's module failed on float32\[1, 523\]"),
        ({"layers": "nn.Linear(inputs, 7)"}, "outside 0 to 1"),
        ({"layers": "nn.Linear(inputs, 151)"}, r"gave \[1, 151\]"),
        ({"layers": "nn.Liner"}, r"Mine.build\(523\) failed: AttributeError"),
        ({"layers": "None"}, "no torch.nn.Module"),
        ({"layers": LAYERS + ".requires_grad_(False)"}, "no parameter"),
    ],
)
def test_a_bad_module_or_input_is_named_before_the_samples_are_loaded(samples, monkeypatch, change, message):
    monkeypatch.delattr(course, "load_dataset")
    with pytest.raises(arena.DataError, match=message):
        train_network(samples, bot=write(**change))


@pytest.mark.parametrize(
    "command",
    [
        "mlp @ --out w",
        "cart @ --out w",
        "curve @",
        "sweep @",
        "imitate mlp --out w",
        "reinforce --out w",
        "selfplay",
        "fsm",
        "tactician",
        "team",
    ],
)
def test_every_trainer_takes_rules_teams_and_a_map_and_names_a_bad_one_at_once(samples, run, command):  # noqa: F811
    for option in ("--data", "--ruleset", "--teams", "--map"):
        assert (
            "nonesuch" in run("train", *command.replace("@", str(samples)).split(), option, "nonesuch").status
        )
    assert not [path for path in Path().rglob("*") if path.is_file()]


def test_a_self_play_run_keeps_to_its_teams_and_map():
    first = selfplay.Run(Path("run"), teams="coven", map="maze").progress
    assert selfplay.Run(Path("run")).progress == first
    assert (first.teams[0]["name"], first.map) == ("Coven", "maze")
    with pytest.raises(arena.DataError, match="has its own map"):
        selfplay.Run(Path("run"), map="caves")


def test_samples_are_a_pytorch_dataset_for_a_loop_of_ones_own(samples):
    dataset, first = SampleDataset(samples, write(), workers=1), next(read_samples(samples))
    assert dataset[0]["inputs"].numpy() == pytest.approx(
        [*encode(first.view), 0, *first.view.me.at], abs=1e-3
    )
    assert tuple(dataset[0]["label"].tolist()) == use_classes(first.view)[first.action]
    training, validation = dataset.split(0.2)
    assert len(training) + len(validation) == len(dataset) == 1200
    batch = next(iter(torch.utils.data.DataLoader(training, 64)))
    right, wrong = (
        ranking_loss(one, batch["classes"], batch["count"]) for one in (batch["label"], 1 - batch["label"])
    )
    assert right < 0.1 < 1 < wrong
