"""No command destroys, mixes or repeats results in silence."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import typer

import arena
from arena.ai.learning.samples import read_samples
from arena.cli import commands_loaded
from arena.league.replay import Replay
from arena.outputs import Kind, kind_of
from tests.league.conftest import run  # noqa: F401

STORED = Path(__file__).parents[1] / "stored"
# Each command that writes, with @ for the place that it is told to write to.
FILES = [
    "samples export given.jsonl --out @",
    "samples convert given.jsonl --out @",
    "train mlp given.jsonl --out @",
    "train cart given.jsonl --out @",
    "train curve given.jsonl --report @",
    "train sweep given.jsonl --report @",
    "train imitate mlp --out @",
    "train reinforce --out @",
    "train fsm --force --out @",
    "train tactician --force --out @",
    "train team --force --out @",
    "map ruins --save @",
    "backup @",
]
BESIDE = [
    ("train mlp given.jsonl --out new", ".html"),
    ("train mlp given.jsonl --out new", ".state"),
    ("train fsm --force --out new", ".html"),
]
APPENDED = [
    "samples generate --out @",
    "samples from-replays replay.json --out @",
    "samples import pairs.json --out @",
    "label --no-open @",
]
DATABASES = ["serve --port 0 --database @", "ban Ann --database @"]
FOLDERS = [
    "match random random --replays @",
    "tournament random greedy --out @",
    "mistakes random --out @",
    "balance --out @",
    "train selfplay @",
]
ONLY_READ = {
    "abilities",
    "agents",
    "bench",
    "cart",
    "check",
    "connect",
    "explain",
    "replay",
    "rulesets",
    "samples count",
    "teams",
}


@pytest.fixture(autouse=True)
def _a_users_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("given.jsonl", "labels.jsonl"):
        shutil.copy(STORED / "samples-v1.jsonl", name)
    shutil.copy(STORED / "replay-v1.json", "replay.json")
    Path("pairs.json").write_text(json.dumps([{"input": [0] * 520, "output": [0] * 7}]))
    Path("notes.txt").write_text("{my notes")
    Path("index.html").write_text("<!doctype html>\n<p>My page")


@pytest.fixture
def refuses(run):  # noqa: F811
    def refuses(command, named):
        before = {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}
        done = run(*command.split())
        assert done.status and named in f"{done.status} {done.err}"
        assert {path: path.read_bytes() for path in before} == before

    return refuses


def test_every_command_is_known_to_write_or_not():
    def names(command, above=()):
        inner = getattr(command, "commands", None)
        return (
            [name for word in inner for name in names(inner[word], (*above, word))]
            if inner
            else [" ".join(above)]
        )

    writers = FILES + APPENDED + DATABASES + FOLDERS
    commands = names(typer.main.get_command(commands_loaded()))
    assert {name for name in commands if not any(one.startswith(f"{name} ") for one in writers)} == ONLY_READ


@pytest.mark.parametrize("command", FILES + APPENDED + DATABASES + FOLDERS)
def test_no_command_writes_over_samples_a_file_of_another_kind_or_a_used_folder(refuses, command):
    others = ["notes.txt", "index.html", "replay.json", "pairs.json"]
    for target in others + ["labels.jsonl"] * (command not in APPENDED):
        refuses(command.replace("@", target), target)
    for left in ("game-00007.json", "results.json", "report.html", "games.csv"):
        (folder := Path(f"used-{left}")).mkdir()
        shutil.copy("replay.json", folder / left)
        refuses(command.replace("@", folder.name), folder.name)


@pytest.mark.parametrize(("command", "ending"), BESIDE)
def test_nor_does_a_file_that_is_written_beside_the_one_named(refuses, command, ending):
    for source in ("labels.jsonl", "index.html"):
        shutil.copy(source, f"new{ending}")
        refuses(command, f"new{ending}")


def test_nor_does_saving_from_python():
    with pytest.raises(arena.DataError, match=r"labels\.jsonl holds samples"):
        Replay.load("replay.json").save("labels.jsonl")


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("samples-v1.jsonl", Kind.SAMPLES), ("replay-v1.json", Kind.REPLAY), ("map-v1.json", Kind.MAP),
        ("team-v1.json", Kind.TEAM), ("fsm-v1.json", Kind.FSM), ("tactician-v1.json", Kind.TACTICIAN),
        ("mlp-v1.safetensors", Kind.MLP), ("cart-v1.safetensors", Kind.CART), ("training-v1.state", Kind.STATE),
        ("champion-v1.safetensors", Kind.CHAMPION), ("position-v1.json", Kind.OTHER),
        ("mod-v1/presets.json", Kind.OTHER),
    ],
)  # fmt: skip
def test_each_stored_file_is_known_by_its_content(name, kind):
    assert kind_of((STORED / name).read_bytes()) is kind


def battles(path):
    return [(sample.battle, sample.view.to_bytes()) for sample in read_samples(path)]


def test_two_sets_of_samples_share_no_battle_even_when_written_into_one_file_at_once():
    generate = [sys.executable, "-m", "arena", "samples", "generate", "--teacher", "greedy", "--workers", "1"]
    runs = [subprocess.Popen([*generate, "--count", "4100", "--out", "both.jsonl.gz"]) for _ in range(2)]
    assert [one.wait() for one in runs] == [0, 0]
    assert len(battles("both.jsonl.gz")) == len(set(battles("both.jsonl.gz"))) == 8200


def test_samples_that_a_file_has_are_not_added_again(run):  # noqa: F811
    generate = ("samples", "generate", "--teacher", "greedy", "--seed", 1, "--out", "s.jsonl", "--count")
    run(*generate, 30)
    assert "Added 20 samples to s.jsonl, which had the other 30 already" in run(*generate, 50).out
    for words in (("from-replays", "replay.json"), ("import", "pairs.json")):
        first, again = (run("samples", *words, "--out", "s.jsonl").out for _ in range(2))
        assert "Added 0 " in again and "Added 0 " not in first
