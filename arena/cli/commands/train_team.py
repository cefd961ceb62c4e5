"""`arena train team`."""

import json
import sys
import time
from contextlib import redirect_stdout
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from arena.cli import options
from arena.cli.app import train
from arena.errors import DataError
from arena.outputs import Kind, claim

GAMES = 20_000


class Goal(StrEnum):
    WIN = "win"
    LAST = "last"


@train.command("team")
def train_team(
    out: Annotated[Path, typer.Option(help="The team to write.", dir_okay=False)] = Path("team.json"),
    start: Annotated[
        str | None,
        typer.Option(metavar="TEAM", help="A preset's id or a team file. [default: a random team]"),
    ] = None,
    roles: Annotated[
        str | None,
        typer.Option(help='Hold the roles, like "sentinel,any,cleric"; or "keep" for those of --start.'),
    ] = None,
    keep_unit: Annotated[
        list[int] | None, typer.Option(min=0, max=2, help="Leave this unit of --start as it is. Repeatable.")
    ] = None,
    keep_ability: Annotated[
        list[str] | None,
        typer.Option(metavar="ID", help="Whoever carries it in --start keeps it. Repeatable."),
    ] = None,
    against: Annotated[
        list[str] | None,
        typer.Option(
            "--against",
            "--teams",
            metavar="TEAM",
            help="presets, random, a preset's id or a file. Repeatable. [default: presets]",
        ),
    ] = None,
    goal: Annotated[
        Goal, typer.Option(case_sensitive=False, help="To win, or only to stay alive.")
    ] = Goal.WIN,
    agent: Annotated[str, typer.Option(help="The agent that plays the team.")] = "tree",
    opponent: Annotated[str, typer.Option(help="The agent that plays the field.")] = "tree",
    games: Annotated[
        int | None, typer.Option(min=1, max=10**9, help=f"Games to search for. [default: {GAMES}]")
    ] = None,
    minutes: Annotated[float | None, typer.Option(min=0, max=10**6, help="Search this long instead.")] = None,
    trial_games: Annotated[
        int, typer.Option(min=0, max=10**6, help="Fresh games to try the result on; 0 for none.")
    ] = 800,
    name: Annotated[str | None, typer.Option(help="The team's name.")] = None,
    map: options.MapOption = "classic",
    data: options.Data = None,
    ruleset: options.Ruleset = "arena",
    seed: options.Seed = 0,
    workers: options.Workers = None,
    cluster: options.Cluster = None,
    force: options.Force = False,
    as_json: options.AsJson = False,
) -> None:
    """Search for a better team against a field. The best so far is saved as it goes."""
    from arena.content.rules import load_rules
    from arena.content.setups import resolve_team
    from arena.content.teams import check_team, describe_team, save_team
    from arena.league.teams.changes import Hold
    from arena.league.teams.field import Field, try_team
    from arena.league.teams.search import ROUND, Search
    from arena.workers.executor import Crew

    if games and minutes is not None:
        raise DataError("give --games or --minutes, not both")
    rules = load_rules(data, ruleset=ruleset)
    given = "random" if start is None else resolve_team(start, rules)
    if given is None:
        raise DataError(f"--start takes one team: a file, or one of {', '.join(rules.presets)}")
    first = given if isinstance(given, dict) else None
    field = Field.of(rules, against or ["presets"], agent, opponent, map, bool(cluster))
    hold = Hold(_roles(roles, first), keep_unit or (), keep_ability or ())
    search = Search(field, first, hold, goal.value, seed)
    title = {} if name is None else {"name": name}
    team = check_team(search.team | title, rules, "--name")
    claim(out, Kind.TEAM, force)

    deadline = None if minutes is None else time.monotonic() + 60 * minutes
    wanted, played = -(-(games or GAMES) // ROUND) * ROUND, 0
    # What a bot prints goes to standard error, to keep it out of --json.
    with redirect_stdout(sys.stderr), Crew(workers, cluster) as crew:
        with options.progress_bar("Searching", None if deadline else wanted) as advance:
            for found in search.rounds(crew, advance):
                save_team(out, team := found | title)
                played += ROUND
                if time.monotonic() >= deadline if deadline else played >= wanted:
                    break
        with options.progress_bar("Trying it", trial_games) as advance:
            tally = try_team(team, field, trial_games, seed, crew, advance) if trial_games else None
    if as_json:
        trial = tally and tally.to_json()
        print(json.dumps({"file": str(out), "team": team, "searched_games": played, "trial": trial}))
        return
    print(f"{describe_team(team)}\n\nWrote {out}, after {played:,} games.")
    if tally:
        print(f"Against the field, on fresh seeds: {tally}")


def _roles(text: str | None, start: dict[str, list[dict[str, str]]] | None) -> list[str | None]:
    names = [name.strip().lower() for name in (text or "any,any,any").split(",")]
    if names != ["keep"]:
        return [None if name == "any" else name for name in names]
    if start is None:
        raise DataError("--roles keep needs a team to --start from")
    return [unit["role"] for unit in start["units"]]
