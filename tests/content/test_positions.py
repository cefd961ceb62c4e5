import json

import pytest

import arena
from tests.scenario import effect


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"role": "knight"}, "role: unknown role"),
        ({"at": [10, 0]}, r"at\[0\]"),
        ({"at": [4, 4]}, "at: a wall is already"),
        ({"at": None}, "at: only an invisible enemy"),
        ({"health": 99_999}, "health: 99999 is above"),
        ({"mana": -1}, "mana"),
        ({"initiative_points": float("nan")}, "initiative_points"),
        ({"abilities": [{"id": "prowlr", "rank": 1}]}, r"abilities\[0\].id: unknown ability"),
        ({"effects": [effect("prowler", stacks=2)]}, "effects: prowler stacks at most 1"),
        ({"effects": [effect("prowler", left=0)]}, "effects: prowler: left must be 0"),
        ({"effects": [effect("prowler") | {"caster": 6}]}, r"effects\[0\].caster"),
        ({"effects": [effect("prowler")] * 25}, "effects: List should have at most 24"),
        ({"effects": [effect("prowler")], "health": 0}, "effects: a dead unit"),
    ],
)
def test_a_bad_position_is_refused_with_its_file_entry_and_field(tmp_path, changes, words):
    position = arena.new_battle(walls=[[4, 4]]).position()
    position["units"][2] |= changes
    (tmp_path / "mine.json").write_text(json.dumps(position))
    with pytest.raises(arena.DataError, match=rf"mine\.json: units\[2\]\.{words}"):
        arena.load_position(tmp_path / "mine.json")


def test_loading_runs_no_pulse_and_leaves_the_callers_object_alone():
    position = arena.new_battle().position()
    position["units"][0] |= {
        "effects": [effect("Creeping Death")],
        "role": position["units"][0]["role"].upper(),
    }
    written = json.dumps(position)
    unit = arena.load_position(position).units[0]
    assert (unit.health, unit.effects[0].id) == (unit.max_health, "creeping_death")
    assert json.dumps(position) == written
