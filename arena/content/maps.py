"""Map files, and the choice between one and a style."""

import json
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from arena.checking import AnyCase, Model, as_id, check, known
from arena.engine.rules.setup import START_CELLS
from arena.engine.state.records import SIDE
from arena.engine.terrain.maps import STYLES, make_map
from arena.errors import DataError
from arena.files import FilePath, Limit, read_json
from arena.outputs import write_output

# A style's name or fixed walls. It is plain JSON, so it can be stored and sent to other processes.
type MapChoice = str | list[list[int]]

_LIMIT = Limit(64_000)


class _MapFile(Model):
    format: Annotated[Literal["arena-map"], AnyCase]
    version: Literal[1]
    rows: list[Annotated[str, Field(max_length=200)]]


def read_map(path: FilePath) -> list[list[int]]:
    """A map file's walls. Whether they make a good map is for a `Survey` to say."""
    rows = check(_MapFile, read_json(path, _LIMIT), str(path)).rows
    if len(rows) != SIDE:
        raise DataError(f"{path}: rows: a map has {SIDE} rows, not {len(rows)}")
    walls = []
    for y, written in enumerate(rows):
        row = "".join(written.split())
        if strange := row.strip(".#"):
            raise DataError(f'{path}: rows[{y}]: write "#" for a wall and "." for floor, not {strange[0]!r}')
        if len(row) != SIDE:
            raise DataError(f"{path}: rows[{y}]: a row has {SIDE} cells, not {len(row)}")
        walls += [[x, y] for x, mark in enumerate(row) if mark == "#"]
    for x, y in walls:
        if any(x * SIDE + y in cells for cells in START_CELLS):
            raise DataError(f"{path}: rows[{y}]: [{x}, {y}] is a start cell, so it cannot be a wall")
    return sorted(walls)


def write_map(path: FilePath, walls: Iterable[Sequence[int]]) -> None:
    cells = {(x, y) for x, y in walls}
    rows = [" ".join("#" if (x, y) in cells else "." for x in range(SIDE)) for y in range(SIDE)]
    write_output(path, json.dumps({"format": "arena-map", "version": 1, "rows": rows}, indent=2) + "\n")


def open_map(choice: FilePath) -> MapChoice:
    """A style's name, or the walls of a map file. It reads the disk, so it is not for a stranger's input."""
    is_name = isinstance(choice, str) and "." not in choice and os.sep not in choice
    if is_name and (as_id(choice) in STYLES or not Path(choice).is_file()):
        return known(choice, STYLES, "map style")
    return read_map(choice)


def resolve_map(choice: FilePath) -> MapChoice:
    """As `open_map`, but refuses a map that cannot be fought on."""
    opened = open_map(choice)
    if not isinstance(opened, str):
        from arena.engine.terrain.survey import Survey  # only a file is worth loading SciPy for

        if not Survey.of(opened).teams_can_meet:
            raise DataError(f"{choice}: the walls keep the two teams apart; arena map shows where")
    return opened


def walls_for(choice: MapChoice, seed: int) -> list[list[int]] | None:
    """What to give `new_battle(seed, walls=...)`."""
    return make_map(choice, seed) if isinstance(choice, str) else choice
