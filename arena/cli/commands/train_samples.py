"""The `arena train` commands that make the networks and trees of the seven behaviours."""

from collections.abc import Iterable
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from arena.cli import options
from arena.cli.app import train
from arena.errors import DataError
from arena.outputs import Kind, claim, write_output

MAX_WIDTH = 8192


class Loss(StrEnum):
    RANKING = "ranking"
    CROSS_ENTROPY = "cross-entropy"


class Student(StrEnum):
    MLP = "mlp"
    CART = "cart"


Samples = Annotated[list[Path], typer.Argument(help="Sample files, or .json lists of {input, output} pairs.")]
Out = Annotated[Path, typer.Option(help="The weights to write, as safetensors.", dir_okay=False)]
Report = Annotated[Path, typer.Option(help="The HTML report to write.", dir_okay=False)]
Games = Annotated[int, typer.Option(min=0, help="Games against each of random and greedy; 0 for none.")]


def _load(paths: list[Path], outputs: dict[Path, Kind]) -> Any:
    from arena.training import dataset

    for output, kind in outputs.items():
        claim(output, kind)
    with options.progress_bar("Loading samples", None) as advance:
        return dataset.load_dataset(paths, advance=advance)


def _layers(text: str) -> tuple[int, ...]:
    widths = text.replace("-", ",").split(",")
    if len(widths) > 8 or not all(
        width.strip().isdecimal() and 0 < int(width) <= MAX_WIDTH for width in widths
    ):
        raise DataError(
            f"--hidden: expected up to 8 widths from 1 to {MAX_WIDTH}, like 300 or 300,100, not {text!r}"
        )
    return tuple(map(int, widths))


def _report_each(trials: Iterable[Any], write: Any, report: Path) -> None:
    done = []
    for trial in trials:
        print(trial, flush=True)
        done.append(trial)
        write_output(report, write(done))
    print(f"Report: {report}")


@train.command("mlp")
def train_mlp(
    samples: Samples,
    out: Out,
    hidden: Annotated[str, typer.Option(help="Widths of the hidden layers, like 300,100.")] = "300",
    loss: Loss = Loss.RANKING,
    epochs: Annotated[int, typer.Option(min=1, help="The most passes over the samples.")] = 200,
    batch_size: Annotated[int, typer.Option(min=1)] = 512,
    rate: Annotated[float, typer.Option(min=0, help="The learning rate to start at.")] = 0.002,
    weight_decay: Annotated[float, typer.Option(min=0)] = 0.01,
    validation: Annotated[float, typer.Option(min=0, max=0.9, help="The share of battles held out.")] = 0.1,
    patience: Annotated[int, typer.Option(min=1, help="Stop after this many epochs without a gain.")] = 3,
    target_error: Annotated[float, typer.Option(min=0, help="Stop when the training loss is this low.")] = 0,
    seed: options.Seed = 0,
    resume: Annotated[bool, typer.Option("--resume", help="Go on with an interrupted run.")] = False,
    games: Games = 200,
    device: options.Device = "auto",
) -> None:
    """Train the perceptron. A report, and a state to resume from, are written beside the weights."""
    from arena.training import mlp, reports, studies

    schedule = (epochs, batch_size, rate, weight_decay, patience, target_error, seed)
    settings = mlp.Settings(*schedule, _layers(hidden), loss.value, validation)
    state, report = Path(f"{out}.state"), Path(f"{out}.html")
    data = _load(samples, {out: Kind.MLP, state: Kind.STATE, report: Kind.REPORT})
    with options.progress_bar("Training", epochs) as advance:
        trained = mlp.train(data, settings, device, state, resume, lambda _: advance(1))
    trained.save(out)
    trial = studies.try_out(out.name, trained, games, data.rules)
    _report_each([trial], lambda _: reports.training_report(trial), report)


@train.command("cart")
def train_cart(
    samples: Samples,
    out: Out,
    depth: Annotated[int, typer.Option(min=1, max=100)] = 14,
    leaf: Annotated[
        int | None, typer.Option(min=1, help="Fewest samples in a leaf. [default: 1 in 4,000]")
    ] = None,
    seed: options.Seed = 0,
) -> None:
    """Grow the decision tree. `arena cart FILE` prints it."""
    from arena.training import cart

    leaves = cart.train(_load(samples, {out: Kind.CART}), out, depth, leaf, seed)
    print(f"Wrote a tree of {leaves:,} leaves to {out}")


@train.command()
def curve(
    samples: Samples,
    report: Report = Path("curve.html"),
    games: Games = 200,
    seed: options.Seed = 0,
    device: options.Device = "auto",
) -> None:
    """How many samples are enough? Train the perceptron on more and more of them."""
    from arena.training import mlp, reports, studies

    trials = studies.learning_curve(
        _load(samples, {report: Kind.REPORT}), mlp.Settings(seed=seed), games, device
    )
    _report_each(trials, reports.curve_report, report)


@train.command()
def sweep(
    samples: Samples,
    hidden: Annotated[list[str] | None, typer.Option(help="Repeat an option for each value to try.")] = None,
    loss: Annotated[list[Loss] | None, typer.Option()] = None,
    rate: Annotated[list[float] | None, typer.Option(min=0)] = None,
    batch_size: Annotated[list[int] | None, typer.Option(min=1)] = None,
    weight_decay: Annotated[list[float] | None, typer.Option(min=0)] = None,
    report: Report = Path("sweep.html"),
    games: Games = 200,
    seed: options.Seed = 0,
    device: options.Device = "auto",
) -> None:
    """Which settings matter? Train and play every combination; by default, two widths by both losses."""
    from arena.training import mlp, reports, studies

    if not (hidden or loss or rate or batch_size or weight_decay):
        hidden, loss = ["30", "300"], list(Loss)
    asked = {"hidden": [*map(_layers, hidden or [])], "loss": [one.value for one in loss or []]}
    grid = asked | {"rate": rate, "batch_size": batch_size, "weight_decay": weight_decay}
    given = {name: values for name, values in grid.items() if values}
    trials = studies.sweep(
        _load(samples, {report: Kind.REPORT}), mlp.Settings(seed=seed), given, games, device
    )
    _report_each(trials, reports.sweep_report, report)


@train.command()
def imitate(
    student: Student,
    out: Out,
    samples: Annotated[int, typer.Option(min=1000, help="Labels in all.")] = 100_000,
    rounds: Annotated[int, typer.Option(min=1, max=100, help="The student plays all but the first.")] = 2,
    teacher: str = "tree",
    data: options.Data = None,
    ruleset: options.Ruleset = "arena",
    seed: options.Seed = 0,
    workers: options.Workers = None,
    cluster: options.Cluster = None,
) -> None:
    """Generate samples and train on them, in one go."""
    from arena.content.rules import load_rules
    from arena.training import imitation

    rules = load_rules(data, ruleset=ruleset)
    claim(out, Kind[student.name])
    with options.progress_bar(f"Learning from {teacher}", samples) as advance:
        imitation.imitate(
            student.value, out, samples, rounds, teacher, seed, workers, cluster, advance, rules
        )
    print(f"Try it: arena match {student.value}:weights={out} random")


@train.command()
def reinforce(
    out: Out,
    start: Annotated[
        Path | None, typer.Option(help="The weights to improve. [default: the shipped ones]")
    ] = None,
    games: Annotated[int, typer.Option(min=1, max=20_000, help="Games to learn from, a round.")] = 500,
    rounds: Annotated[int, typer.Option(min=1, max=1000)] = 10,
    data: options.Data = None,
    ruleset: options.Ruleset = "arena",
    seed: options.Seed = 0,
    device: options.Device = "auto",
    workers: options.Workers = None,
    cluster: options.Cluster = None,
) -> None:
    """Improve the perceptron by its own play, as the champion's network judges it. Each round's weights are saved."""
    from arena.ai.mlp.agent import load_mlp, save_mlp
    from arena.content.rules import load_rules
    from arena.training import reinforcement

    rules, network = load_rules(data, ruleset=ruleset), load_mlp(start)
    claim(out, Kind.MLP)
    with options.progress_bar("Games", games * rounds) as advance:
        series = reinforcement.reinforce(
            network,
            rules,
            games,
            rounds,
            seed,
            device=device,
            workers=workers,
            cluster=cluster,
            advance=advance,
        )
        for number, improved in enumerate(series, 1):
            save_mlp(out, improved, critic="champion", games=games * number, seed=seed)
    print(f"Try it: arena match mlp:weights={out} tree")
