"""From sample files to a trained network with its report, in one call."""

from collections.abc import Callable, Sequence
from pathlib import Path

from arena.ai.registry import AgentChoice
from arena.errors import DataError
from arena.files import FilePath
from arena.outputs import Kind, claim, write_output

from . import mlp
from .dataset import checked_design, load_dataset, paths_of
from .fitting import Epoch, pick_device
from .reports import training_report
from .studies import Trial, try_out
from .yardstick import Yardstick


def train_network(
    samples: FilePath | Sequence[FilePath],
    out: FilePath | None = None,
    bot: AgentChoice | None = None,
    settings: mlp.Settings | None = None,
    *,
    yardstick: Yardstick | None = None,
    resume: bool = False,
    device: str = "auto",
    on_samples: Callable[[int], object] = int,
    on_epoch: Callable[[Epoch], object] = id,
) -> Trial:
    """Train `bot`, a `NetworkBot` or its file, or else `mlp`. A report and a state are written beside the weights."""
    paths, settings, yardstick = paths_of(samples), settings or mlp.Settings(), yardstick or Yardstick()
    design = checked_design(paths, bot, yardstick)
    pick_device(device)
    if out is None and design is None:
        raise DataError("name the file for the weights, with --out")
    weights = design.weights if design and out is None else Path(out or "")
    state, report = Path(f"{weights}.state"), Path(f"{weights}.html")
    for path, kind in {
        weights: Kind.MODULE if design else Kind.MLP,
        state: Kind.STATE,
        report: Kind.REPORT,
    }.items():
        claim(path, kind)
    data = load_dataset(paths, advance=on_samples, design=design)
    trained = mlp.train(data, settings, device, state, resume, on_epoch, design=design)
    trained.save(weights)
    trial = try_out(weights.name, trained, yardstick.under(data.rules))
    write_output(report, training_report(trial))
    return trial._replace(weights=weights)
