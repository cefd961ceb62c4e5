"""A mistake ends in a line, and Ctrl-C leaves nothing broken or running."""

import asyncio
import functools
import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from arena.ai.learning.samples import read_samples
from arena.cli.exits import clean_exit
from arena.client import Client
from arena.league.replay import Replay

STORED = Path(__file__).parents[1] / "stored"
with_signals = pytest.mark.skipif(os.name == "nt", reason="sends Ctrl-C to a process group")


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("match random random --games 2 --replays taken", "taken is a file, where a folder is needed"),
        ("train cart s.jsonl --out taken/w", "taken is a file"),
        ("explain greedy --turn 500", "nothing to decide"),
        ("explain quits.py", "quits.py failed to load: SystemExit"),
        ("samples from-replays replay.json --out s.jsonl --player Nobody", "no choice by 'Nobody'"),
    ],
)
def test_a_mistake_names_its_cause(tmp_path, run_arena, command, words):
    (tmp_path / "taken").touch()
    (tmp_path / "quits.py").write_text("raise SystemExit")
    (tmp_path / "replay.json").write_bytes((STORED / "replay-v1.json").read_bytes())
    assert words in run_arena(*command.split(), fails=True)
    assert not (tmp_path / "s.jsonl").exists()


@pytest.mark.parametrize("command", ["explain bot.py", "samples generate --out s.jsonl --student bot.py"])
def test_a_bot_that_raises_gets_a_traceback_of_its_own_code_alone(tmp_path, command):
    (tmp_path / "bot.py").write_text("class Bot:\n    def act(self, view):\n        return 1 / 0")
    done = subprocess.run(
        [sys.executable, "-m", "arena", *command.split()], cwd=tmp_path, capture_output=True, text=True
    )
    assert "error: bot.py failed: ZeroDivisionError" in done.stderr
    assert done.stderr.count('File "') == 1


def test_a_letter_that_the_terminal_lacks_is_escaped(tmp_path, run_arena, monkeypatch):
    replay = Replay.load(STORED / "replay-v1.json")
    replay.players = ("Zoë", "队")
    replay.save(tmp_path / "replay.json")
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    assert "Zo\\xeb" in run_arena("replay", "replay.json")


def test_a_ctrl_c_that_a_callback_swallowed_still_ends_the_command_quietly(monkeypatch):
    class Swallows:
        def __del__(self):
            raise KeyboardInterrupt

    monkeypatch.setattr(sys, "unraisablehook", sys.unraisablehook)
    monkeypatch.setattr("_thread.interrupt_main", lambda: None)
    with pytest.raises(SystemExit, match="130"), clean_exit():
        Swallows()
        raise RuntimeError("no compiled object yet")


def interrupted(folder, command, is_under_way, **environment):
    """The exit status, once no process of the command is left."""
    with (folder / "log").open("w") as log:
        process = psutil.Popen(
            [sys.executable, "-m", "arena", *command.split()],
            cwd=folder, stdout=log, stderr=log, env=os.environ | environment, start_new_session=True,
        )  # fmt: skip
    try:
        deadline = time.monotonic() + 600
        while process.poll() is None and not is_under_way(process):
            assert time.monotonic() < deadline, "it never got under way"
            time.sleep(0.05)
        family = process.children(recursive=True)
        os.killpg(process.pid, signal.SIGINT)
        status = process.wait(60)
    finally:
        if process.poll() is None:
            process.kill()
    assert psutil.wait_procs(family, 30)[1] == []
    assert "Traceback" not in (folder / "log").read_text()
    assert list(folder.rglob("*.partial")) == []
    return status


@with_signals
def test_ctrl_c_keeps_the_samples_so_far(tmp_path):
    command = "samples generate --teacher greedy --count 10000000 --workers 2 --out s.jsonl.gz"
    assert interrupted(tmp_path, command, lambda process: len(process.children()) >= 2) == 130
    assert len(list(read_samples(tmp_path / "s.jsonl.gz"))) >= 2000


@with_signals
def test_ctrl_c_leaves_only_whole_replays(tmp_path):
    command = "match greedy random --games 1000000 --workers 2 --replays games"
    assert interrupted(tmp_path, command, lambda _: (tmp_path / "games/game-00050.json").exists()) == 130
    assert all(Replay.load(file).outcome for file in (tmp_path / "games").iterdir())


@with_signals
@pytest.mark.slow
def test_ctrl_c_stops_a_server_whose_bots_are_still_compiling(tmp_path):
    @functools.cache
    def visit(url):
        async def list_bots():
            async with Client(url) as client:
                await client.call("bots:list")  # which is what sets the server loading them

        asyncio.run(list_bots())

    def is_compiling_a_bot(_):
        if url := re.search(r"http://\S+", (tmp_path / "log").read_text()):
            visit(url[0])
        return any((tmp_path / "cache").glob("exchanges-*/*/*.nbc"))  # the champion, which is a level

    assert (
        interrupted(tmp_path, "serve --port 0", is_compiling_a_bot, NUMBA_CACHE_DIR=str(tmp_path / "cache"))
        == 0
    )
