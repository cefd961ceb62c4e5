"""The ladder of example bots, and the code and commands in the kit's pages."""

import json
import re
import shlex
import shutil
import subprocess
import sys
import time
import urllib.request
from contextlib import suppress
from pathlib import Path

import pytest

import arena
from arena.league.match import play_match
from tests.server.harness import free_port

ROOT = Path(__file__).parent.parent
PAGES = ("bots", "contests", "environments", "balance")


def example(name):
    return str(ROOT / "examples" / name)


def run_example(name, *words):
    command = [sys.executable, example(name), *map(str, words)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, timeout=900).stdout


def blocks(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", (ROOT / f"docs/{page}.md").read_text("utf-8"), re.M | re.S
    )


def run_python_in(page):
    """In order, as one session. A block that starts with a file's name is saved under it."""
    session = {}
    for block in blocks(page, "python"):
        if named := re.match(r"# (\w+\.py)\n", block):
            Path(named[1]).write_text(block)
        else:
            exec(compile(block, f"docs/{page}.md", "exec"), session)
    return session


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    Path("mine.py").write_text(blocks("bots", "python")[0])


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
    port = free_port()
    url, deadline = f"http://127.0.0.1:{port}", time.monotonic() + 300
    with subprocess.Popen(
        [sys.executable, "-m", "arena", "serve", "--port", str(port)], cwd=tmp_path
    ) as server:
        try:
            while server.poll() is None and time.monotonic() < deadline:
                with suppress(OSError), urllib.request.urlopen(f"{url}/healthz"):
                    break
                time.sleep(0.1)
            printed = run_example("remote_bot.py", url, "--against", "random")
        finally:
            server.terminate()
    assert re.fullmatch(r"(Won|Lost) \(wipe_out\)\n|Drew \(\w+\)\n", printed)


@pytest.mark.parametrize("page", PAGES)
def test_the_python_in_a_page_runs(checkout, page):
    if page == "environments":
        pytest.importorskip("pettingzoo")
    assert len(run_python_in(page)) > 1


def test_a_view_and_a_unit_have_what_the_page_says():
    text, view = (ROOT / "docs/bots.md").read_text("utf-8"), arena.new_battle().view(0)
    table = text[text.index("## The view") : text.index("An action has")]
    names = [
        name for cell in re.findall(r"^\| (`.*?) \|", table, re.M) for name in re.findall(r"`(\w+)", cell)
    ]
    fields = re.findall(
        r"`(\w+[a-z])`", re.sub(r"\(.*?\)", "", text[text.index("A unit has") :].split("\n\n")[0])
    )

    assert [name for name in names if not hasattr(view, name)] == ["str"]
    assert [field for field in fields if not hasattr(view.me, field)] == []


@pytest.mark.slow
@pytest.mark.parametrize("page", ["bots", "contests", "balance"])
def test_the_commands_in_a_page_run_in_small(checkout, run_arena, page):
    run_python_in(page)
    Path("class").mkdir()
    shutil.copy("mine.py", "class/ada.py")
    commands = [
        shlex.split(line, comments=True) for block in blocks(page, "sh") for line in block.splitlines()
    ]
    for _, command, *words in (one for one in commands if one[0] == "arena" and "--cluster" not in one):
        small = ("--battles", 20, "--agent", "greedy") if command == "balance" else ("--games", 2)
        patient = ("--time-limit", 60) if command in ("check", "tournament") else ()
        assert "%" in run_arena(command, *words, *small, *patient)
