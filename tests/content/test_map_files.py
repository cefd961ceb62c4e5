import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

import arena.cli.commands.map  # noqa: F401
from arena.cli.app import app
from arena.content.maps import read_map, resolve_map, walls_for, write_map
from arena.engine.terrain.maps import make_map
from arena.errors import DataError

STORED = Path(__file__).parent.parent / "stored" / "map-v1.json"
EMPTY = ["." * 10] * 10


def map_file(folder, **fields):
    path = folder / "map.json"
    path.write_text(json.dumps({"format": "arena-map", "version": 1, "rows": EMPTY} | fields))
    return path


def test_the_stored_version_1_map_opens():
    walls = read_map(STORED)
    assert len(walls) == 25 and [1, 1] in walls


def test_rows_run_down_and_cells_across(tmp_path):
    assert read_map(map_file(tmp_path, rows=[" ...# ......", *EMPTY[1:]])) == [[3, 0]]


def test_a_written_map_reads_back(tmp_path):
    write_map(tmp_path / "m.json", [[2, 5], [9, 9]])
    assert walls_for(resolve_map(tmp_path / "m.json"), 7) == [[2, 5], [9, 9]]


def test_a_style_is_read_in_any_case_and_follows_the_seed():
    assert walls_for(resolve_map("Caves"), 7) == make_map("caves", 7)
    with pytest.raises(DataError, match="did you mean caves"):
        resolve_map("cave")


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"version": 2}, "cannot read version 2"),
        ({"rows": EMPTY[1:]}, "10 rows, not 9"),
        ({"rows": ["." * 11, *EMPTY[1:]]}, r"rows\[0\]: a row has 10 cells, not 11"),
        ({"rows": ["....X.....", *EMPTY[1:]]}, "not 'X'"),
        ({"rows": [".......#..", *EMPTY[1:]]}, r"\[7, 0\] is a start cell"),
        ({"rows": ["....#....."] * 10}, "keep the two teams apart"),
    ],
)
def test_a_bad_map_file_is_refused_with_the_cause(tmp_path, fields, message):
    with pytest.raises(DataError, match=message):
        resolve_map(map_file(tmp_path, **fields))


def test_the_command_draws_saves_and_checks_a_map(tmp_path):
    path = str(tmp_path / "m.json")
    drawn = CliRunner().invoke(app, ["map", "maze", "--seed", "4", "--save", path])
    again = CliRunner().invoke(app, ["map", path, "--check"])
    assert again.exit_code == 0 and again.output == drawn.output and "Connected" in drawn.output
    assert "already exists" in str(CliRunner().invoke(app, ["map", "caves", "--save", path]).exception)
    assert read_map(path) == make_map("maze", 4)


def test_the_command_fails_the_check_of_a_split_map(tmp_path):
    result = CliRunner().invoke(app, ["map", str(map_file(tmp_path, rows=["....#....."] * 10)), "--check"])
    assert result.exit_code == 1 and "cannot reach each other" in result.output and "?" in result.output
