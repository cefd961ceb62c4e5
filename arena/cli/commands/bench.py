"""`arena bench`."""

import json
from typing import Annotated

import typer

from arena.cli import options
from arena.cli.app import app


@app.command()
def bench(
    seconds: Annotated[float, typer.Option(min=0.01, max=600, help="Time spent on each figure.")] = 1,
    cold: Annotated[
        bool, typer.Option("--cold", help="Also time a first start, with an empty cache.")
    ] = False,
    as_json: options.AsJson = False,
) -> None:
    """Time the engine and the AIs on one core. With the bench extra, beside OpenSpiel's chess."""
    from arena.cli import speed

    figures = [*speed.measure(seconds), *([speed.measure_compile()] if cold else [])]
    if as_json:
        print(json.dumps({figure.name: figure._asdict() for figure in figures}))
        return
    rows = [(name, f"{value:,.0f}", unit, ratio) for name, value, unit, ratio in figures]
    options.print_table(("What", "Measured", "Unit", "Ratio"), rows)
    if not figures[0].name.startswith("OpenSpiel"):
        print('For ratios to OpenSpiel\'s chess, install the "bench" extra.')
