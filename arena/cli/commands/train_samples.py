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


Bot = Annotated[
    str | None,
    typer.Option(help="A NetworkBot of your own to train, such as mine.py. [default: the perceptron]"),
]
BotsOut = Annotated[
    Path | None,
    typer.Option(help="The weights to write, as safetensors. [default: beside the --bot]", dir_okay=False),
]
TrialTeams = Annotated[
    str | None, typer.Option("--teams", help=f"Of the games: {options.TEAMS} [default: presets]")
]
TrialRuleset = Annotated[
    str | None,
    typer.Option("--ruleset", help="Of the games: arena, classic or a file. [default: the samples']"),
]
MixedTeams = Annotated[
    str | None, typer.Option("--teams", help=f"{options.TEAMS} [default: presets, and a quarter random]")
]


def _yardstick(games: int, data: Path | None, ruleset: str | None, teams: str | None, map: str) -> Any:
    from arena.content.rules import load_rules
    from arena.training import yardstick

    rules = load_rules(data, ruleset=ruleset or "arena") if data or ruleset else None
    return yardstick.Yardstick(games, rules, teams, map)


def _load(
    paths: list[Path], output: Path, kind: Kind, yardstick: Any, bot: str | None = None
) -> tuple[Any, Any]:
    """The samples and the bot's design, once all else is known to be sound."""
    from arena.training import dataset

    claim(output, kind)
    design = dataset.checked_design(paths, bot, yardstick)
    with options.progress_bar("Loading samples", None) as advance:
        return dataset.load_dataset(paths, advance=advance, design=design), design


def _layers(text: str) -> tuple[int, ...]:
    widths = text.replace("-", ",").split(",")
    if len(widths) > 8 or not all(
        width.strip().isdecimal() and 0 < int(width) <= MAX_WIDTH for width in widths
    ):
        raise DataError(
            f"--hidden: expected up to 8 widths from 1 to {MAX_WIDTH}, like 300 or 300,100, not {text!r}"
        )
    return tuple(map(int, widths))


def _refuse_both(bot: str | None, hidden: object) -> None:
    if bot and hidden:
        raise DataError("a --bot builds its own layers, so leave out --hidden")


def _playing(bot: str | None, shipped: str, out: Path | None) -> str:
    return (bot or shipped) + f":weights={out}" * bool(out)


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
    out: BotsOut = None,
    bot: Bot = None,
    hidden: Annotated[
        str | None, typer.Option(help="Widths of the hidden layers, like 300,100. [default: 300]")
    ] = None,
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
    teams: TrialTeams = None,
    map: options.MapOption = "classic",
    data: options.Data = None,
    ruleset: TrialRuleset = None,
    device: options.Device = "auto",
) -> None:
    """Train the perceptron, or a network of your own. A report and a state are written beside the weights."""
    from arena.league.players import blaming
    from arena.training import course, mlp

    _refuse_both(bot, hidden)
    schedule = (epochs, batch_size, rate, weight_decay, patience, target_error, seed)
    settings = mlp.Settings(*schedule, _layers(hidden or "300"), loss.value, validation)
    yardstick = _yardstick(games, data, ruleset, teams, map)
    with blaming(bot or "mlp"), options.progress_bar("Training", epochs) as advance:
        trial = course.train_network(
            samples, out, bot, settings, yardstick=yardstick, resume=resume, device=device,
            on_samples=lambda _: advance(0), on_epoch=lambda _: advance(1),
        )  # fmt: skip
    print(f"{trial}\nReport: {trial.weights}.html\nTry it: arena match {_playing(bot, 'mlp', out)} greedy")


@train.command("cart")
def train_cart(
    samples: Samples,
    out: Out,
    depth: Annotated[int, typer.Option(min=1, max=100)] = 14,
    leaf: Annotated[
        int | None, typer.Option(min=1, help="Fewest samples in a leaf. [default: 1 in 4,000]")
    ] = None,
    seed: options.Seed = 0,
    games: Games = 200,
    teams: TrialTeams = None,
    map: options.MapOption = "classic",
    data: options.Data = None,
    ruleset: TrialRuleset = None,
) -> None:
    """Grow the decision tree. `arena cart FILE` prints it."""
    from arena.training import cart

    yardstick = _yardstick(games, data, ruleset, teams, map)
    loaded, _ = _load(samples, out, Kind.CART, yardstick)
    print(f"Wrote a tree of {cart.train(loaded, out, depth, leaf, seed):,} leaves to {out}")
    for name, tally in yardstick.under(loaded.rules).play(f"cart:weights={out}", seed).items():
        print(f"  against {name}: {tally}")


@train.command()
def curve(
    samples: Samples,
    report: Report = Path("curve.html"),
    bot: Bot = None,
    games: Games = 200,
    teams: TrialTeams = None,
    map: options.MapOption = "classic",
    data: options.Data = None,
    ruleset: TrialRuleset = None,
    seed: options.Seed = 0,
    device: options.Device = "auto",
) -> None:
    """How many samples are enough? Train the perceptron on more and more of them."""
    from arena.training import mlp, reports, studies

    yardstick = _yardstick(games, data, ruleset, teams, map)
    loaded, design = _load(samples, report, Kind.REPORT, yardstick, bot)
    trials = studies.learning_curve(loaded, mlp.Settings(seed=seed), yardstick, device, design)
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
    bot: Bot = None,
    games: Games = 200,
    teams: TrialTeams = None,
    map: options.MapOption = "classic",
    data: options.Data = None,
    ruleset: TrialRuleset = None,
    seed: options.Seed = 0,
    device: options.Device = "auto",
) -> None:
    """Which settings matter? Train and play every combination; by default, two widths by both losses."""
    from arena.training import mlp, reports, studies

    _refuse_both(bot, hidden)
    if not (hidden or loss or rate or batch_size or weight_decay):
        hidden, loss = [] if bot else ["30", "300"], list(Loss)
    asked = {"hidden": [_layers(one) for one in hidden or []], "loss": [one.value for one in loss or []]}
    grid = asked | {"rate": rate, "batch_size": batch_size, "weight_decay": weight_decay}
    given = {name: values for name, values in grid.items() if values}
    yardstick = _yardstick(games, data, ruleset, teams, map)
    loaded, design = _load(samples, report, Kind.REPORT, yardstick, bot)
    trials = studies.sweep(loaded, mlp.Settings(seed=seed), given, yardstick, device, design)
    _report_each(trials, reports.sweep_report, report)


@train.command()
def imitate(
    student: Student,
    out: BotsOut = None,
    samples: Annotated[int, typer.Option(min=1000, help="Labels in all.")] = 100_000,
    rounds: Annotated[int, typer.Option(min=1, max=100, help="The student plays all but the first.")] = 2,
    teacher: str = "tree",
    bot: Bot = None,
    teams: MixedTeams = None,
    map: options.MapOption = "classic",
    data: options.Data = None,
    ruleset: options.Ruleset = "arena",
    seed: options.Seed = 0,
    workers: options.Workers = None,
    cluster: options.Cluster = None,
) -> None:
    """Generate samples and train on them, in one go."""
    from arena.content.rules import load_rules
    from arena.training import design, imitation

    rules = load_rules(data, ruleset=ruleset)
    if bot and student is Student.CART:
        raise DataError("a --bot is a network, so train it as mlp and not as cart")
    own = bot and design.Design.of(bot, rules)
    if not (weights := out or (own and own.weights)):
        raise DataError("name the file for the weights, with --out")
    claim(weights, Kind.MODULE if own else Kind[student.name])
    with options.progress_bar(f"Learning from {teacher}", samples) as advance:
        imitation.imitate(
            own or student.value, weights, samples, rounds, teacher, seed,
            rules=rules, teams=teams, map=map, workers=workers, cluster=cluster, advance=advance,
        )  # fmt: skip
    print(f"Try it: arena match {_playing(bot, student.value, out)} random")


@train.command()
def reinforce(
    out: Out,
    start: Annotated[
        Path | None, typer.Option(help="The weights to improve. [default: the shipped ones]")
    ] = None,
    games: Annotated[int, typer.Option(min=1, max=20_000, help="Games to learn from, a round.")] = 500,
    rounds: Annotated[int, typer.Option(min=1, max=1000)] = 10,
    teams: MixedTeams = None,
    map: options.MapOption = "classic",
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
            teams=teams,
            map=map,
            device=device,
            workers=workers,
            cluster=cluster,
            advance=advance,
        )
        for number, improved in enumerate(series, 1):
            save_mlp(out, improved, critic="champion", games=games * number, seed=seed)
    print(f"Try it: arena match mlp:weights={out} tree")
