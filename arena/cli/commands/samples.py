"""`arena samples`."""

from pathlib import Path
from typing import Annotated

import typer

from arena.cli import options
from arena.cli.app import app

samples = typer.Typer(
    help="Make, convert and inspect labelled samples.", no_args_is_help=True, rich_markup_mode=None
)
app.add_typer(samples, name="samples")

Out = Annotated[
    Path, typer.Option(help="The sample file to add to: .parquet for many, or .jsonl or .jsonl.gz.")
]


@samples.command()
def generate(
    out: Out,
    teacher: Annotated[str, typer.Option(help="The agent whose choices are the labels.")] = "tree",
    count: Annotated[int, typer.Option(min=1, help="Samples to add.")] = 10_000,
    student: Annotated[
        str | None, typer.Option(help="An agent to play, while the teacher only labels.")
    ] = None,
    seed: Annotated[
        int | None,
        typer.Option(help="Picks the battles. [default: new ones each time]"),
    ] = None,
    teams: options.TeamsOption = "presets",
    map: options.MapOption = "classic",
    data: options.Data = None,
    ruleset: options.Ruleset = "arena",
    workers: options.Workers = None,
    cluster: options.Cluster = None,
) -> None:
    """Have an AI label the positions of fresh battles."""
    from arena.content.rules import load_rules
    from arena.training import generation

    rules = load_rules(data, ruleset=ruleset)
    with options.progress_bar("Generating", count) as advance:
        added = generation.generate_samples(
            out, count, teacher, student, seed, teams, rules, workers, cluster, advance, map
        )
    print(
        f"Added {added:,} samples to {out}"
        + f", which had the other {count - added:,} already" * (added < count)
    )


@samples.command()
def from_replays(
    replays: Annotated[list[Path], typer.Argument(help="Replay files, or folders of them.")],
    out: Out,
    player: Annotated[str | None, typer.Option(help="Take only this player's choices.")] = None,
    winners: Annotated[bool, typer.Option("--winners", help="Take only the winner's choices.")] = False,
    workers: options.Workers = None,
) -> None:
    """Take the choices made in replays as samples."""
    from arena.training import generation

    print(f"Added {generation.from_replays(replays, out, player, winners, workers):,} new samples to {out}")


@samples.command()
def convert(
    files: Annotated[list[Path], typer.Argument(help="Sample files, to be joined in this order.")],
    out: Annotated[Path, typer.Option(help="A new file: .parquet, .jsonl or .jsonl.gz.")],
    workers: options.Workers = None,
) -> None:
    """Convert samples between Parquet and JSON Lines."""
    from arena.training import conversion

    with options.progress_bar("Converting", None) as advance:
        count = conversion.convert(files, out, workers, advance)
    print(f"Wrote {count:,} samples to {out}")


@samples.command("import")
def import_pairs(file: Path, out: Out) -> None:
    """Add a JSON list of {input, output} pairs to a sample file."""
    from arena.training import pairs

    print(f"Added {pairs.import_pairs(file, out):,} new pairs to {out}")


@samples.command("export")
def export_pairs(file: Path, out: Annotated[Path, typer.Option(help="The JSON file to write.")]) -> None:
    """Write samples as a JSON list of {input, output} pairs."""
    from arena.training import pairs

    print(f"Wrote {pairs.export_pairs(file, out):,} pairs to {out}")


@samples.command()
def count(file: Path, workers: options.Workers = None) -> None:
    """Check a sample file, and count its samples by behaviour and by chooser."""
    from arena.training.census import take_census

    behaviours, choosers = take_census(file, workers)
    print(f"{choosers.total():,} samples")
    for name, times in behaviours.items():
        print(f"{times:>10,}  {name}")
    for name, times in choosers.most_common():
        print(f"{times:>10,}  chosen by {name!r}")
