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

_ENDS_SHOWN = 5


class Part(StrEnum):
    PRESETS = "presets"
    BUILDS = "builds"


@app.command()
def balance(
    battles: Annotated[
        int, typer.Option(min=2, max=1_000_000, help="Half among presets, half random builds.")
    ] = 2000,
    only: Annotated[
        Part | None, typer.Option(case_sensitive=False, help="Spend them all on one half.")
    ] = None,
    agent: Annotated[str, typer.Option(help="The agent that plays both sides.")] = "tree",
    data: Annotated[
        Path | None,
        typer.Option(help="A modded abilities.json or data folder, to compare with the shipped one."),
    ] = None,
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
    from arena.abilities.loading import load_rules
    from arena.league.balance.battles import Study
    from arena.league.balance.page import save_results
    from arena.league.balance.summary import compare, edits, summarise
    from arena.league.folders import check_results_folder, new_folder

    presets = {Part.PRESETS: battles, Part.BUILDS: 0, None: battles // 2}[only]
    studies = [
        Study(load_rules(path, turn_limit, survivors_win), agent, presets, battles - presets, seed, map)
        for path in ([data, None] if data else [None])
    ]
    if out:
        check_results_folder(out, "arena-balance")
    with (
        redirect_stdout(sys.stderr),
        options.progress_bar("Battles", sum(one.total for one in studies)) as advance,
    ):
        records = [study.play(workers, cluster, advance) for study in studies]
    results = {"format": "arena-balance", "version": 1, "agent": agent, "seed": seed} | summarise(records[0])
    if data:
        results |= {
            "edits": edits(studies[1].rules, studies[0].rules),
            "changes": compare(records[1], records[0]),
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
    if "changes" in results:
        print(*(page.edit_line(edit) for edit in results["edits"]), sep="\n")
        if clear := [row for row in results["changes"] if row["clear"]]:
            options.print_table(*page.change_table(clear))
        print("" if clear else "No score changed by more than chance would explain.\n")
