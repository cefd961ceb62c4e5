"""Which settings matter, and how many samples are enough: each answer is a row of trained and played networks."""

import itertools
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from arena.league.tally import Tally

from .dataset import Dataset, split_by_battle
from .design import Design
from .mlp import Settings, Trained, train
from .yardstick import Yardstick

_FEWEST = 125


class Trial(NamedTuple):
    label: str
    trained: Trained
    results: dict[str, Tally]
    conditions: str
    weights: Path | None = None

    def __str__(self) -> str:
        played = "".join(f"\n  against {name}: {tally}" for name, tally in self.results.items())
        history, agreement = self.trained.history, self.trained.agreement["all"].share
        timing = f"{len(history)} epochs in {sum(epoch.seconds for epoch in history):.1f} s"
        return f"{self.label}: {timing}, loss {min(e.loss for e in history):.4f}, agreement {agreement:.1%}{played}"


def try_out(label: str, trained: Trained, yardstick: Yardstick) -> Trial:
    with tempfile.TemporaryDirectory() as folder:
        results = yardstick.play(trained.save(Path(folder, "weights.safetensors")), trained.settings.seed)
    return Trial(label, trained, results, str(yardstick))


def sweep(
    data: Dataset,
    base: Settings,
    grid: Mapping[str, Sequence[Any]],
    yardstick: Yardstick,
    device: str,
    design: Design | None = None,
) -> Iterator[Trial]:
    """Every combination of the values in `grid`."""
    for values in itertools.product(*grid.values()):
        changes = dict(zip(grid, values, strict=True))
        shown = {
            name: "-".join(map(str, value)) if isinstance(value, tuple) else value
            for name, value in changes.items()
        }
        label = ", ".join(f"{name} {value}" for name, value in shown.items() if len(grid[name]) > 1)
        trained = train(data, replace(base, **changes), device, design=design)
        yield try_out(label or "as given", trained, yardstick.under(data.rules))


def learning_curve(
    data: Dataset, settings: Settings, yardstick: Yardstick, device: str, design: Design | None = None
) -> Iterator[Trial]:
    """Four times the samples at each step, up to all of them, with one validation set throughout."""
    available = len(split_by_battle(data.battles, settings.validation, settings.seed)[0])
    for count in [*(size for step in range(12) if (size := _FEWEST * 4**step) < available), available]:
        trained = train(data, settings, device, limit=count, design=design)
        yield try_out(f"{count:,} samples", trained, yardstick.under(data.rules))
