import itertools
import json
from pathlib import Path

import pytest

import arena
from arena.league.teams.changes import Hold, Workshop
from arena.league.teams.field import Field, try_team
from arena.league.teams.search import Search
from arena.workers.executor import Crew

RULES = arena.load_rules()
QUICK = ("--agent", "greedy", "--opponent", "greedy", "--trial-games", 16)


def wander(hold, start, steps=1500):
    """Every team that a search would pass through if it made each change that it drew."""
    workshop = Workshop(
        RULES, hold, [unit for team in RULES.presets.values() for unit in team["units"]], seed=1
    )
    builds = workshop.start(start)
    for _ in range(steps):
        builds = workshop.changed(builds, workshop.draw(builds)) or builds
        yield builds


def test_every_change_keeps_to_the_building_rules_and_every_role_and_ability_is_reached():
    teams = [arena.check_team({"units": builds})["units"] for builds in wander(Hold(), None, 3000)]
    units = list(itertools.chain(*teams))
    assert {unit["role"] for unit in units} == set(RULES.role_ids)
    assert {ability["id"] for unit in units for ability in unit["abilities"]} == set(RULES.ability_ids)


def test_held_roles_units_and_abilities_stay():
    start = RULES.presets["vanguard"]["units"]
    teams = list(wander(Hold(["Cleric", None, None], units=[1], abilities=["fireball"]), start))
    assert all(first["role"] == "cleric" and second == start[1] for first, second, _ in teams)
    assert all("fireball" in [ability["id"] for ability in third["abilities"]] for *_, third in teams)
    assert teams[-1][2] != start[2]


def test_a_search_turns_a_random_team_into_a_much_better_one():
    field = Field.of(RULES, agent="greedy", opponent="greedy")
    search = Search(field, seed=5)
    first = search.team
    with Crew(1) as crew:
        *_, last = itertools.islice(search.rounds(crew), 10)
        before, after = (try_team(team, field, 200, 0, crew) for team in (first, last))
    assert after.interval[0] > before.interval[1]


def test_a_team_plays_both_sides_against_each_rival_in_turn():
    unarmed = {"units": [unit | {"abilities": []} for unit in RULES.presets["omen"]["units"]]}
    field = Field.of(RULES, [unarmed, "omen"], "greedy", "greedy")
    with Crew(1) as crew:
        points = try_team(RULES.presets["omen"], field, 40, 0, crew).points
    assert set(points[0::4] + points[1::4]) == {1}
    assert 0 in points[2::4] + points[3::4]


def test_the_command_writes_a_team_that_does_not_depend_on_the_workers(run):
    words = ("train", "team", "--start", "omen", "--roles", "keep", "--games", 768, "--name", "Zoë", *QUICK)
    one = run(*words, "--workers", 1, "--out", "one.json", "--json").json
    shown = run(*words, "--workers", 2, "--out", "two.json").out

    assert arena.check_team("one.json") == arena.check_team("two.json") == one["team"]
    assert (one["team"]["name"], one["searched_games"], one["trial"]["games"]) == ("Zoë", 768, 16)
    assert [unit["role"] for unit in one["team"]["units"]] == ["slayer", "prophet", "ripper"]
    assert "95% interval" in shown


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--roles", "cleric,any"], "roles: expected 3"),
        (["--roles", "clerik,any,any"], "did you mean cleric"),
        (["--roles", "keep"], "needs a team to --start from"),
        (["--keep-unit", 0], "give a team to start from"),
        (["--start", "omen", "--keep-unit", 0, "--keep-unit", 1, "--keep-unit", 2], "one must be left"),
        (["--start", "omen", "--keep-unit", 0, "--roles", "cleric,any,any"], "stays a slayer"),
        (["--start", "omen", "--keep-ability", "fireball"], "no unit carries it"),
        (["--start", "presets"], "--start takes one team"),
        (["--against", "nobody"], "unknown team"),
        (["--agent", "nobody"], "unknown agent"),
        (["--games", 5, "--minutes", 1], "not both"),
        (["--name", ""], "--name: name: "),
        (["--ruleset", "clasic"], "did you mean classic"),
    ],
)
def test_a_mistake_is_refused_before_anything_is_written(run, words, message):
    assert message in run("train", "team", *words).status
    assert not Path("team.json").exists()


def test_a_team_that_is_there_is_replaced_only_when_asked(run):
    Path("team.json").write_text(text := json.dumps(RULES.presets["omen"]))
    assert "already exists" in run("train", "team").status
    assert Path("team.json").read_text() == text
    assert run("train", "team", "--start", "team.json", "--force", "--games", 1, *QUICK).status == 0
