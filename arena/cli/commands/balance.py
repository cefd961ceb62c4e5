"""`arena balance`."""

import json
import sys
from contextlib import redirect_stdout
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from arena.cli import options
from arena.cli.app import app
from arena.errors import DataError

_ENDS_SHOWN = 5
_SEARCHES = 6


class Part(StrEnum):
    PRESETS = "presets"
    BUILDS = "builds"
    SEARCHED = "searched"


@app.command()
def balance(
    battles: Annotated[
        int,
        typer.Option(
            min=2, max=1_000_000, help="Shared evenly by presets, random builds and any searched teams."
        ),
    ] = 2000,
    only: Annotated[
        Part | None, typer.Option(case_sensitive=False, help="Spend them all on one part.")
    ] = None,
    searched: Annotated[
        int, typer.Option(min=0, max=64, help="Search for this many teams, and study them too.")
    ] = 0,
    search_games: Annotated[int, typer.Option(min=1, max=10**8, help="Games for each search.")] = 5120,
    team: Annotated[
        list[Path] | None, typer.Option(help="A team file to study with the searched ones. Repeatable.")
    ] = None,
    agent: Annotated[str, typer.Option(help="The agent that plays both sides.")] = "tree",
    data: Annotated[
        Path | None,
        typer.Option(help="A modded abilities.json or data folder, to compare with the shipped one."),
    ] = None,
    ruleset: options.Ruleset = "arena",
    seed: options.Seed = 0,
    map: options.MapOption = "classic",
    turn_limit: options.TurnLimit = 50,
    survivors_win: options.SurvivorsWin = False,
    out: Annotated[Path | None, typer.Option(help="The results' folder. [default: runs/balance-N]")] = None,
    workers: options.Workers = None,
    cluster: options.Cluster = None,
    as_json: options.AsJson = False,
) -> None:
    """Measure how each preset, role, ability and rank scores, and what a mod changes."""
    from arena.content.rules import load_rules
    from arena.league.balance.battles import Study
    from arena.league.balance.page import save_results
    from arena.league.balance.searched import open_teams, search_teams, shares
    from arena.league.balance.summary import compare, edits, summarise
    from arena.league.teams.field import Field
    from arena.outputs import claim_folder, new_folder
    from arena.workers.executor import Crew

    rules = [
        load_rules(path, turn_limit, survivors_win, ruleset=ruleset)
        for path in ([data, None] if data else [None])
    ]
    teams = open_teams(team or [], rules[0])
    searched = _SEARCHES if only is Part.SEARCHED and not (searched or teams) else searched
    parts = [only] if only else [Part.PRESETS, Part.BUILDS, *[Part.SEARCHED] * bool(searched or teams)]
    if (searched or teams) and Part.SEARCHED not in parts:
        raise DataError(f"--only {only} leaves no battles for the searched teams")
    presets, builds, fixed = (
        (battles + parts.index(part)) // len(parts) if part in parts else 0 for part in Part
    )
    if out:
        claim_folder(out)
    with redirect_stdout(sys.stderr):
        if searched:
            field = Field.of(rules[0], ["presets"], agent, agent, map, bool(cluster))
            with (
                options.progress_bar("Searching", searched * search_games) as advance,
                Crew(workers, cluster) as crew,
            ):
                teams |= search_teams(field, searched, search_games, seed, crew, advance)
        # The searched teams are the mod's own, so they have nothing to be compared with.
        studies = [Study(rules[0], agent, presets, builds, seed, map, teams, fixed)]
        studies += [
            Study(shipped, agent, presets, builds, seed, map) for shipped in rules[1:] if presets + builds
        ]
        with options.progress_bar("Battles", sum(one.total for one in studies)) as advance:
            records = [study.play(workers, cluster, advance) for study in studies]
    results = {
        "format": "arena-balance",
        "version": 1,
        "agent": agent,
        "seed": seed,
        "ruleset": rules[0].ruleset,
    }
    results |= summarise(records[0])
    if teams:
        results |= {"teams": teams} | shares(list(teams.values()), rules[0])
    if data:
        results |= {
            "edits": edits(rules[1], rules[0]),
            "changes": compare(records[1], records[0]) if records[1:] else [],
        }
    folder = out or new_folder(Path("runs"), "balance")
    save_results(results, folder)
    if as_json:
        print(json.dumps(results))
    else:
        _show(results)
        print(f"Report: {folder / 'report.html'}")


def _show(results: dict[str, Any]) -> None:
    from arena.league.balance import page

    abilities = results["abilities"]
    ends = abilities[:_ENDS_SHOWN] + abilities[_ENDS_SHOWN:][-_ENDS_SHOWN:]
    shown = {"team 0 with": results["overall"], "preset": results["presets"], "role": results["roles"]}
    for heading, rows in (shown | {"rank": results["ranks"], "best and worst abilities": ends}).items():
        if rows:
            options.print_table(*page.score_table(heading, rows))
            print(f"{page.fairness_line(results)}\n" if heading == "preset" else "")
    if "teams" in results:
        for heading in ("against_presets", "against_searched"):
            if results[heading]:
                options.print_table(*page.score_table(heading.replace("_", " "), results[heading]))
                print()
        common = results["ability_shares"][: 2 * _ENDS_SHOWN]
        for heading, rows in (("role", results["role_shares"]), ("commonest abilities", common)):
            options.print_table(*page.share_table(f"{heading} in searched teams", rows))
            print()
    if "changes" in results:
        print(*(page.edit_line(edit) for edit in results["edits"]), sep="\n")
        if clear := [row for row in results["changes"] if row["clear"]]:
            options.print_table(*page.change_table(clear))
        print("" if clear else "No score changed by more than chance would explain.\n")
