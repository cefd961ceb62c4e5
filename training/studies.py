"""Which settings matter, and how many samples are enough: each answer is a row of trained and played networks."""

import itertools
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from arena.engine.rules.dice import derive_seed
from arena.engine.state.rule_set import Rules
from arena.league.match import play_match
from arena.league.tally import Tally

from .dataset import Dataset, split_by_battle
from .mlp import Settings, Trained, train

OPPONENTS = ("random", "greedy")
_FEWEST = 125


class Trial(NamedTuple):
    label: str
    trained: Trained
    results: dict[str, Tally]

    def __str__(self) -> str:
        played = "".join(f"\n  against {name}: {tally}" for name, tally in self.results.items())
        history, agreement = self.trained.history, self.trained.agreement["all"].share
        timing = f"{len(history)} epochs in {sum(epoch.seconds for epoch in history):.1f} s"
        return f"{self.label}: {timing}, loss {min(e.loss for e in history):.4f}, agreement {agreement:.1%}{played}"


def try_out(label: str, trained: Trained, games: int, rules: Rules) -> Trial:
    """Play a network against the yardsticks, on seeds that no sample came from."""
    with tempfile.TemporaryDirectory() as folder:
        weights = Path(folder, "weights.safetensors")
        trained.save(weights)
        seed = derive_seed(trained.settings.seed, "trial")
        teams = "presets" if rules.presets else "random"  # a replay of a mod carries none
        results = {
            name: play_match(f"mlp:weights={weights}", name, games, seed, teams, rules)
            for name in OPPONENTS
            if games
        }
    return Trial(label, trained, results)


def sweep(
    data: Dataset, base: Settings, grid: Mapping[str, Sequence[Any]], games: int, device: str
) -> Iterator[Trial]:
    """Every combination of the values in `grid`."""
    for values in itertools.product(*grid.values()):
        changes = dict(zip(grid, values, strict=True))
        shown = {
            name: "-".join(map(str, value)) if isinstance(value, tuple) else value
            for name, value in changes.items()
        }
        label = ", ".join(f"{name} {value}" for name, value in shown.items() if len(grid[name]) > 1)
        yield try_out(label or "as given", train(data, replace(base, **changes), device), games, data.rules)


def learning_curve(data: Dataset, settings: Settings, games: int, device: str) -> Iterator[Trial]:
    """Four times the samples at each step, up to all of them, with one validation set throughout."""
    available = len(split_by_battle(data.battles, settings.validation, settings.seed)[0])
    for count in [*(size for step in range(12) if (size := _FEWEST * 4**step) < available), available]:
        yield try_out(f"{count:,} samples", train(data, settings, device, limit=count), games, data.rules)
