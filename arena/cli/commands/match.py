"""`arena match`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from arena.cli import options
from arena.cli.app import app

Player = Annotated[str, typer.Argument(help="A name, name:option=value or file.py:Class.")]


@app.command()
def match(
    first: Player,
    second: Player,
    games: Annotated[int, typer.Option(min=1, help="Games, played in pairs with the sides swapped.")] = 100,
    seed: options.Seed = 0,
    teams: options.TeamsOption = "presets",
    data: options.Data = None,
    turn_limit: options.TurnLimit = 50,
    survivors_win: Annotated[
        bool, typer.Option("--survivors-win", help="At the limit, more units alive wins.")
    ] = False,
    replays: Annotated[Path | None, typer.Option(help="Save each game's replay in this folder.")] = None,
    workers: options.Workers = None,
    as_json: options.AsJson = False,
) -> None:
    """Play two agents against each other. Results are from the first one's side."""
    from arena.abilities.loading import load_rules
    from arena.league.match import play_match

    rules = load_rules(data, turn_limit, survivors_win)
    with options.progress_bar(f"{first} v {second}", games) as advance:
        tally = play_match(
            first,
            second,
            games,
            seed,
            options.parse_teams(teams),
            rules,
            workers,
            replays,
            lambda _: advance(1),
        )
    summary = {"first": first, "second": second, "seed": seed} | tally.to_json()
    print(json.dumps(summary) if as_json else f"{first} against {second}: {tally}")
