"""`arena label`."""

from pathlib import Path
from typing import Annotated

import typer

from arena.cli.app import app
from arena.cli.exits import leave_bots_behind
from arena.cli.options import Data, MapOption, Ruleset, TeamsOption


@app.command()
def label(
    samples: Annotated[Path, typer.Argument(help="The sample file to add to. It is made if it is missing.")],
    first: Annotated[
        Path | None,
        typer.Option(help="Begin with the positions in a folder of `arena mistakes`, or a sample file."),
    ] = None,
    adviser: Annotated[
        str, typer.Option(help="The agent that suggests an action, and plays the battles.")
    ] = "tree",
    network: Annotated[
        str, typer.Option(help="The agent to set against the adviser, such as mlp:weights=mine.safetensors.")
    ] = "mlp",
    teams: TeamsOption = "presets",
    map: MapOption = "classic",
    data: Data = None,
    ruleset: Ruleset = "arena",
    seed: Annotated[
        int | None, typer.Option(help="Picks the positions. [default: new ones each time]")
    ] = None,
    port: Annotated[int, typer.Option(min=0, max=65535, help="Port on loopback; 0 picks a free one.")] = 0,
    open_browser: Annotated[
        bool, typer.Option("--open/--no-open", help="Open the page in a browser.")
    ] = True,
) -> None:
    """Choose the best action in positions on a board, and save each choice as a training sample."""
    import secrets
    import threading
    import webbrowser

    import arena
    from arena.league.conditions import Conditions
    from arena.league.players import short_name
    from arena.server.browser.label_site import serve_labelling
    from arena.server.browser.labelling import Labelling, positions_in

    conditions = Conditions.of(teams, arena.load_rules(data, ruleset=ruleset), map)
    name = short_name(adviser).partition(":")[0]
    advisers = {"adviser" if name in ("network", "actions") else name: arena.make_agent(adviser)}
    advisers["network"] = arena.make_agent(network)
    seed = secrets.randbits(48) if seed is None else seed
    session = Labelling(samples, advisers, seed, conditions, positions_in(first) if first else ())

    def show(url: str) -> None:
        typer.echo(f"Label at {url} (Ctrl-C stops it)")
        if open_browser:
            threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()

    serve_labelling(session, port, show)
    typer.echo(f"{samples} holds {session.counts.total():,} samples.")
    typer.echo(f"Train on them with: arena train mlp {samples} --out mine.safetensors")
    leave_bots_behind()
