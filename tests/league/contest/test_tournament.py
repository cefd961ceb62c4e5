import csv
import json
import shutil
import signal
import socket
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import psutil
import pytest

from arena import DataError
from arena.league.conditions import Variation
from arena.league.contest.plan import Plan
from arena.league.contest.store import open_store
from arena.league.contest.tournament import folder_for, play_contest
from arena.league.match import play_match
from arena.league.players import Limits, enter
from arena.league.replay import Replay
from arena.workers.forfeit import BotError

STORED = Path(__file__).parents[2] / "stored"
PATIENT = ("--time-limit", 60, "--load-limit", 120)
FIELD = ("random", "greedy", "tree:nodes=100")


@pytest.fixture
def contest(run):
    """The results of `arena tournament`, but for the think times."""

    def contest(*words, workers=1):
        results = run("tournament", "--seed", 1, *PATIENT, "--workers", workers, "--json", *words).json
        del results["think_times"]
        return results

    return contest


def rows_of(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_a_round_robin_ranks_everyone_and_its_files_agree(contest):
    results = contest(*FIELD, "--games", 10, "--out", "out", "--replays", "--anchor", "random")
    last, games = results["standings"][-1], rows_of("out/games.csv")
    cells = {(cell["bot"], cell["opponent"]): cell for cell in results["cross_table"]}

    assert (last["bot"], last["rank"], last["elo"], last["games"]) == ("random", 3, 0, 20)
    assert all(cell["wins"] == cells[b, a]["losses"] for (a, b), cell in cells.items())
    assert all(cell["draw_rate"] == cell["draws"] / 10 for cell in cells.values())
    assert len(games) == results["games"] == 30
    assert (
        sum(float(game["first_points"]) for game in games if game["first"] == "random") == last["score"] * 20
    )
    assert [row["bot"] for row in rows_of("out/standings.csv")] == [
        row["bot"] for row in results["standings"]
    ]
    assert all(float(row["longest_ms"]) >= float(row["mean_ms"]) > 0 for row in rows_of("out/standings.csv"))
    assert json.loads(Path("out/results.json").read_text("utf-8"))["cross_table"] == results["cross_table"]
    replay = Replay.load("out/replays/game-00011.json")
    assert replay.players == (games[11]["second"], games[11]["first"])
    assert replay.battle(len(replay.actions)).turn == int(games[11]["turns"])


def test_the_terminal_shows_standings_cross_table_and_variations(run):
    shown = run(
        "tournament", *FIELD, "--games", 2, "--vary", "standard", "--vary", "walls=0", "--workers", 1
    ).out
    assert all(
        words in shown for words in ("longest ms", "share drawn", "walls=0", "12 games", "report.html")
    )


def test_in_a_gauntlet_only_the_challenger_meets_everyone(contest):
    results = contest("random", "greedy", "--gauntlet", "tree:nodes=50", "--games", 4)
    assert {row["bot"]: row["games"] for row in results["standings"]} == {
        "tree:nodes=50": 8,
        "greedy": 4,
        "random": 4,
    }


def test_adding_a_bot_changes_nobody_elses_games(contest):
    few, more = (contest(*bots, "--games", 6)["cross_table"] for bots in (FIELD[1:], FIELD))
    assert all(cell in more for cell in few)


@pytest.mark.slow
def test_variations_show_which_bot_adapts(contest, write_bot):
    top = "GREEDY = arena.make_agent('greedy')"
    narrow = write_bot("narrow", "if len(view.walls) == 10: return GREEDY.act(view)", top)
    varied = contest(narrow, "random", "--games", 10, "--vary", "standard", "--vary", "walls=0")["variations"]
    scores = {
        name: next(row["score"] for row in rows if row["bot"] == "narrow") for name, rows in varied.items()
    }
    assert scores["standard"] > 0.75 > scores["walls=0"]


@pytest.mark.parametrize(
    ("words", "verdict"),
    [
        (("random", "greedy"), "better"),
        (("greedy", "random"), "not better"),
        (("random", "greedy", "--games", 2), "undecided"),
    ],
)
def test_the_sequential_test_stops_once_it_knows(contest, words, verdict):
    results = contest(*words, "--sprt", "--out", "out")
    assert results["sequential_test"]["verdict"] == verdict
    assert results["games"] < 100
    assert contest(*words, "--sprt", "--out", "out") == results


def test_without_a_seed_it_picks_one_too_big_to_guess(run):
    seeds = [run("tournament", "random", "random", "--games", 2, "--json").json["seed"] for _ in range(2)]
    assert seeds[0] != seeds[1]
    assert min(seeds) > 10**6


def test_a_stopped_run_is_found_again_and_plays_only_what_is_left():
    plan, counts = Plan(enter(FIELD, Limits()), Variation().each([]), 4), []

    def stop_early(count):
        counts.append(count)
        if sum(counts) == 6:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        play_contest(plan, folder := folder_for(plan, None), workers=1, on_games=stop_early)
    assert folder_for(plan, None) == folder != folder_for(plan, 12345)
    counts.clear()
    resumed = play_contest(plan, folder, workers=1, on_games=counts.append)

    assert counts == [6, 2, 2, 2]
    assert resumed.table() == play_contest(plan, Path("whole"), resumed.seed, workers=1).table()
    assert folder_for(plan, None) != folder


@pytest.mark.parametrize(
    ("change", "words"),
    [(("--games", 4), "games"), (("--seed", 2), "seed"), (("--turn-limit", 9), "variations")],
)
def test_a_folder_never_mixes_two_contests(run, change, words):
    command = ("tournament", "random", "random", "--games", 2, "--seed", 1, "--out", "out")
    assert run(*command).status == 0
    assert f"differs in its {words}" in run(*command, *change).status


def test_a_store_is_kept_from_a_second_run_and_a_strange_one_is_left_alone():
    with open_store(Path("busy")), pytest.raises(DataError, match="another run"), open_store(Path("busy")):
        pass
    with closing(sqlite3.connect("games.db")) as database:
        database.execute("PRAGMA user_version = 4")
    with pytest.raises(DataError, match="version 3, not 4"), open_store(Path()):
        pass
    Path("games.db").write_text("my notes " * 100)
    with pytest.raises(DataError, match="not a database"), open_store(Path()):
        pass
    assert Path("games.db").read_text() == "my notes " * 100


@pytest.mark.parametrize("version", [1, 2, 3])
def test_a_stored_contest_opens(version):
    shutil.copy(STORED / f"contest-v{version}.sqlite", "games.db")
    with open_store(Path()) as store:
        _, plan, seed, finished, _ = store.rounds()[0]
        games = [game for _, game in store.games(1)]
    assert ([bot["name"] for bot in plan["bots"]], seed, finished) == (["random", "missing:Bot"], 1, True)
    assert [(game.points, game.forfeits[1].reason) for game in games] == [(1, "load")] * 2


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["tree"], "from 2 to 500 bots, not 1"),
        ([*FIELD, "--games", 3], "must be even"),
        ([*FIELD, "--games", 10**9], "the limit is 5,000,000"),
        ([*FIELD, "--sprt"], "compares 2 bots"),
        (["tree", "--gauntlet", "tree"], "from 2 to 500 bots"),
        ([*FIELD, "--anchor", "nobody"], "unknown anchor"),
        ([*FIELD, "--time-limit", "nan"], "above 0"),
    ],
)
def test_a_mistake_is_refused_before_anything_is_written(run, words, message):
    assert message in run("tournament", *words).status
    assert not Path("runs").exists()


def test_a_bots_name_and_error_stay_text(contest, write_bot):
    write_bot("class/=1+1", "raise ValueError('</script><img src=x>')")
    write_bot("class/Zoë & co")
    results = contest("class", "--games", 2, "--out", "out")

    assert [(row["bot"], row["forfeits"]) for row in results["standings"]] == [("Zoë & co", 0), ("=1+1", 2)]
    assert [row["bot"] for row in rows_of("out/standings.csv")] == ["Zoë & co", "'=1+1"]
    assert "<img" not in Path("out/report.html").read_text("utf-8")


@pytest.mark.slow
def test_twenty_bots_finish_with_the_right_forfeits(run, write_bot):
    write_bot("class/crashes", "[][0]")
    write_bot("class/hangs", "if view.turn > 25 and view.me.role == 'ripper': time.sleep(3600)")
    write_bot(
        "class/eats", "hoard = []\nwhile view.turn > 25 and len(hoard) < 100: hoard.append(b'x' * 10**7)"
    )
    write_bot("class/cheats", "return arena.Action('move', to=(5, 5))")
    write_bot("class/floods", "print('x' * 10**5)")
    for number in range(15):
        write_bot(f"class/sound{number}")
    results = run(
        "tournament", "class", "--games", 2, "--seed", 1, "--memory-limit", 500, "--time-limit", 2, "--json"
    ).json

    assert results["games"] == 20 * 19
    assert {(one["bot"], one["reason"]) for one in results["forfeits"]} == {
        *(("crashes", "crash"), ("hangs", "timeout"), ("eats", "memory"), ("cheats", "illegal"))
    }


@pytest.mark.slow
@pytest.mark.parametrize("how", [signal.SIGINT, getattr(signal, "SIGKILL", signal.SIGTERM)])
def test_a_killed_run_leaves_no_process_and_resumes_to_the_same_standings(contest, write_bot, tmp_path, how):
    # While the file "hold.log" exists, the bot hangs in the eighth game that it starts, so the kill comes midway.
    act = f"""
    if not hasattr(self, "begun") and os.path.exists({str(tmp_path / "hold.log")!r}):
        self.begun = open({str(tmp_path / "hold.log")!r}, "a").write("x")
        while os.path.getsize({str(tmp_path / "hold.log")!r}) >= 8: time.sleep(1)
    """
    words = (write_bot("mine", act), "random", "greedy", "--games", 8)
    Path("hold.log").touch()
    command = [sys.executable, "-m", "arena", "tournament", "--seed", 1, *PATIENT, "--workers", 2, *words]
    running = psutil.Popen(list(map(str, command)), stderr=subprocess.PIPE, text=True)
    try:
        wait_for(lambda: Path("hold.log").stat().st_size >= 8)
        family = running.children(recursive=True)
        running.send_signal(how)
        complaints = running.communicate(timeout=60)[1]
    finally:
        if running.poll() is None:
            running.kill()
    wait_for(lambda: not any(one.is_running() and one.status() != psutil.STATUS_ZOMBIE for one in family))
    Path("hold.log").unlink()
    with open_store(Path("runs/contest-1")) as store:
        assert 0 < len(list(store.games(1))) < 24

    assert "Traceback" not in complaints
    assert contest(*words) == contest(*words, "--out", "whole")
    assert [folder.name for folder in Path("runs").iterdir()] == ["contest-1"]


@pytest.mark.slow
def test_one_worker_two_workers_and_a_cluster_that_loses_a_worker_agree(contest, write_bot, tmp_path):
    distributed = pytest.importorskip("distributed")
    # The first bot to find the file "doomed" waits there, in the middle of a job, for its worker to be killed.
    act = f"""
    if os.path.exists({str(tmp_path / "doomed")!r}):
        os.rename({str(tmp_path / "doomed")!r}, {str(tmp_path / "waiting-")!r} + str(os.getpid()))
        time.sleep(50)
    """
    words = (write_bot("mine", act), *FIELD, "--games", 8, "--vary", "standard", "--vary", "map=caves")
    alone = contest(*words)
    assert contest(*words, workers=2) == alone

    with distributed.LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address="127.0.0.1:0") as cluster:
        address = cluster.scheduler_address
        command = [sys.executable, "-m", "distributed.cli.dask_worker", address, "--host", "127.0.0.1"]
        options = ["--nthreads", "1", "--no-nanny", "--no-dashboard"]
        workers = [psutil.Popen([*command, *options], stderr=subprocess.DEVNULL) for _ in range(2)]

        def kill_the_busy_worker():
            wait_for(lambda: any(tmp_path.glob("waiting-*")))
            bot = psutil.Process(int(next(tmp_path.glob("waiting-*")).name.partition("-")[2]))
            [busy] = [worker for worker in workers if worker.pid in [one.pid for one in bot.parents()]]
            busy.kill()

        try:
            Path("doomed").touch()
            with ThreadPoolExecutor(1) as threads:
                killing = threads.submit(kill_the_busy_worker)
                assert contest(*words, "--cluster", address) == alone
                killing.result()
            assert [worker.poll() for worker in workers].count(None) == 1
            # The worker that is left must not keep a bot as it was before an edit.
            assert play_match(words[0], "random", 2, cluster=address) == play_match(
                words[0], "random", 2, workers=1
            )
            with pytest.raises(BotError, match="ZeroDivisionError"):
                play_match(write_bot("mine", "1 / 0"), "random", 2, cluster=address)
        finally:
            for worker in workers:
                if worker.poll() is None:
                    worker.kill()
                worker.wait()


@pytest.mark.slow
def test_a_cluster_that_is_not_there_is_a_clear_error(run, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr("arena.workers.executor.CONNECT_SECONDS", 1)
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unheard.getsockname()[1]}"
        assert (
            f"no Dask scheduler answers at {address}"
            in run("tournament", *FIELD, "--cluster", address).status
        )
