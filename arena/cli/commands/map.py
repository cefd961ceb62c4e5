"""`arena map`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from arena.cli import options
from arena.cli.app import app


@app.command("map")
def show_map(
    choice: Annotated[
        str | None,
        typer.Argument(metavar="[MAP]", help="A style or a map file. Without one, list the styles."),
    ] = None,
    seed: options.Seed = 0,
    save: Annotated[
        Path | None, typer.Option(help="Write the map to a new file, to edit or play on.")
    ] = None,
    check: Annotated[
        bool, typer.Option("--check", help="Exit with status 1 unless the map is connected and fair.")
    ] = False,
    as_json: options.AsJson = False,
) -> None:
    """Check and draw a map, with its strongpoints and routes."""
    from arena.api import new_battle
    from arena.content.maps import open_map, walls_for, write_map
    from arena.engine.terrain.maps import STYLES
    from arena.errors import DataError

    if choice is None:
        if save or check:
            raise DataError(f"name a map file or a style: {', '.join(STYLES)}")
        listing = "\n".join(f"{name:<9}{summary}" for name, summary in STYLES.items())
        print(json.dumps(STYLES) if as_json else listing)
        return
    from arena.engine.terrain.survey import Survey

    if save and save.exists():
        raise DataError(f"{save} already exists; choose another name")
    given = walls_for(open_map(choice), seed)
    walls = new_battle(seed).walls if given is None else given
    survey = Survey.of(walls)
    if save:
        write_map(save, walls)
    if as_json:
        print(json.dumps(survey.to_json()))
    else:
        print(
            f"{survey}\n\n{len(walls)} walls, {len(survey.strongpoints)} strongpoints, {len(survey.routes)} routes."
        )
        if survey.is_connected:
            print("Connected: every open cell can be reached.")
        elif survey.teams_can_meet:
            print(f"Not connected: nobody can walk to {_some(survey.cut_off)}.")
        else:
            print("Not connected: the teams cannot reach each other.")
        if survey.is_fair:
            print("Fair: it is the same from both corners.")
        else:
            print(f"Not fair: a wall at x,y needs one at y,x. Without one: {_some(survey.unmatched)}.")
    if check and not (survey.is_connected and survey.is_fair):
        raise typer.Exit(1)


def _some(cells: list[tuple[int, int]]) -> str:
    more = f" and {len(cells) - 6} more" if len(cells) > 6 else ""
    return " ".join(f"{x},{y}" for x, y in cells[:6]) + more
