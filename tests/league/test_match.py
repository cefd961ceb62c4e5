import json
import random
from pathlib import Path

import pytest

import arena
from arena.engine.terrain.maps import make_map
from arena.league.conditions import Conditions
from arena.league.match import Pairing, play_match
from arena.league.players import Player
from arena.league.replay import Replay
from arena.workers.forfeit import BotError


def replays_in(folder):
    return [Replay.load(file) for file in sorted(Path(folder).iterdir())]


def test_json_counts_games_from_the_first_side(run):
    won = run("match", "tree", "random", "--games", 7, "--seed", 3, "--workers", 1, "--json").json
    lost = run("match", "random", "tree", "--games", 7, "--seed", 3, "--workers", 1, "--json").json

    assert won["games"] == won["wins"] + won["draws"] + won["losses"] == 7
    assert won["wins"] > won["losses"] == lost["wins"] == 0
    assert won["interval"][0] < won["score"] <= won["interval"][1]


def test_a_pair_shares_its_battle_and_swaps_sides(run):
    result = run(
        "match", "greedy", "random", "--games", 4, "--replays", "saved", "--workers", 1, "--json"
    ).json
    games = replays_in("saved")

    assert (games[0].start, games[0].seed) == (games[1].start, games[1].seed)
    assert games[2].start == games[3].start != games[0].start
    assert [game.players for game in games] == [("greedy", "random"), ("random", "greedy")] * 2
    assert all(game.battle(len(game.actions)).result == game.outcome for game in games)
    assert result["wins"] == sum(game.outcome.winner == number % 2 for number, game in enumerate(games))


def test_workers_change_no_game_even_for_a_bot_that_uses_global_chance(write_bot):
    bot = write_bot("dicey")
    games = {2: [], 1: []}
    for workers, played in games.items():
        play_match(
            bot,
            "greedy",
            8,
            seed=5,
            workers=workers,
            on_game=lambda game, played=played: played.append(game[:5]),
        )

    assert games[1] == games[2]
    assert len({game[4] for game in games[1]}) == 8


def test_a_match_leaves_the_callers_global_chance_alone(write_bot):
    before = random.getstate()
    play_match(write_bot("dicey"), "random", 2, workers=1)
    assert random.getstate() == before


def test_a_map_style_gives_each_battle_its_walls(run):
    run("match", "random", "random", "--games", 3, "--map", "maze", "--replays", "saved", "--workers", 1)
    for game in replays_in("saved"):
        assert game.start["walls"] == make_map("maze", game.seed)


def test_a_crash_shows_the_bots_own_traceback_and_none_of_arenas(run, write_bot):
    bot = write_bot("faulty", "threat(view)", "def threat(view):\n    return {}['boss']")
    message = run("match", "random", bot, "--workers", 1).status

    assert message.startswith(f"error: {bot} failed in game 0, turn ")
    assert [line.split()[-1] for line in message.splitlines() if line.startswith("  File")] == [
        "act",
        "threat",
    ]
    assert message.endswith("KeyError: 'boss'")


@pytest.mark.parametrize(
    ("act", "top", "words"),
    [
        ("return None", "", "act returned None, which is not one of view.legal_actions"),
        ("return [1]", "", r"act returned \[1\]"),
        ("return arena.Action('move', to=(5, 5))", "", '"move 5,5" is illegal'),
        ("view.sample().play(arena.Action('move', to=(5, 5)))", "", "Traceback"),
        ("sys.exit(0)", "", "SystemExit"),
        ("pass", "def broken(:", "SyntaxError"),
        ("pass", "import no_such_module", "line 3, in <module>"),
    ],
)
def test_each_failure_is_named(write_bot, act, top, words):
    with pytest.raises(BotError, match=words):
        play_match(write_bot("faulty", act, top), "random", 2, workers=1)


def test_what_a_bot_prints_stays_out_of_the_json(run, write_bot):
    played = run("match", write_bot("chatty", "print('hmm')"), "random", "--games", 2, "--json")
    assert json.loads(played.out)["games"] == 2
    assert "hmm" in played.err


def test_two_versions_of_a_bot_each_get_their_own_helper(write_bot):
    bots = [write_bot(f"v{n}/bot", f"assert kit_helper.VERSION == {n}", "import kit_helper") for n in (1, 2)]
    for n in (1, 2):
        Path(f"v{n}/kit_helper.py").write_text(f"VERSION = {n}")
    assert len(play_match(*bots, games=2, workers=1).points) == 2


def test_an_agents_seed_is_not_the_seed_of_the_dice(write_bot):
    Path("nosy.py").write_text(
        "class Nosy:\n    def __init__(self, seed):\n        open('seed', 'w').write(str(seed))\n"
        "    def act(self, view):\n        return view.legal_actions()[-1]\n"
    )
    pairing = Pairing(
        (Player("nosy", str(Path("nosy.py").absolute())), Player("r", "random")), Conditions.of(), 7
    )
    pairing.play(0)
    guessed = arena.new_battle(int(Path("seed").read_text()))
    assert guessed.state["dice"] != pairing.battle(0).state["dice"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["tre", "random"], "did you mean tree"),
        (["tree:node=5", "random"], "has no option 'node'"),
        (["missing.py", "random"], "missing.py: no such file"),
        (["tree", "random", "--map", "cave"], "did you mean caves"),
        (["tree", "random", "--teams", "a,b,c"], "not 3"),
    ],
)
def test_a_mistake_is_one_clear_line(run, words, message):
    status = run("match", *words, "--workers", 1).status
    assert message in status
    assert "\n" not in status
