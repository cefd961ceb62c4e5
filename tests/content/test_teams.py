import json

import pytest

import arena


def team(**changes):
    build = {
        "race": "nephilim",
        "role": "sentinel",
        "gender": "male",
        "abilities": [{"id": "disarm", "rank": 1}],
    }
    return {"units": [build, build | changes, build]}


def carrying(*names):
    return [{"id": name, "rank": 1} for name in names]


@pytest.mark.parametrize(
    ("weights", "attributes"),
    [
        ((1, 0, 0), (180, 0, 0)),
        ((1, 1, 0), (90, 35, 11)),
        ((2, 2, 2), (75, 29, 45)),
        ((0, 0, 9), (0, 0, 110)),
    ],
)
def test_attributes_follow_the_triangle_and_the_ceilings(weights, attributes):
    built = team(weights=dict(zip(("strength", "dexterity", "intellect"), weights, strict=True)))
    unit = arena.new_battle(teams=built).position()["units"][1]
    assert tuple(unit["attributes"].values()) == attributes


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"role": "ripper"}, "role: a nephilim can be sentinel"),
        ({"race": "elf"}, "race: unknown race 'elf'"),
        ({"weights": {"strength": 0}}, "weights: at least one"),
        ({"weights": {"strength": -1}}, "weights.strength"),
        ({"abilities": [{"id": "disarm", "rank": 6}]}, r"abilities\[0\].rank"),
        ({"abilities": carrying("disarm", "disarm")}, r"abilities\[1\].id: disarm is carried twice"),
        ({"abilities": carrying("stargazer")}, r"abilities\[0\].id: .* cannot borrow"),
        ({"abilities": carrying("invisible")}, r"abilities\[0\].id: .* cannot borrow"),
        ({"abilities": carrying(*["disarm"] * 8)}, "abilities: List should have at most 7"),
        (
            {
                "abilities": carrying(
                    "thunderstruck", "holy_smoke", "never_a_word", "come_cover_me", "mercyful_fate"
                )
            },
            "abilities: at most 4 may be borrowed",
        ),
    ],
)
def test_a_team_that_breaks_a_building_rule_is_refused(tmp_path, changes, words):
    (tmp_path / "team.json").write_text(json.dumps(team(**changes)))
    with pytest.raises(arena.DataError, match=rf"team\.json: units\[1\](\.|: ){words}"):
        arena.new_battle(teams=(tmp_path / "team.json", None))


def test_names_may_be_typed_as_people_type_them():
    typed = team(race="Nephilim ", role="SENTINEL", abilities=carrying("Walk Away"))
    assert arena.check_team(typed) == arena.check_team(team(abilities=carrying("walk_away")))


def test_each_side_can_have_its_own_kind_of_team():
    battle = arena.new_battle(teams=("Coven", team()))
    assert [unit.role for unit in battle.units] == ["prophet", "malefic", "cleric", *["sentinel"] * 3]
    with pytest.raises(arena.DataError, match="did you mean coven"):
        arena.new_battle(teams="covn")
