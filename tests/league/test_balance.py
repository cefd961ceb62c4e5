import json
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

import arena
from arena.abilities.loading import DATA
from arena.league.balance.battles import RANDOM_BUILDS, Record, Study
from arena.league.balance.summary import FAIR_RANGE, compare, summarise

QUICK = ("--agent", "greedy", "--workers", 1)


def records(*battles):
    return {
        (RANDOM_BUILDS, number): Record(points, 30, 4, 1, edges, Counter(fireball=2), Counter(fireball=3))
        for number, (points, edges) in enumerate(battles)
    }


def test_a_feature_scores_for_whichever_team_had_more_of_it():
    fireball = ("abilities", "fireball")
    summary = summarise(records((1, {fireball: 1}), (0, {fireball: -2}), (0.5, {fireball: 1}), (0, {})))
    [row] = summary["abilities"]
    assert (row["battles"], row["score"], row["uses"]) == (3, pytest.approx(2.5 / 3), 1.5)
    assert summary["overall"][0]["score"] == 1.5 / 4


def test_luck_alone_is_seldom_called_a_clear_change():
    rng, alarms = np.random.default_rng(0), 0
    edges = [{("abilities", str(name)): 1 for name in rng.choice(40, 10, replace=False)} for _ in range(300)]
    for _ in range(60):
        before, after = (records(*zip(rng.choice([0, 0.5, 1], 300), edges, strict=True)) for _ in range(2))
        alarms += any(change["clear"] for change in compare(before, after))
    assert alarms <= 8


def test_the_report_covers_every_preset_role_ability_and_rank(run):
    rules, results = (
        arena.load_rules(),
        run("balance", "--battles", 200, *QUICK, "--out", "out", "--json").json,
    )

    for group, names in (
        ("presets", rules.presets),
        ("roles", rules.role_ids),
        ("abilities", rules.ability_ids),
        ("ranks", "12345"),
    ):
        assert {row["name"] for row in results[group]} == set(names)
        assert all(row["interval"][0] <= row["score"] <= row["interval"][1] + 1e-9 for row in results[group])
    assert np.mean([row["score"] for row in results["presets"]]) == pytest.approx(0.5)
    assert Path("out/report.html").read_text("utf-8").count("<svg") == 4
    assert "abilities,fireball" in Path("out/scores.csv").read_text("utf-8-sig")


@pytest.mark.slow
def test_a_mod_is_compared_with_the_shipped_data(run):
    data = json.loads((DATA / "abilities.json").read_text("utf-8"))
    data["abilities"]["fireball"] |= {"range": 9, "energy": 100, "mana": 0, "cooldown": 0}
    Path("mod.json").write_text(json.dumps(data))
    shown = run(
        "balance", "--data", "mod.json", "--only", "builds", "--battles", 300, *QUICK, "--out", "out"
    ).out
    changes = json.loads(Path("out/results.json").read_text())["changes"]
    fireball = next(change for change in changes if change["name"] == "fireball")

    assert fireball["clear"]
    assert fireball["change"] > 0.1
    assert "abilities.fireball.range: from" in shown
    assert "abilities: fireball" in shown


def test_searched_teams_are_studied_saved_and_counted_by_role_and_ability(run):
    Path("mine.json").write_text(json.dumps(arena.load_rules().presets["coven"]))
    words = (
        "--only",
        "searched",
        "--searched",
        2,
        "--search-games",
        256,
        "--team",
        "mine.json",
        "--battles",
        54,
    )
    results = run("balance", *words, *QUICK, "--out", "out", "--json").json

    teams = {file.stem: arena.check_team(file) for file in Path("out/teams").iterdir()}
    assert teams == results["teams"] and set(teams) == {"own-mine", "searched-1", "searched-2"}
    units = [unit for team in teams.values() for unit in team["units"]]
    roles = Counter(unit["role"] for unit in units)
    assert {row["name"]: row["share"] for row in results["role_shares"]} == {
        role: roles[role] / 9 for role in arena.load_rules().role_ids
    }
    carried = Counter(ability["id"] for unit in units for ability in unit["abilities"])
    assert all(row["share"] == carried[row["name"]] / 9 for row in results["ability_shares"])
    assert {row["name"]: row["battles"] for row in results["against_presets"]} == dict.fromkeys(teams, 16)
    assert [row["battles"] for row in results["overall"]] == [6, 48]
    assert "Roles in searched teams" in Path("out/report.html").read_text("utf-8")


def test_deaths_are_put_down_to_the_ground_only_when_it_dealt_the_last_blow(run, write_bot):
    passer = write_bot("passer", 'return arena.Action("end_turn")')
    passive, classic = (
        run("balance", "--only", "presets", "--battles", 2, "--workers", 1, "--json", *words).json["overall"][
            0
        ]
        for words in (("--agent", passer), ("--agent", "greedy", "--ruleset", "classic"))
    )
    assert (passive["ground_deaths"], classic["ground_deaths"]) == (1, 0)


def test_a_mod_that_changes_nothing_changes_no_score(run):
    results = run("balance", "--data", DATA / "abilities.json", "--battles", 100, *QUICK, "--json").json
    assert results["edits"] == []
    assert {(change["change"], change["clear"]) for change in results["changes"]} == {(0, False)}


def test_other_results_in_the_folder_are_not_overwritten(run):
    Path("results.json").write_text('{"format": "arena-contest"}')
    assert "holds results.json from another run" in run("balance", "--out", ".").status


@pytest.mark.slow
def test_every_preset_is_in_the_fair_range():
    presets = summarise(Study(arena.load_rules(), "tree", 1400, 0, seed=2027).play())["presets"]
    low, high = FAIR_RANGE
    assert {row["name"]: row["score"] for row in presets if not low <= row["score"] <= high} == {}
