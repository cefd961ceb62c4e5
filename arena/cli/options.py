"""Options and the progress bar that several commands share."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from arena.abilities.setups import Teams

Seed = Annotated[int, typer.Option(help="The same seed gives the same result.")]
Workers = Annotated[int | None, typer.Option(min=1, max=1024, help="Processes to use. [default: all cores]")]
Cluster = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler instead of this machine.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
TeamsOption = Annotated[
    str,
    typer.Option(
        "--teams", help="presets, random, a preset's id or a team file; or two, with a comma between."
    ),
]
Data = Annotated[
    Path | None, typer.Option("--data", help="A modded abilities.json, or a folder of data files.")
]
TurnLimit = Annotated[int, typer.Option(min=1, help="Turns until a battle is drawn.")]


def parse_teams(text: str) -> "Teams":
    return [side.strip() for side in text.split(",")] if "," in text else text


@contextmanager
def progress_bar(label: str, total: float) -> Iterator[Callable[[float], None]]:
    """Yields a function that advances the bar. It is drawn on standard error, and only on a terminal."""
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import MofNCompleteColumn, Progress

    console = Console(stderr=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as progress:
        task = progress.add_task(escape(label), total=total)
        yield lambda amount: progress.advance(task, amount)
