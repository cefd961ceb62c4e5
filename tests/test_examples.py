"""The ladder of example bots."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

import arena
from arena.league.match import play_match
from tests.browser import rig

ROOT = Path(__file__).parent.parent


def example(name):
    return str(ROOT / "examples" / name)


def run_example(name, *words):
    command = [sys.executable, example(name), *map(str, words)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, timeout=900).stdout


def test_the_first_bot_beats_random():
    assert play_match(example("first_bot.py"), "random", 20, workers=1).interval[0] > 0.5


def test_the_look_ahead_bot_plays_what_it_explains_as_best():
    battle, bot = arena.new_battle(1), arena.make_agent(example("look_ahead_bot.py:tries=2"))
    for _ in range(40):
        view = battle.view(battle.team_to_act)
        explanation = bot.explain(view)
        assert explanation.values.keys() == set(view.legal_actions())
        assert explanation.values[explanation.action] == max(explanation.values.values())
        battle.play(explanation.action)


@pytest.mark.slow
def test_the_look_ahead_bot_beats_the_first():
    assert play_match(example("look_ahead_bot.py"), example("first_bot.py"), 80, workers=1).score > 0.5


@pytest.mark.slow
def test_a_network_of_ones_own_learns_and_enters_a_contest(tmp_path, run_arena):
    pytest.importorskip("torch")
    run_example("own_network.py", tmp_path / "net.safetensors")
    bot = example("own_network.py:weights=net.safetensors")
    options = ("--games", 60, "--time-limit", 60, "--load-limit", 300, "--memory-limit", 4096)
    results = json.loads(
        run_arena("tournament", bot, "random", *options, "--seed", 1, "--workers", 1, "--json")
    )

    assert results["forfeits"] == []
    assert results["cross_table"][0]["interval"][0] > 0.5


@pytest.mark.parametrize("name", ["ismcts_bot.py", "numba_evaluation.py", "value_network.py"])
def test_a_search_example_is_short_and_uses_public_names_only(name):
    source = Path(example(name)).read_text("utf-8")
    assert len(source.splitlines()) < 80 and not re.search(r"\._[a-z]", source)
    assert set(re.findall(r"^from (arena\S*)", source, re.M)) <= {"arena.ai.search", "arena.ai.mlp"}


def test_the_numba_evaluation_beats_random():
    assert play_match(example("numba_evaluation.py"), "random", 20, workers=1).interval[0] > 0.5


@pytest.mark.slow
def test_ismcts_beats_greedy_even_with_no_time_to_think():
    assert play_match(example("ismcts_bot.py:seconds=0"), "greedy", 30, workers=1).interval[0] > 0.5


@pytest.mark.slow
def test_the_value_network_learns_to_beat_random(tmp_path):
    pytest.importorskip("torch")
    run_example("value_network.py", weights := tmp_path / "value.safetensors")
    assert (
        play_match(example(f"value_network.py:weights={weights}"), "random", 20, workers=1).interval[0] > 0.5
    )


@pytest.mark.slow
def test_maskable_ppo_learns_to_beat_random(tmp_path):
    pytest.importorskip("sb3_contrib")
    run_example("maskable_ppo.py", tmp_path / "ppo.safetensors", "--steps", 200_000)
    tally = play_match(
        example(f"maskable_ppo.py:weights={tmp_path / 'ppo.safetensors'}"), "random", 40, workers=1
    )
    assert tally.interval[0] > 0.5


@pytest.mark.slow
def test_the_remote_bot_plays_a_match_on_a_server(tmp_path):
    with rig.serving(tmp_path) as site:
        printed = run_example("remote_bot.py", site.url, "--against", "random")
    assert re.fullmatch(r"(Won|Lost) \(wipe_out\)\n|Drew \(\w+\)\n", printed)
