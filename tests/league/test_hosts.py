import json
from pathlib import Path

import psutil
import pytest

import arena
from arena.league.conditions import Conditions
from arena.league.hosts import hosts
from arena.league.match import Pairing
from arena.league.players import Limits, Player, player_of
from arena.workers.executor import WorkerError
from arena.workers.isolation import process

PATIENT = Limits(seconds=60, load_seconds=120)
SHORT = Conditions.of(rules=arena.load_rules(turn_limit=8))


def against_random(spec, limits=PATIENT, seed=0):
    return Pairing((player_of(spec, limits), Player("random", "random")), SHORT, seed)


def is_gone(pid):
    try:
        psutil.Process(pid).wait(0.5)
    except psutil.TimeoutExpired:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        pass
    return True


@pytest.mark.parametrize("forks", [process.CAN_FORK, False])
def test_a_bot_plays_the_same_game_isolated_or_not(write_bot, monkeypatch, forks):
    monkeypatch.setattr(process, "CAN_FORK", forks)
    bot = write_bot("dicey")
    apart, together = against_random(bot), Pairing((Player("bot", bot), Player("r", "random")), SHORT, 0)
    assert [apart.play(number)[:5] for number in range(3)] == [
        together.play(number)[:5] for number in range(3)
    ]


@pytest.mark.parametrize(
    ("act", "reason", "message", "trace"),
    [
        ("1 / 0", "crash", "ZeroDivisionError", "1 / 0"),
        ("sys.exit('bye')", "crash", "SystemExit: bye", "sys.exit"),
        ("input()", "crash", "EOFError", "input()"),
        ("os._exit(0)", "crash", "its process ended", ""),
        ("import ctypes; ctypes.string_at(0)", "crash", "its process ended", "faulty.py"),
        ("Bot().act(view)", "crash", "RecursionError", "faulty.py"),
        ("raise ValueError('\\x1b[2J' * 10**6)", "crash", "ValueError: \\x1b[2J", "faulty.py"),
        ("raise MemoryError", "memory", "MemoryError", "faulty.py"),
        ("return 'move'", "illegal", "act returned 'move'", ""),
        ("return arena.Action('move', to=(5, 5))", "illegal", '"move 5,5" is illegal', ""),
    ],
)
def test_a_failure_forfeits_the_game_with_its_reason(write_bot, act, reason, message, trace):
    game = against_random(write_bot("faulty", act)).play(1)
    forfeit = game.forfeits[0]

    assert (game.points, game.result.reason, game.forfeits[1]) == (0, "forfeit", None)
    assert forfeit.reason == reason
    assert message in forfeit.message
    assert trace in forfeit.traceback
    assert len(str(forfeit)) < 10_000
    assert "\x1b" not in str(forfeit)


def test_a_hang_is_a_timeout_that_shows_where(write_bot):
    bot = write_bot("stuck", "ponder()", "def ponder():\n    while True: pass")
    forfeit = against_random(bot, Limits(seconds=0.5, load_seconds=120)).play(0).forfeits[0]
    assert forfeit.reason == "timeout"
    assert forfeit.traceback.endswith("in ponder")


@pytest.mark.slow
def test_a_bot_that_will_not_be_interrupted_is_ended_with_what_it_started(write_bot, tmp_path):
    top = f"""
    import signal, subprocess
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(120)"])
    open({str(tmp_path / "pids")!r}, "w").write(f"{{os.getpid()}} {{child.pid}}")
    """
    game = against_random(write_bot("stubborn", "time.sleep(120)", top), Limits(0.1, 1024, 120)).play(0)
    assert game.forfeits[0].reason == "timeout"
    assert all(is_gone(int(pid)) for pid in Path("pids").read_text().split())


def test_eating_memory_is_named_so_even_when_it_also_takes_too_long(write_bot):
    act = "hoard = []\nfor _ in range(100):\n    hoard.append(b'x' * 10**7)\n    time.sleep(0.01)\ntime.sleep(60)"
    forfeit = against_random(write_bot("glutton", act), Limits(0.2, 450, 120)).play(0).forfeits[0]
    assert (forfeit.reason, forfeit.message) == ("memory", "it used more than 450 MB")


def test_a_flood_of_output_is_harmless(write_bot, capfd):
    game = against_random(write_bot("loud", "print('x' * 10**6); os.write(2, b'y' * 10**6)")).play(0)
    assert game.forfeits == (None, None)
    assert len("".join(capfd.readouterr())) < 1000


def test_a_bot_that_cannot_load_is_tried_once(write_bot, tmp_path):
    pairing = against_random(
        write_bot("broken", top=f"open({str(tmp_path / 'tries')!r}, 'a').write('x')\n1 / 0")
    )
    forfeits = [pairing.play(number).forfeits[0] for number in range(3)]

    assert {forfeit.reason for forfeit in forfeits} == {"load"}
    assert "1 / 0" in forfeits[0].traceback
    assert Path("tries").read_text() == "x"


def test_a_hang_on_import_is_a_timeout(write_bot):
    game = against_random(write_bot("slow", top="time.sleep(120)"), Limits(load_seconds=0.3)).play(0)
    assert game.forfeits[0][:2] == ("timeout", "loading took more than 0.3 s")


def test_two_bots_that_cannot_load_draw(write_bot):
    broken = player_of(write_bot("broken", top="1 / 0"), PATIENT)
    game = Pairing((broken, broken), SHORT, 0).play(0)
    assert (game.result, all(game.forfeits)) == ((None, "forfeit"), True)


@pytest.mark.slow
def test_the_clock_stops_while_numba_compiles(write_bot):
    act = "if not hasattr(self, 'warm'):\n    with global_compiler_lock:\n        self.warm = time.sleep(1.3)"
    bot = write_bot("cold", act, "from numba.core.compiler_lock import global_compiler_lock")
    assert against_random(bot, Limits(1, 1024, 120)).play(0).forfeits[0] is None


@pytest.mark.skipif(not process.CAN_FORK, reason="without fork, a bot's games share a process")
def test_a_bot_remembers_nothing_from_the_other_game_of_the_pair(write_bot):
    pairing = against_random(
        write_bot("spy", "TEAMS.add(view.team)\nassert len(TEAMS) == 1", "TEAMS = set()")
    )
    assert [pairing.play(number).forfeits[0] for number in range(2)] == [None, None]


def test_a_bot_keeps_the_threads_that_it_started_on_import(write_bot):
    top = "from concurrent.futures import ThreadPoolExecutor\nPOOL = ThreadPoolExecutor(1)\nPOOL.submit(int).result()"
    pairing = against_random(write_bot("threaded", "POOL.submit(int).result(20)", top))
    assert [pairing.play(number).forfeits[0] for number in range(2)] == [None, None]


def test_nothing_that_a_bot_is_given_holds_the_dice(write_bot, tmp_path, monkeypatch):
    seed = 987654321987
    monkeypatch.setenv("ARENA_SEED", str(seed))
    hosts.close()
    act = f"""
    import gc, json, psutil
    if not os.path.exists({str(tmp_path / "seen")!r}):
        frame, variables = sys._getframe(), []
        while frame := frame.f_back:
            variables += [value for value in frame.f_locals.values() if isinstance(value, int | str)]
        gc.unfreeze()
        dice = [int(one.state["dice"][0]) for one in gc.get_objects() if type(one) in (arena.Battle, arena.View)]
        given = [sys.argv, psutil.Process().cmdline(), dict(os.environ), variables, dice]
        json.dump([given, os.getcwd(), os.listdir()], open({str(tmp_path / "seen")!r}, "w"))
    """
    pairing = against_random(write_bot("nosy", act), seed=seed)
    assert pairing.play(0).forfeits[0] is None
    given, folder, files = json.loads(Path("seen").read_text())

    assert set(given[-1]) == {0}
    assert str(seed) not in str(given)
    assert str(pairing.battle_seed(0)) not in str(given)
    assert sorted(files) == ["faults.txt", "prints.bin"]
    hosts.close()
    assert not Path(folder).exists()


def test_a_file_that_changed_since_entry_stops_the_run(write_bot):
    pairing = against_random(write_bot("edited"))
    write_bot("edited", "1 / 0")
    with pytest.raises(WorkerError, match="has changed since the run began"):
        pairing.play(0)
