import json
import re

import pytest

import arena
from arena.abilities.loading import DATA
from arena.ai.learning.samples import Sample, append_samples, read_samples
from arena.league.match import play_battle
from arena.league.replay import Replay
from tests.scenario import BLAZE, FRENZY


@pytest.fixture
def ruleset(tmp_path):
    def write(**fields):
        (tmp_path / "mine.json").write_text(json.dumps(fields))
        return tmp_path / "mine.json"

    return write


def test_arena_is_the_default_and_plays_the_data_as_it_is_written():
    rules = arena.load_rules()
    assert rules is arena.load_rules(ruleset=" Arena ") is arena.new_battle().rules
    assert rules.ruleset == "arena"
    assert arena.load_rules(DATA).digest == rules.digest


@pytest.mark.parametrize("name", ["arena", "classic"])
def test_a_mods_figures_play_as_typed_under_any_ruleset(tmp_path, name):
    for part in ("abilities", "roles"):
        (tmp_path / f"{part}.json").write_bytes((DATA / f"{part}.json").read_bytes())
    modded, typed = arena.load_rules(tmp_path, ruleset=name), arena.load_rules()
    assert modded.ruleset == name
    assert all(modded.source[table] == typed.source[table] for table in ("abilities", "effects", "roles"))


def test_the_files_that_a_mod_lacks_are_as_the_ruleset_has_them():
    modded = arena.load_rules(DATA / "abilities.json", ruleset="classic")
    classic = arena.load_rules(ruleset="classic")
    assert (modded.source["roles"], modded.presets) == (classic.source["roles"], classic.presets)


def test_a_ruleset_file_sets_figures_and_is_read_afresh(ruleset):
    for reach in (5, 6):
        figures = {
            "Abilities.Fireball.range": reach,
            "roles.slayer.pools.mana": 7,
            "roles.sentinel.pools.health": None,
        }
        rules = arena.load_rules(ruleset=str(ruleset(name="Long arm", frenzy=FRENZY, figures=figures)))
        assert arena.describe_ability(rules, "fireball", 1)["range"] == reach
    assert rules.source["roles"]["slayer"]["pools"]["mana"] == 7
    assert "health" not in rules.source["roles"]["sentinel"].get("pools", {})
    assert arena.describe_ruleset(rules) == {
        "name": "Long arm",
        "rules": {"frenzy": "From turn 11, all damage rises by 10% a turn."},
    }


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"version": 2}, "version: this release cannot read version 2"),
        ({"frenzie": FRENZY}, "frenzie: unknown field"),
        ({"frenzy": {"from_turn": 5}}, "frenzy.rise: missing"),
        ({"frenzy": FRENZY | {"rise": 10}}, "frenzy.rise: Input should be less than or equal to 1"),
        ({"blaze": BLAZE | {"every": 0}}, "blaze.every: "),
        ({"blaze": BLAZE | {"safe": 3}}, "blaze.safe: Input should be a multiple of 2"),
        ({"figures": {"fireball": 3}}, "figures: fireball: expected the place of one figure"),
        ({"figures": {"spells.fireball.range": 3}}, "figures: spells.fireball.range: unknown table"),
        ({"figures": {"abilities.firebal.range": 3}}, "did you mean fireball?"),
        ({"figures": {"abilities.fireball.rnage": 3}}, "figures: abilities.fireball.rnage: unknown field"),
        (
            {"figures": {"abilities.fireball.rnage": None}},
            "abilities.fireball.rnage: there is no such figure",
        ),
        (
            {"figures": {"abilities.fireball.range": 12}},
            "figures: abilities.fireball: range: must be a whole",
        ),
        ({"figures": {"abilities.fireball.do[4].magic": 1}}, "the data has no [4] there"),
        ({"figures": {"abilities.fireball.range.far": 1}}, "the data has no far there"),
        ({"figures": {"roles.sentinel.pools": 1}}, "roles.sentinel.pools: this holds several figures"),
        (
            {"figures": {"abilities.fireball.range": {"a": 1}}},
            "figures: abilities.fireball.range: expected a number",
        ),
        ({"presets": {"mine": {"units": []}}}, "presets.mine.units: "),
    ],
)
def test_a_bad_ruleset_file_is_refused_naming_the_field(ruleset, fields, words):
    with pytest.raises(arena.DataError, match=f"mine.json: .*{re.escape(words)}"):
        arena.load_rules(ruleset=ruleset(**fields))


@pytest.mark.parametrize(
    ("choice", "words"),
    [("clasic", "did you mean classic"), ("gone.json", "gone.json: No such"), (3, "or a file")],
)
def test_a_ruleset_that_is_not_there_is_refused(choice, words):
    with pytest.raises(arena.DataError, match=words):
        arena.load_rules(ruleset=choice)


@pytest.mark.parametrize("name", ["arena", "classic", "own"])
def test_replays_and_samples_keep_their_ruleset_without_its_file(tmp_path, ruleset, name):
    file = ruleset(name="arena", blaze=BLAZE, figures={"roles.slayer.pools.health": 900})
    rules = arena.load_rules(ruleset=file if name == "own" else name)
    battle, agent = arena.new_battle(3, rules=rules), arena.make_agent("random")
    start, view = battle.position(), battle.view(battle.team_to_act)
    actions = list(play_battle(battle, [agent, agent]))
    Replay(rules, start, 3, actions).save(tmp_path / "replay.json")
    append_samples(tmp_path / "samples.jsonl", [Sample(view, actions[0], "me", "one")])
    file.unlink()

    replay, [sample] = Replay.load(tmp_path / "replay.json"), read_samples(tmp_path / "samples.jsonl")
    assert replay.battle(len(actions)).position() == battle.position()
    assert (replay.rules is rules) == (name != "own")
    assert sample.view.rules.digest == rules.digest


def test_the_rulesets_are_listed_printed_and_checked(run_arena, tmp_path):
    assert "Frenzy: From turn" in run_arena("rulesets")
    (tmp_path / "copy.json").write_text(run_arena("rulesets", "classic"))
    assert (
        arena.load_rules(ruleset=tmp_path / "copy.json").digest == arena.load_rules(ruleset="classic").digest
    )
    assert run_arena("rulesets", "copy.json").startswith("classic: ")
