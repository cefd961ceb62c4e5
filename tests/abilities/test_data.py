import json
import re

import jsonschema
import pytest

import arena
from arena.abilities.formulas import linear
from arena.abilities.loading import DATA
from arena.abilities.schema import AbilitiesFile
from tests.scenario import Scenario, modded, unit

SHIPPED = (DATA / "abilities.json").read_text("utf-8")


def write_mod(folder, change):
    data = json.loads(SHIPPED)
    change(data)
    (folder / "mod.json").write_text(json.dumps(data))
    return folder / "mod.json"


def test_the_schema_for_editors_is_current_and_accepts_the_data():
    schema = json.loads((DATA / "abilities.schema.json").read_text("utf-8"))
    assert schema == AbilitiesFile.model_json_schema(), "run: python -m arena.abilities.schema"
    jsonschema.validate(json.loads(SHIPPED), schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(json.loads(SHIPPED.replace('"knock_back"', '"knock_out"')), schema)


def test_every_ability_and_effect_has_a_use_class():
    rules = arena.load_rules()
    assert rules.use_class("prowler") == [0, 0, 1, 0, 1, 0, 0]
    assert all(
        any(entry["useClass"].values())
        for part in ("abilities", "effects")
        for entry in rules.source[part].values()
    )


def test_an_edit_changes_both_the_rule_and_its_description():
    rules = modded(lambda data: data["abilities"]["prowler"]["do"][0].update(weapon="2 + r/10"))
    fight = Scenario("A x", rules, A=unit("prowler"))
    fight.play("prowler x")
    assert fight["x"].health == 5000 - 2300
    assert arena.describe_ability(rules, "prowler", 3)["text"] == (
        "Deals 230% weapon damage to the target; if that lands, puts Prowler on the target for 7 turns, "
        "unless the target is immune to control."
    )


def test_every_ability_is_described_at_every_rank():
    rules = arena.load_rules()
    for name in rules.ability_ids:
        for rank in range(1, 6):
            described = arena.describe_ability(rules, name, rank)
            for text in [described["text"], *(effect["text"] for effect in described["effects"])]:
                assert re.fullmatch(r"[A-Z][^_{}*]+\.", text), text


@pytest.mark.parametrize(
    ("field", "value", "words"),
    [
        ("energy", "100 + 50*rank", "energy: unknown variable 'rank'"),
        ("energy", "__import__('os').getpid()", "energy: .* is not allowed"),
        ("energy", "9**9**9", "energy: .* is not allowed"),
        ("energy", "100/(r-1)", "energy: cannot divide by 0"),
        ("energy", "100 - 50*r", "energy: must be a whole number .* -50 at rank 3"),
        ("energy", "1+" * 200 + "1", "energy: a formula may have at most 200"),
        ("energy", "0,5", "energy: .* decimals with a point"),
        ("energy", [1, 2], "energy: expected a number or a formula"),
        ("range", 10, "range: must be a whole number from 0 to 9"),
        ("target", "foe", "target: expected self / enemy"),
        ("role", "riper", "role: unknown role 'riper'; did you mean ripper"),
        ("colour", "red", "colour: unknown field"),
        ("requires", "chance(0.5)", "requires: needs a condition on a target"),
        (
            "do",
            [{"step": "apply", "effect": "prowl"}],
            r"do\[0\]: effect: unknown effect 'prowl'; did you mean prowler",
        ),
        ("do", [{"step": "heal"}], r"do\[0\].amount: missing"),
        ("do", [{"step": "heal", "amount": "dealt"}], r"do\[0\]: amount: unknown variable 'dealt'"),
        ("do", [{"step": "heal", "amount": "max_mana*max_health"}], r"do\[0\]: amount: cannot combine"),
        ("do", [{"step": "pull", "to": "foes(1)"}], r"do\[0\]: to: cannot read"),
        ("do", [{"step": "jump"}], r"do\[0\]: jump needs"),
    ],
)
def test_a_bad_ability_is_refused_with_its_file_entry_and_field(tmp_path, field, value, words):
    path = write_mod(tmp_path, lambda data: data["abilities"]["prowler"].update({field: value}))
    with pytest.raises(arena.DataError, match=rf"mod\.json: abilities\.prowler(\.|: ){words}"):
        arena.load_rules(path)


def test_a_formula_reduces_to_a_constant_and_a_factor():
    assert linear("75*r*(1 + (0.35 - 0.05*r)*age)", 2, ["age"]) == (150, pytest.approx(37.5), "age")


@pytest.mark.parametrize(
    "saved",
    [
        SHIPPED.encode("utf-8-sig"),
        SHIPPED.encode("utf-16"),
        ("\n\n" + SHIPPED).replace("\n", "\r\n").encode(),
        SHIPPED.replace('"strike"', '"Strike"')
        .replace('"enemy"', '"ENEMY"')
        .replace('"useClass"', '"UseClass"')
        .encode(),
    ],
    ids=["byte-order mark", "UTF-16", "Windows line ends", "letter case"],
)
def test_a_file_as_people_save_it_reads_as_the_clean_one(tmp_path, saved):
    (tmp_path / "abilities.json").write_bytes(saved)
    assert arena.load_rules(tmp_path).digest == arena.load_rules().digest


@pytest.mark.parametrize(
    ("saved", "words"),
    [
        (b"", "the file is empty"),
        (b'{"version": 1,\n}', "no comma after the last item"),
        (b"// mine\n{}", "no comments"),
        (b'{"version": 1, "Version": 1}', "appears twice"),
        ('{"name": "Épée"}'.encode("cp1252"), "save the file as UTF-8"),
        (b"[" * 10_000, "nested deeper"),
        (b"[" * 100 + b"]" * 100, "nested deeper"),
        (b" " * 4_000_001, "larger than the limit"),
        (b'{"version": 2}', "cannot read version 2"),
    ],
    ids=range(9),
)
def test_an_unreadable_file_gets_a_message_that_names_the_cause(tmp_path, saved, words):
    (tmp_path / "mod.json").write_bytes(saved)
    with pytest.raises(arena.DataError, match=rf"mod\.json: .*{words}"):
        arena.load_rules(tmp_path / "mod.json")


def test_rules_survive_json():
    rules = arena.load_rules(turn_limit=7)
    again = arena.rules_from_json(rules.to_json())
    assert (again.digest, again.tables.tobytes()) == (rules.digest, rules.tables.tobytes())
