"""A contest plays the files that are on the disk now, enters everyone, and is fair."""

import json
import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import psutil
import pytest

import arena
from arena.ai.random_agent import RandomAgent
from arena.league.conditions import Variation
from arena.league.contest.plan import Plan
from arena.league.contest.tournament import play_contest
from arena.league.match import play_match
from arena.league.players import Limits, enter, trusted
from arena.workers.executor import WorkerError

STORED = Path(__file__).parents[2] / "stored"
SHORT = ("--games", 2, "--turn-limit", 2, "--workers", 1, "--time-limit", 60, "--out", "out")


def test_a_contest_notices_new_weights_and_an_edited_helper_but_not_a_note(run, write_bot):
    write_bot("bot", top="import helper")
    Path("helper.py").write_text("DEPTH = 1")
    words = ("tournament", "bot.py", "fsm:machine=machine.json", *SHORT)
    shutil.copy(STORED / "fsm-v1.json", "machine.json")
    assert run(*words).status == 0
    Path("notes.txt").write_text("went well")
    assert "Resuming" in run(*words).err
    for name, bot in (("helper.py", Path.cwd().name), ("machine.json", "fsm:machine=machine.json")):
        text = Path(name).read_text()
        Path(name).write_text(text + "\n")
        again = run(*words)
        assert f"{bot}): 1 of 1 pairings to play" in again.err and "Resuming" not in again.err


def test_a_contest_of_version_1_is_still_shown_unless_a_file_is_newer(run, write_bot):
    words = ("tournament", write_bot("bot", top="import helper"), "random", "--json", *SHORT)
    Path("helper.py").write_text("")
    first = run(*words).json
    with closing(sqlite3.connect("out/games.db")) as database, database:
        plan = json.loads(database.execute("SELECT plan FROM rounds").fetchone()[0])
        for bot in plan["bots"]:
            bot["file"] = next(iter(bot.pop("files").values()), None)
        database.execute(
            "CREATE TABLE contest AS SELECT ? AS plan, seed, finished FROM rounds", [json.dumps(plan)]
        )
        columns = "first, second, variation, number, winner, reason, turns, codes, thinking, forfeits"
        database.executescript(
            f"CREATE TABLE old AS SELECT {columns} FROM games; DROP TABLE games; DROP TABLE rounds;"
            "ALTER TABLE old RENAME TO games; PRAGMA user_version = 1"
        )
    shutil.copytree("out", "twin")
    assert run(*words).json == first
    Path("helper.py").write_text("DEPTH = 2")
    for folder in ("out", "twin"):
        assert "Round 2 (changed: " in run(*words, "--out", folder).err


def test_a_worker_plays_the_very_file_or_refuses(monkeypatch):
    Path("elsewhere").mkdir()
    shutil.copy(STORED / "fsm-v1.json", "machine.json")
    Path("elsewhere/machine.json").write_text("another")
    player, machine = trusted("fsm:machine=machine.json", on_cluster=True), Path("machine.json").absolute()
    monkeypatch.chdir("elsewhere")
    assert player.make(0).machine == arena.make_agent(f"fsm:machine={machine}").machine
    machine.write_text(machine.read_text() + " ")
    with pytest.raises(WorkerError, match=r"machine\.json is missing or has changed"):
        player.make(0)


def test_another_machine_must_have_a_bots_data_too(write_bot):
    Path("table.dat").write_text("1")
    player = trusted(write_bot("bot", top="TABLE = 'table.dat'"))
    Path("table.dat").write_text("2")
    player.check_files()
    with pytest.raises(WorkerError, match=r"table\.dat"):
        replace(player, machine="another").check_files()


def test_a_match_takes_a_path_a_class_and_an_agent(write_bot):
    class Counting(RandomAgent):
        decisions = 0

        def act(self, view):
            self.decisions += 1
            return super().act(view)

    mine = Counting()
    assert len(play_match(mine, Path(write_bot("bot")), games=8).points) == 8
    assert mine.decisions > 8
    assert play_match(Counting, "greedy", games=6) == play_match("random", "greedy", games=6)


def test_every_submission_is_entered_or_named_with_the_reason(run, write_bot):
    write_bot("class/twice/twice/bot")
    write_bot("class/__MACOSX/twice/bot")
    for name, text in {
        "inherits/agent.py": "from arena.ai.random_agent import RandomAgent\nclass Mine(RandomAgent): pass",
        "notebook/bot.ipynb": "{}",
        "packed.zip": "",
        "essay/essay.txt": "",
    }.items():
        (path := Path("class", name)).parent.mkdir(exist_ok=True)
        path.write_text(text)
    done = run("tournament", "class", "--json", *SHORT)

    assert ({row["bot"] for row in done.json["standings"]}, done.json["forfeits"]) == (
        {"twice", "inherits"},
        [],
    )
    assert set(done.json["left_out"]) == {"notebook", "packed.zip", "essay"}
    assert "Left out notebook: a notebook cannot play" in done.err
    assert "unpack it" in Path("out/report.html").read_text("utf-8")


def test_two_bots_that_never_load_earn_nothing(run, write_bot):
    broken = [write_bot(name, top="1 / 0") for name in ("one", "two")]
    table = run("tournament", *broken, "random", "--json", *SHORT).json["standings"]
    assert [(row["score"], row["draws"], row["rank"]) for row in table] == [(1, 0, 1), (0, 0, 2), (0, 0, 2)]


def test_results_show_none_of_the_organisers_paths(run, write_bot, tmp_path, monkeypatch):
    crashing = write_bot("secret place/class/ada", "open(__file__ + '.gone')")
    shutil.copy(STORED / "fsm-v1.json", tmp_path / "secret place" / "machine.json")
    shutil.copy(STORED / "map-v1.json", tmp_path / "map.json")
    (tmp_path / "work").mkdir()
    monkeypatch.chdir("work")
    words = (
        "--vary",
        "standard",
        "--vary",
        f"map={tmp_path / 'map.json'}",
        "--replays",
        *SHORT,
        "--turn-limit",
        9,
    )
    assert run("tournament", crashing, f"fsm:machine={STORED / 'fsm-v1.json'}", *words).status == 0
    shown = "".join(file.read_text("utf-8") for file in Path("out").rglob("*.*") if file.suffix != ".db")
    assert "class/ada.py" in shown
    assert not [place for place in (tmp_path.parent, STORED.parent.parent) if str(place) in shown]


def test_the_folder_of_a_running_contest_does_not_hold_its_seed_and_it_still_resumes(tmp_path, monkeypatch):
    def stop(games):
        if games:
            raise KeyboardInterrupt

    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    plan = Plan(enter(["random", "greedy"], Limits()), Variation(turn_limit=3).each([]), games=8)
    with pytest.raises(KeyboardInterrupt):
        play_contest(plan, Path("out"), workers=1, on_games=stop)
    stored = b"".join(file.read_bytes() for file in tmp_path.rglob("*") if file.is_file())

    with monkeypatch.context() as stranger, pytest.raises(arena.DataError, match="account that began it"):
        stranger.setenv("XDG_STATE_HOME", str(tmp_path / "other"))
        play_contest(plan, Path("out"), workers=1)
    resumed = play_contest(plan, Path("out"), workers=1)
    assert str(resumed.seed).encode() not in stored
    assert resumed.table() == play_contest(plan, Path("again"), resumed.seed, workers=1).table()
    assert not [file for file in (tmp_path / "state").rglob("*") if file.is_file()]


def test_a_process_that_a_bot_lets_go_of_ends_with_its_game(run, tmp_path):
    Path("bot.py").write_text(
        f"""
import pathlib, subprocess, psutil
PIDS = pathlib.Path({str(tmp_path / "pids.log")!r})
class Bot:
    def __init__(self):
        earlier = PIDS.read_text().split() if PIDS.exists() else []
        assert not [pid for pid in earlier if psutil.pid_exists(int(pid))]
        subprocess.run(["sh", "-c", f"sleep 60 >/dev/null & echo $! >> {{PIDS}}"], start_new_session=True)
    def act(self, view):
        return view.legal_actions()[-1]
"""
    )
    assert run("tournament", "bot.py", "random", "--json", *SHORT, "--games", 4).json["forfeits"] == []
    pids = [int(pid) for pid in Path("pids.log").read_text().split()]
    assert len(pids) == 5 and not any(map(psutil.pid_exists, pids))
