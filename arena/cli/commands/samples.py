"""`arena samples`."""

import collections
from pathlib import Path
from typing import Annotated

import typer

from arena.cli import options
from arena.cli.app import app

samples = typer.Typer(
    help="Make, convert and inspect labelled samples.", no_args_is_help=True, rich_markup_mode=None
)
app.add_typer(samples, name="samples")

Out = Annotated[Path, typer.Option(help="The sample file to add to: .jsonl, or .jsonl.gz to compress it.")]


@samples.command()
def generate(
    out: Out,
    teacher: Annotated[str, typer.Option(help="The agent whose choices are the labels.")] = "tree",
    count: Annotated[int, typer.Option(min=1, help="Samples to add.")] = 10_000,
    student: Annotated[
        str | None, typer.Option(help="An agent to play, while the teacher only labels.")
    ] = None,
    seed: options.Seed = 0,
    teams: options.TeamsOption = "presets",
    data: options.Data = None,
    workers: options.Workers = None,
    cluster: options.Cluster = None,
) -> None:
    """Have an AI label the positions of fresh battles."""
    from arena.abilities.loading import load_rules
    from arena.training import generation

    rules = load_rules(data) if data else None
    with options.progress_bar("Generating", count) as advance:
        sides = options.parse_teams(teams)
        generation.generate(out, count, teacher, student, seed, sides, rules, workers, cluster, advance)
    print(f"Added {count:,} samples to {out}")


@samples.command()
def from_replays(
    replays: Annotated[list[Path], typer.Argument(help="Replay files, or folders of them.")],
    out: Out,
    player: Annotated[str | None, typer.Option(help="Take only this player's choices.")] = None,
    winners: Annotated[bool, typer.Option("--winners", help="Take only the winner's choices.")] = False,
) -> None:
    """Take the choices made in replays as samples."""
    from arena.training import generation

    print(f"Added {generation.from_replays(replays, out, player, winners):,} samples to {out}")


@samples.command("import")
def import_pairs(file: Path, out: Out) -> None:
    """Add a JSON list of {input, output} pairs to a sample file."""
    from arena.training import pairs

    print(f"Added {pairs.import_pairs(file, out):,} pairs to {out}")


@samples.command("export")
def export_pairs(file: Path, out: Annotated[Path, typer.Option(help="The JSON file to write.")]) -> None:
    """Write samples as a JSON list of {input, output} pairs."""
    from arena.training import pairs

    print(f"Wrote {pairs.export_pairs(file, out):,} pairs to {out}")


@samples.command()
def count(file: Path) -> None:
    """Check a sample file, and count its samples by behaviour and by chooser."""
    from arena.ai.mlp import BEHAVIOUR_NAMES
    from arena.ai.samples import read_samples
    from arena.training import pairs

    behaviours, choosers = collections.Counter[str](), collections.Counter[str]()
    for sample in read_samples(file):
        tags = zip(BEHAVIOUR_NAMES, pairs.as_pair(sample).output, strict=True)
        behaviours.update([name for name, tag in tags if tag] or ["none"])
        choosers[getattr(sample, "chooser", "an imported pair")] += 1
    print(f"{choosers.total():,} samples")
    for name in (*BEHAVIOUR_NAMES, "none"):
        print(f"{behaviours[name]:>10,}  {name}")
    for name, times in choosers.most_common():
        print(f"{times:>10,}  chosen by {name!r}")
