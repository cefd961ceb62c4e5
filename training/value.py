"""Teaching the champion's value network from recorded battles, by temporal differences."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from .fitting import Schedule, fit, seeded_perceptron

# isort: split
import numpy as np
import safetensors.numpy
import torch

from arena.ai.champion.features import FEATURE_COUNT, FEATURE_NAMES
from arena.ai.champion.selfplay import Recording
from arena.ai.champion.value import MARGIN, RESULT, ValueNetwork
from arena.ai.mlp.perceptron import Perceptron
from arena.engine.state.records import Array
from arena.engine.state.vocabulary import TEAM_SIZE
from arena.files import write_whole

UNIT_SIZES, HEAD_SIZES = (FEATURE_COUNT, 64, 32), (2 * 32, 32, 2)  # of a new network
_ALIVE = FEATURE_NAMES.index("alive")


class Games(NamedTuple):
    """Recordings end to end: `lengths[g]` rows of `inputs` belong to game g."""

    inputs: Array
    lengths: Array
    verdicts: Array

    @classmethod
    def of(cls, recordings: Sequence[Recording]) -> "Games":
        inputs, verdicts = zip(*recordings, strict=True)
        return cls(np.concatenate(inputs), np.array([*map(len, inputs)]), np.array(verdicts, np.float32))

    @classmethod
    def joined(cls, parts: Sequence["Games"]) -> "Games":
        return cls(*(np.concatenate(column) for column in zip(*parts, strict=True)))

    def some(self, share: float, rng: np.random.Generator) -> "Games":
        chosen = rng.random(len(self.lengths)) < share
        return Games(self.inputs[chosen.repeat(self.lengths)], self.lengths[chosen], self.verdicts[chosen])

    def save(self, path: Path) -> None:
        write_whole(path, safetensors.numpy.save(self._asdict()))

    @classmethod
    def load(cls, path: Path) -> "Games":
        return cls(**safetensors.numpy.load_file(path))


class ValueModule(torch.nn.Module):
    """`arena.ai.champion.value.judge_battle`, in PyTorch."""

    def __init__(self, network: ValueNetwork | None = None, seed: int = 0) -> None:
        super().__init__()
        shapes = [(sizes[1:-1], sizes[0], sizes[-1]) for sizes in (UNIT_SIZES, HEAD_SIZES)]
        fresh = (seeded_perceptron(seed + part, *shape) for part, shape in enumerate(shapes))
        self.unit, self.head = map(Perceptron.from_network, network) if network else fresh

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        units = inputs.float().view(-1, 2, TEAM_SIZE, FEATURE_COUNT)
        teams = (self.unit.logits(units).relu() * units[..., _ALIVE, None]).sum(2)
        sides = self.head.logits(torch.cat([teams, teams.flip(1)], 2))
        verdict = sides[:, 0] - sides[:, 1]
        return torch.stack([verdict[:, RESULT].tanh(), verdict[:, MARGIN]], 1)

    def to_network(self) -> ValueNetwork:
        return ValueNetwork(self.unit.to_network(), self.head.to_network())


def lambda_returns(games: Games, values: Array, decay: float) -> Array:
    """TD(λ) targets (Sutton, 1988): later values and the final verdict, each counting `decay` less a turn.

    They are far less noisy than the verdict alone, which depends on every roll to come.
    """
    targets, returns = np.empty_like(values), games.verdicts.copy()
    ends = games.lengths.cumsum()
    for back in range(1, games.lengths.max() + 1):
        running = games.lengths >= back
        rows = ends[running] - back
        targets[rows] = returns[running]
        returns[running] = decay * returns[running] + (1 - decay) * values[rows]
    return targets


def learn(module: ValueModule, games: Games, rate: float, decay: float, seed: int) -> float:
    """One pass over the games, towards targets made with the module as it stands. Return the loss."""
    inputs = torch.from_numpy(games.inputs).to(next(module.parameters()).device)
    with torch.no_grad():
        values = torch.cat([module(part) for part in inputs.split(2048)]).cpu().numpy()
    targets = torch.from_numpy(lambda_returns(games, values, decay)).to(inputs.device)

    def loss(rows: torch.Tensor) -> torch.Tensor:
        return torch.nn.functional.mse_loss(module(inputs.index_select(0, rows)), targets[rows])

    every = np.arange(len(inputs))
    return fit(module, loss, (every, every[:0]), Schedule(epochs=1, rate=rate, seed=seed))[0].training_loss
