"""HTML reports on trained networks."""

import math
from collections.abc import Sequence

from arena.league.report import Estimate, Html, interval_chart, join, line_chart, page, section, table
from arena.league.tally import Z_95, Tally

from .mlp import Trained
from .studies import Trial


def _estimate(tally: Tally) -> Estimate:
    return Estimate(tally.score, *tally.interval)


def _results(trials: Sequence[Trial]) -> Html:
    played = {
        f"{trial.label} v {name}" if len(trials) > 1 else f"against {name}": trial.results[name]
        for name in trials[0].results
        for trial in trials
    }
    if not played:
        return Html()
    chart = interval_chart({label: _estimate(tally) for label, tally in played.items()}, marks=[0.5])
    rows = [(label, tally.wins, tally.draws, tally.losses) for label, tally in played.items()]
    note = f"Score on fresh seeds, sides swapped, with a 95% interval; {trials[0].conditions}. A draw counts a half."
    return section("Results in play", note, chart, table(("Match", "Wins", "Draws", "Losses"), rows))


def _design(trained: Trained) -> dict[str, str]:
    if not trained.design:
        return {}
    weights = sum(parameter.numel() for parameter in trained.module.parameters())
    return {
        "module": f"{trained.design.name}, {weights:,} weights",
        "inputs": ", ".join(trained.design.sizes) or "none",
    }


def training_report(trial: Trial) -> str:
    trained = trial.trained
    losses = {"training": [(number, epoch.training_loss) for number, epoch in enumerate(trained.history, 1)]}
    if trained.split[1]:
        losses["validation"] = [(number, epoch.loss) for number, epoch in enumerate(trained.history, 1)]
    agreement = {}
    for name, (samples, share) in trained.agreement.items():
        margin = Z_95 * math.sqrt(share * (1 - share) / samples)
        agreement[f"{name.split()[0]} ({samples:,})"] = Estimate(
            share, max(0, share - margin), min(1, share + margin)
        )
    where = "held-out battles" if trained.split[1] else "the training samples, since none were held out"
    return page(
        f"Training {trial.label}",
        section(
            "Loss",
            "{:,} samples trained on and {:,} held out.".format(*trained.split),
            line_chart(losses, "epoch", "loss"),
        ),
        section(
            "Agreement by behaviour",
            f"How often the nearest class is the labelled one, on {where}. None is end turn or a neutral action.",
            interval_chart(agreement),
        ),
        _results([trial]),
        section("Settings", "", table(("Setting", "Value"), (trained.notes | _design(trained)).items())),
    )


def _trials(trials: Sequence[Trial]) -> Html:
    rows = [
        (
            label,
            len(one.history),
            f"{sum(e.seconds for e in one.history):.1f}",
            f"{one.agreement['all'].share:.1%}",
        )
        for label, one, *_ in trials
    ]
    summary = section("Networks", "", table(("Network", "Epochs", "Seconds", "Agreement"), rows))
    return join([summary, _results(trials)])


def sweep_report(trials: Sequence[Trial]) -> str:
    losses = {label: list(enumerate((epoch.loss for epoch in one.history), 1)) for label, one, *_ in trials}
    note = "On held-out battles. The two kinds of loss are on different scales."
    return page(
        "Sweep over settings", _trials(trials), section("Loss", note, line_chart(losses, "epoch", "loss"))
    )


def curve_report(trials: Sequence[Trial]) -> str:
    sizes = [math.log10(trial.trained.split[0]) for trial in trials]
    shares = {"agreement": [trial.trained.agreement["all"].share for trial in trials]}
    shares |= {
        f"score against {name}": [trial.results[name].score for trial in trials] for name in trials[0].results
    }
    series = {name: zip(sizes, values, strict=True) for name, values in shares.items()}
    chart = line_chart(series, "samples, as a power of ten", "share", "{:.0%}")
    return page(
        "Learning curve",
        section("More samples", "Where a line flattens, more will not help it.", chart),
        _trials(trials),
    )
