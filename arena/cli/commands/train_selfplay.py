"""`arena train selfplay`."""

import time
from pathlib import Path
from typing import Annotated

import typer

from arena.cli import options
from arena.cli.app import train


@train.command()
def selfplay(
    folder: Annotated[Path, typer.Argument(help="Holds the run. Give it again to carry on.")] = Path(
        "runs/selfplay"
    ),
    minutes: Annotated[float, typer.Option(min=0, help="Start no generation after this long.")] = 10,
    generations: Annotated[
        int | None, typer.Option(min=1, help="Stop at this generation, however long it takes.")
    ] = None,
    games: Annotated[
        int, typer.Option(min=100, max=100_000, help="Games to learn from, a generation.")
    ] = 4000,
    trial_games: Annotated[int, typer.Option(min=4, max=10_000, help="Games against the incumbent.")] = 400,
    start: Annotated[
        str | None,
        typer.Option(metavar="WEIGHTS", help='Begin from this file, or from "shipped". [default: nothing]'),
    ] = None,
    data: options.Data = None,
    ruleset: Annotated[
        str | None, typer.Option(help="arena, classic or a ruleset file. [default: the run's own, or both]")
    ] = None,
    teams: Annotated[
        str | None, typer.Option(help=f"{options.TEAMS} [default: the run's own, or all kinds]")
    ] = None,
    map: Annotated[
        str | None, typer.Option(help="A map style or a map file. [default: the run's own, or all styles]")
    ] = None,
    seed: options.Seed = 0,
    device: options.Device = "auto",
    workers: options.Workers = None,
    cluster: options.Cluster = None,
) -> None:
    """Train the champion's networks by playing itself."""
    from arena.ai.champion.value import SHIPPED
    from arena.content.rules import load_rules
    from arena.training import selfplay

    rules = load_rules(data, ruleset=ruleset or "arena") if data or ruleset else None
    first = SHIPPED if start == "shipped" else Path(start) if start else None
    deadline = time.monotonic() + 60 * minutes
    with options.progress_bar("Games", None) as advance:
        run = selfplay.Run(
            folder, games, trial_games, seed, device, workers, cluster, advance, rules, teams, map, first
        )
        series = run.generations()
        while len(run.progress.generations) < generations if generations else time.monotonic() < deadline:
            done = next(series)
            verdict = "promoted" if done.promoted else "not promoted"
            print(
                f"Generation {done.number}, {done.seconds:.0f} s: {selfplay.describe(done)}; {verdict}",
                flush=True,
            )
    if len(run.progress.champions) > 1:
        print(
            f"Report: {folder / 'report.html'}\nTry it: arena match champion:weights={folder / 'best.safetensors'} tree"
        )
