"""The board as text."""

from collections.abc import Mapping, Sequence
from itertools import zip_longest

from arena.engine.actions import Cell
from arena.engine.state.records import SIDE


def draw_board(marks: Mapping[Cell, str], notes: Sequence[str]) -> str:
    """x runs across and y down, with a note beside each of the first rows."""
    rows = [f"{y}  " + " ".join(marks.get((x, y), ".") for x in range(SIDE)) for y in range(SIDE)]
    lines = [f"{row}    {note}".rstrip() for row, note in zip_longest(rows, notes, fillvalue="")]
    return "\n".join(["   " + " ".join(map(str, range(SIDE))), *lines])
