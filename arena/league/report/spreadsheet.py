"""CSV files that a spreadsheet opens as they are meant."""

import csv
import io
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from arena.files import FilePath, write_whole


def write_csv(path: FilePath, rows: Iterable[Mapping[str, Any]]) -> None:
    """The first row's keys are the headings. An interval becomes two columns."""
    text = io.StringIO()
    writer = csv.writer(text)
    for number, row in enumerate(rows):
        cells = dict(_cells(row))
        writer.writerows([cells.keys(), cells.values()] if number == 0 else [cells.values()])
    write_whole(path, text.getvalue().encode("utf-8-sig"))  # without the mark, Excel misreads accents


def _cells(row: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    for key, value in row.items():
        if key.endswith("interval"):
            yield from zip((f"{key}_low", f"{key}_high"), (round(end, 4) for end in value), strict=True)
        elif isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")):
            yield key, f"'{value}"  # a name is text, never a formula
        else:
            yield key, round(value, 4) if isinstance(value, float) else value
