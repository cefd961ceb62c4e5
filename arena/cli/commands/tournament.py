"""`arena tournament`."""

import json
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from arena.cli import options
from arena.cli.app import app

GAMES, SEQUENTIAL_GAMES = 20, 20_000
_WIDEST_CROSS_TABLE = 12


@app.command()
def tournament(
    bots: Annotated[list[str], typer.Argument(help="Agents' names, file.py:Class, or folders of bots.")],
    gauntlet: Annotated[
        list[str] | None, typer.Option(metavar="BOT", help="Play only this bot or folder against the others.")
    ] = None,
    games: Annotated[
        int | None,
        typer.Option(
            help=f"For each two bots, in each variation. [default: {GAMES}; {SEQUENTIAL_GAMES} with --sprt]"
        ),
    ] = None,
    sprt: Annotated[
        bool, typer.Option("--sprt", help="Of two bots, is the second better? Stop once that is clear.")
    ] = False,
    margin: Annotated[float, typer.Option(help="The lead in Elo that --sprt must not miss.")] = 20,
    vary: Annotated[
        list[str] | None,
        typer.Option(
            metavar="SETTINGS",
            help='Repeat for each variation: "standard", or such as "walls=0,turn_limit=30". '
            "The settings are walls, turn_limit, survivors_win, map, teams, data and ruleset.",
        ),
    ] = None,
    seed: Annotated[
        int | None, typer.Option(help="The same seed gives the same result. [default: one no bot can guess]")
    ] = None,
    teams: options.OwnTeams = None,
    map: options.MapOption = "classic",
    data: options.Data = None,
    ruleset: options.Ruleset = "arena",
    turn_limit: options.TurnLimit = 50,
    survivors_win: options.SurvivorsWin = False,
    time_limit: options.TimeLimit = 1.0,
    memory_limit: options.MemoryLimit = 1024,
    load_limit: options.LoadLimit = 30.0,
    anchor: Annotated[str | None, typer.Option(metavar="BOT", help="Measure ratings from this bot.")] = None,
    out: Annotated[Path | None, typer.Option(help="The results' folder. [default: runs/contest-N]")] = None,
    replays: Annotated[
        bool, typer.Option("--replays", help="Also save every game as a replay file.")
    ] = False,
    workers: options.Workers = None,
    cluster: options.Cluster = None,
    as_json: options.AsJson = False,
) -> None:
    """Rank bots by a round robin or a gauntlet. If it is stopped, the same command resumes it.

    Run again with the same --out after bots have changed, it is a league, and plays only their pairings.
    """
    from arena.checking import known
    from arena.league.conditions import Variation
    from arena.league.contest.plan import Plan
    from arena.league.contest.results import save_results
    from arena.league.contest.tournament import folder_for, play_contest
    from arena.league.players import Limits, enter, numbered
    from arena.league.submissions import find_bots
    from arena.workers.forfeit import printable, without_paths

    base = Variation(
        teams=teams or "presets",
        map=map,
        turn_limit=turn_limit,
        survivors_win=survivors_win,
        data=data and str(data),
        ruleset=ruleset,
    )
    variations = base.each(vary or [])
    rulesets = [] if teams else [conditions.rules for conditions in variations.values()]
    (challengers, unfit), (others, left_out) = (
        find_bots(some).allowed_by(rulesets) for some in (gauntlet or [], bots)
    )
    left_out = {printable(name, 200): printable(reason, 500) for name, reason in (left_out | unfit).items()}
    for name, reason in left_out.items():
        print(f"Left out {name}: {reason}.", file=sys.stderr)
    challenging = {one.spec for one in challengers}
    entries = (
        [*others, *challengers]
        if sprt
        else [*challengers, *(one for one in others if one.spec not in challenging)]
    )
    plan = Plan(
        enter(entries, Limits(time_limit, memory_limit, load_limit), own_teams=not teams),
        variations,
        (SEQUENTIAL_GAMES if sprt else GAMES) if games is None else games,
        len(challengers) or None,
        margin if sprt else None,
    )
    anchor = anchor and known(
        without_paths(anchor), numbered([without_paths(one.name) for one in plan.players]), "anchor"
    )
    folder = out or folder_for(plan, seed)

    def tell(news: str) -> None:
        print(news, file=sys.stderr)

    try:
        with options.progress_bar("Games", plan.total) as advance:
            standings = play_contest(plan, folder, seed, workers, cluster, advance, tell)
    except KeyboardInterrupt:
        print(f"Stopped. The games so far are in {folder}, and the same command resumes.", file=sys.stderr)
        raise typer.Exit(130) from None
    results = standings.to_json(anchor, left_out)
    save_results(standings, results, folder, replays)
    if as_json:
        print(json.dumps(results))
    else:
        _show(results)
        print(f"\n{results['games']:,} games, seed {results['seed']}. Report: {folder / 'report.html'}")


def _show(results: dict[str, Any]) -> None:
    from arena.league.contest import tables

    options.print_table(*tables.standings_table(results))
    cross = tables.cross_cells(results)
    if 2 < len(cross) <= _WIDEST_CROSS_TABLE:
        print("\nThe row's score against the column, and the share drawn:")
        rows = [
            [
                f"{place}. {name}",
                *(f"{one['score']:.0%} ({one['draw_rate']:.0%})" if one else "" for one in cells),
            ]
            for place, (name, cells) in enumerate(cross.items(), 1)
        ]
        options.print_table(["", *(f"{place + 1}." for place in range(len(cross)))], rows)
    if results["variations"]:
        print("\nScore in each variation:")
        rows = [
            [name, *(f"{one['score']:.1%}" if one else "" for one in cells)]
            for name, cells in tables.variation_cells(results).items()
        ]
        options.print_table(["", *results["variations"]], rows)
    if results["forfeits"]:
        print("", *(tables.forfeit_line(one) for one in results["forfeits"]), sep="\n")
    if results["sequential_test"]:
        print(f"\n{tables.verdict_line(results['sequential_test'])}")
