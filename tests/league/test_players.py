from pathlib import Path

import pytest

from arena import DataError, make_agent
from arena.ai.registry import AGENTS
from arena.league.players import Limits, enter


def names(*entries):
    return [player.name for player in enter(entries, Limits())]


def test_a_folder_enters_its_bots_but_not_their_helpers(write_bot):
    write_bot("class/ada", top="import math, geometry")
    write_bot("class/grace/old_attempt")
    write_bot("class/linus/linus_final")
    Path("class/windows.py").write_text("from tactics import Base\r\nclass Bot(Base): pass", "utf-8-sig")
    Path("class/tactics.py").write_text("class Base: pass")
    write_bot("class/grace/bot")
    write_bot("class/_template")
    write_bot("class/._ada")
    Path("class/geometry.py").write_text("SIDE = 10")
    Path("class/empty.py").write_text("")

    assert names("class") == ["ada", "empty", "grace", "linus_final", "windows"]


def test_a_bots_file_may_be_named_in_capitals(write_bot):
    Path(write_bot("class/ada")).rename("class/ADA.PY")
    Path(write_bot("class/grace/draft")).rename("class/grace/Bot.py")
    write_bot("class/grace/old_attempt")

    assert names("class") == ["ADA", "grace"]
    assert hasattr(make_agent("class/ADA.PY"), "act")


def test_only_shipped_agents_are_trusted_in_this_process(write_bot):
    players = enter(["tree:nodes=5", write_bot("tree"), "some.module:Bot"], Limits())
    assert [player.limits is None for player in players] == [True, False, False]


def test_names_never_collide(write_bot):
    write_bot("old/mine"), write_bot("new/mine"), write_bot("random")
    assert names("old", "new/mine.py", "random.py", "random", "tree", "tree") == [
        *(str(Path("old/mine.py")), "new/mine.py", "random.py", "random", "tree", "tree (2)")
    ]


def test_paths_still_hold_from_a_bots_own_working_folder(write_bot):
    bot = write_bot("mine")
    Path("w.npy").touch()
    [player] = enter(["./mine.py:Bot:weights=w.npy,depth=2"], Limits())
    assert player.spec == f"{bot}:Bot:weights={Path('w.npy').absolute()},depth=2"


@pytest.mark.parametrize(
    ("entry", "words"),
    [
        (".", "holds no bots"),
        ("gone.py", "no such file"),
        ("gredy", "did you mean greedy"),
        ("tree:x=1", "no option"),
    ],
)
def test_the_organisers_mistake_stops_the_contest_before_it_starts(entry, words):
    with pytest.raises(DataError, match=words):
        enter([entry], Limits())


@pytest.mark.slow
def test_an_installed_agent_is_listed_and_plays(run, write_bot, monkeypatch, tmp_path):
    write_bot("plugged_in")
    Path("plugin-1.dist-info").mkdir()
    Path("plugin-1.dist-info/METADATA").write_text("Name: plugin\nVersion: 1\n")
    Path("plugin-1.dist-info/entry_points.txt").write_text("[arena.agents]\nplug = plugged_in:Bot\n")
    monkeypatch.syspath_prepend(tmp_path)

    listed = {agent["name"]: agent for agent in run("agents", "--json").json["agents"]}
    assert listed.keys() == {*AGENTS, "plug"}
    assert "nodes" in listed["tree"]["options"]
    assert "plugged_in:Bot" in run("agents").out
    results = run("tournament", "plug", "plugged_in:Bot", "--games", 2, "--workers", 1, "--json").json
    assert (results["games"], results["forfeits"]) == (2, [])
