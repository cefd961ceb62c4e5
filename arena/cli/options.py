"""Options and the progress bar that several commands share."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

Seed = Annotated[int, typer.Option(help="The same seed gives the same result.")]
Workers = Annotated[int | None, typer.Option(min=1, max=1024, help="Processes to use. [default: all cores]")]
Cluster = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler instead of this machine.")
]
Device = Annotated[str, typer.Option(help="cpu, cuda, or auto for CUDA when there is one.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
TEAMS = "presets, random, a preset's id or a team file; or two, with a comma between."
TeamsOption = Annotated[str, typer.Option("--teams", help=TEAMS)]
OwnTeams = Annotated[
    str | None, typer.Option("--teams", help=f"{TEAMS} [default: a bot's own team, or else a preset]")
]
Data = Annotated[
    Path | None, typer.Option("--data", help="A modded abilities.json, or a folder of data files.")
]
Ruleset = Annotated[str, typer.Option("--ruleset", help="arena, classic or a ruleset file.")]
Force = Annotated[bool, typer.Option("--force", help="Replace what is there.")]
TurnLimit = Annotated[int, typer.Option(min=1, help="Turns until a battle is drawn.")]
MapOption = Annotated[str, typer.Option("--map", help="A map style or a map file.")]
SurvivorsWin = Annotated[bool, typer.Option("--survivors-win", help="At the limit, more units alive wins.")]
TimeLimit = Annotated[float, typer.Option(help="Seconds that an outside bot has for a decision.")]
MemoryLimit = Annotated[int, typer.Option(help="Megabytes that an outside bot may use.")]
LoadLimit = Annotated[float, typer.Option(help="Seconds that an outside bot has to load.")]
AgentSpec = Annotated[str, typer.Argument(help="A name, name:option=value, file.py:Class or module:Class.")]


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]], left: int = 1) -> None:
    """Columns as plain text, never wrapped or cut. The first `left` of them are aligned to the left."""
    from rich.console import Console
    from rich.table import Column, Table

    columns = (Column(text, justify="left" if at < left else "right") for at, text in enumerate(headings))
    table = Table(*columns, box=None, pad_edge=False)
    for row in rows:
        table.add_row(*map(str, row))
    Console(width=100_000, markup=False, emoji=False, highlight=False).print(table)


@contextmanager
def progress_bar(label: str, total: float | None) -> Iterator[Callable[[float], None]]:
    """Yields a function that advances the bar. It is drawn on standard error, and only on a terminal."""
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import MofNCompleteColumn, Progress

    console = Console(stderr=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    # It is drawn as it advances and has no thread, since a process with one cannot fork its workers.
    with Progress(
        *columns, console=console, auto_refresh=False, transient=True, disable=not console.is_terminal
    ) as progress:
        task, drawn_at = progress.add_task(escape(label), total=total), 0.0

        def advance(amount: float) -> None:
            nonlocal drawn_at
            progress.advance(task, amount)
            if time.monotonic() > drawn_at + 0.1:
                drawn_at = time.monotonic()
                progress.refresh()

        yield advance
