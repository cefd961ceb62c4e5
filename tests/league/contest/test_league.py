"""A contest's folder as a standing league, bots' own teams, and their logs."""

import json
import shutil
from pathlib import Path

import pytest

import arena
from arena.league.conditions import Conditions, Variation
from arena.league.contest.plan import Plan
from arena.league.contest.tournament import play_contest
from arena.league.match import pairing_of
from arena.league.players import Limits, enter
from arena.league.replay import Replay
from arena.workers.isolation.prints import KEPT_BYTES
from tests.league.contest.test_tournament import rows_of

STORED = Path(__file__).parents[2] / "stored"
SHORT = ("--games", 2, "--turn-limit", 4, "--workers", 1, "--time-limit", 60, "--out", "out")


def play(bots, seed=None, stop_at=None):
    """The results, and how many games this run played."""
    counts = []

    def count(games):
        counts.append(games)
        if sum(counts[1:]) == stop_at:
            raise KeyboardInterrupt

    plan = Plan(enter(bots, Limits(60)), Variation(turn_limit=4).each([]), 2)
    return play_contest(plan, Path("out"), seed, 1, on_games=count).to_json(), sum(counts[1:])


@pytest.mark.slow
def test_in_a_league_of_twenty_replacing_one_replays_its_nineteen_pairings(write_bot):
    for number in range(20):
        write_bot(f"class/pupil{number}")
        Path(f"class/pupil{number}.npy").write_text("weights")
    before, played = play(["class"])
    assert played == 2 * 190
    Path("class/pupil7.npy").write_text("better weights")
    after, played = play(["class"])

    assert played == 2 * 19 and after["games"] == 2 * 190
    assert [(one["pairings_played"], one["changed"]) for one in after["history"]] == [
        (190, []),
        (19, ["pupil7"]),
    ]
    assert [{**row, "version": 1} for row in before["standings"]] == after["history"][0]["standings"]
    assert {row["bot"] for row in after["history"][1]["standings"] if row["version"] == 2} == {"pupil7"}
    assert after["seed"] != before["seed"]  # which its new version could have known


def test_bots_come_go_and_return_in_any_order_and_no_pairing_is_played_twice():
    rounds = [
        "random greedy novice",
        "novice greedy random tree:nodes=9",
        "tree:nodes=9 greedy novice",
        "greedy novice random",
    ]
    results = [play(bots.split()) for bots in rounds]
    assert [played for _, played in results] == [6, 6, 0, 0]
    first, last = (
        {(one["bot"], one["opponent"]): one for one in results[at][0]["cross_table"]} for at in (0, 3)
    )
    assert first == last
    with pytest.raises(arena.DataError, match="keeps more than half"):
        play(["greedy", "fsm"])


def test_a_round_that_was_stopped_resumes_or_gives_way_to_the_next(write_bot):
    bots = [write_bot("ada"), "random", "greedy"]
    play(bots)
    write_bot("ada", "pass  # again")
    with pytest.raises(KeyboardInterrupt):
        play(bots, stop_at=2)
    assert play(bots)[1] == 2
    write_bot("ada", "pass  # and again")
    with pytest.raises(KeyboardInterrupt):
        play(bots, stop_at=2)
    results, played = play([*bots, "novice"])
    assert played == 2 + 6 and [one["round"] for one in results["history"]] == [1, 2, 4]


def test_each_rounds_files_are_kept_and_the_kept_games_still_replay(run, write_bot):
    words = ("tournament", write_bot("ada"), "random", "greedy", "--replays", *SHORT)
    run(*words)
    first = Path("out/results.json").read_text("utf-8")
    write_bot("ada", "1 / 0")
    assert "Round 2 (changed: ada): 2 of 3 pairings to play." in run(*words).err

    assert Path("out/rounds/1/results.json").read_text("utf-8") == first
    assert (
        Replay.load("out/replays/game-00005.json").actions
        == Replay.load("out/rounds/1/replays/game-00005.json").actions
    )
    assert [(row["round"], row["version"]) for row in rows_of("out/history.csv") if row["bot"] == "ada"] == [
        ("1", "1"),
        ("2", "2"),
    ]
    assert "Ratings over time" in Path("out/report.html").read_text("utf-8")
    assert "differs in its limits" in run(*words, "--time-limit", 50).status


def test_a_bot_has_its_own_team_on_either_side_unless_teams_are_given(write_bot):
    bot, presets = write_bot("ada"), arena.load_rules().presets
    Path("ada.team.json").write_text(json.dumps(presets["coven"] | {"name": "Mine"}))
    pairing = pairing_of(bot, "random", seed=3)
    for number in (0, 1):
        own = pairing.battle(number).units[3 * number :][:3]
        assert [unit.role for unit in own] == [unit["role"] for unit in presets["coven"]["units"]]
    assert pairing.team_names(0) == pairing.team_names(1) and pairing.team_names(0)[0] == "Mine"
    assert pairing_of("tree:own_team=vanguard", bot).team_names(1) == ["Vanguard", "Mine"]
    assert "Mine" not in pairing_of(bot, "random", teams="presets").team_names(0)


@pytest.mark.parametrize("style", ["classic", "maze"])
def test_the_presets_that_a_seed_deals_are_named(style):
    conditions = Conditions.of(map=style)
    roles = {
        team["name"]: [unit["role"] for unit in team["units"]] for team in conditions.rules.presets.values()
    }
    for seed in range(10):
        first, second = conditions.team_names(seed)
        assert roles[first] + roles[second] == [unit.role for unit in conditions.battle(seed).units]


def test_games_csv_names_the_teams_and_a_bad_one_is_named_before_any_game(run, write_bot):
    for name in ("ada/bot", "bob", "eve"):
        write_bot(f"class/{name}")
    Path("class/ada/team.json").write_text(
        json.dumps(arena.load_rules().presets["coven"] | {"name": "=Mine"})
    )
    Path("class/eve.team.json").write_text('{"units": []}')
    assert "eve.team.json" in run("tournament", "class/eve.py", "random", *SHORT).status
    assert not Path("out").exists()

    assert "eve.team.json: units" in run("tournament", "class", "--json", *SHORT).json["left_out"]["eve"]
    names = {team["name"] for team in arena.load_rules().presets.values()}
    assert [
        (row["first_team_name"], row["second_team_name"] in names) for row in rows_of("out/games.csv")
    ] == [("'=Mine", True)] * 2
    shutil.copy(STORED / "team-v1.json", "class/ada/team.json")
    assert "changed: ada" in run("tournament", "class", *SHORT).err


def test_each_games_prints_and_traceback_are_kept_for_the_author_alone(run, write_bot):
    write_bot(
        "class/loud", "print('first'); print('\\x1b' + 'x' * 10**6); print('secret', file=sys.stderr); [][0]"
    )
    write_bot("class/stuck", "print('dozing'); time.sleep(3600)")
    write_bot("class/broken", top="print('loading'); import nonesuch")
    run("tournament", "random", "--gauntlet", "class", *SHORT, "--turn-limit", 9, "--time-limit", 1)
    games = rows_of("out/games.csv")
    logs = {
        (row["first"], row["first_team"]): Path("out", row["first_log"]).read_text("utf-8") for row in games
    }

    loud = logs["loud", "1"]
    assert loud.startswith("first\n\\x1bxxx") and len(loud) < KEPT_BYTES + 1000
    assert all(words in loud for words in ("bytes left out", "xxx\nsecret\n", "(crash)", 'loud.py", line 7'))
    assert logs["stuck", "0"].startswith("dozing\n\nForfeited") and logs["broken", "1"].startswith(
        "loading\n"
    )
    assert {row["second_log"] for row in games} == {""}
    assert "dozing" not in Path("out/report.html").read_text("utf-8") + Path("out/results.json").read_text(
        "utf-8"
    )


def test_one_bots_weights_are_not_taken_for_those_of_the_bot_beside_it(write_bot):
    write_bot("ada")
    write_bot("bob", top="TABLE = 'best.npy'")
    for name in ("ada.npy", "bob.v2.npy", "best.npy", "shared.npy"):
        Path(name).touch()
    ada, bob = ({Path(path).name for path, _ in one.files} for one in enter(["ada.py", "bob.py"], Limits()))
    assert (ada, bob) == (
        {"ada.py", "ada.npy", "shared.npy"},
        {"bob.py", "bob.v2.npy", "best.npy", "shared.npy"},
    )
