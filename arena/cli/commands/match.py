"""`arena match`."""

import json
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated

import typer

from arena.cli import options
from arena.cli.app import app


@app.command()
def match(
    first: options.AgentSpec,
    second: options.AgentSpec,
    games: Annotated[int, typer.Option(min=1, help="Games, played in pairs with the sides swapped.")] = 100,
    seed: options.Seed = 0,
    teams: options.OwnTeams = None,
    map: options.MapOption = "classic",
    data: options.Data = None,
    ruleset: options.Ruleset = "arena",
    turn_limit: options.TurnLimit = 50,
    survivors_win: options.SurvivorsWin = False,
    replays: Annotated[Path | None, typer.Option(help="Save each game's replay in this folder.")] = None,
    workers: options.Workers = None,
    cluster: options.Cluster = None,
    as_json: options.AsJson = False,
) -> None:
    """Play two agents against each other. Results are from the first one's side."""
    from arena.content.rules import load_rules
    from arena.league.match import play_match

    rules = load_rules(data, turn_limit, survivors_win, ruleset=ruleset)
    # What a bot prints goes to standard error, to keep it out of --json.
    with redirect_stdout(sys.stderr), options.progress_bar(f"{first} v {second}", games) as advance:
        tally = play_match(
            first, second, games, seed, teams, rules, workers, replays, lambda _: advance(1), map, cluster
        )
    summary = {"first": first, "second": second, "seed": seed} | tally.to_json()
    print(json.dumps(summary) if as_json else f"{first} against {second}: {tally}")
