import json
from pathlib import Path

import pytest

from arena import DataError
from arena.abilities.loading import DATA
from arena.league.conditions import Variation


def test_each_variation_changes_only_what_it_names():
    varied = Variation(turn_limit=40).each(
        ["standard", "Walls = 0, turn-limit=30", "map=Maze,survivors_win=yes"]
    )
    standard, bare, maze = (conditions.battle(1) for conditions in varied.values())

    assert (len(standard.walls), standard.rules.turn_limit) == (10, 40)
    assert (bare.walls, bare.rules.turn_limit) == ([], 30)
    assert len(maze.walls) > 15
    assert maze.rules.source["options"]["survivors_win"]


def test_a_mod_travels_with_the_conditions():
    data = json.loads((DATA / "abilities.json").read_text("utf-8"))
    data["abilities"]["fireball"]["range"] = 1
    Path("mod.json").write_text(json.dumps(data))
    [conditions] = Variation().each(["data=mod.json,teams=random,presets"]).values()
    Path("mod.json").unlink()

    assert conditions.battle(1).rules.source["abilities"]["fireball"]["range"] == 1
    assert conditions.teams == ["random", None]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("wall=3", "did you mean walls"),
        ("walls=many", "walls: Input should be a valid integer"),
        ("walls=99", "less than or equal to 62"),
        ("walls=1,walls=2", "given twice"),
        ("walls=0,map=maze", "the classic map"),
        ("maze", 'write "standard" or settings'),
        ("", 'write "standard" or settings'),
    ],
)
def test_a_bad_variation_is_named(text, words):
    with pytest.raises(DataError, match=f"variation '{text}'.*{words}"):
        Variation().each([text])
