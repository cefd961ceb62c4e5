"""Teaching the champion's value network from recorded battles, by temporal differences."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from .fitting import Schedule, fit, precision, seeded

# isort: split
import numpy as np
import safetensors.numpy
import torch

from arena.ai.champion.judge import DRAW, MARGIN, RESULT, VERDICTS
from arena.ai.champion.selfplay import Recording
from arena.ai.champion.survey import FEATURE_COUNT, FEATURE_NAMES
from arena.ai.champion.tags import MAX_TAGS
from arena.ai.champion.value import ValueNetwork
from arena.ai.learning.network import Network
from arena.ai.mlp.perceptron import Perceptron
from arena.engine.state.records import Array
from arena.engine.state.vocabulary import TEAM_SIZE, UNITS
from arena.files import write_whole

UNIT_SIZES, HEAD_SIZES = (128, 64), (64,)  # of a new network, after the inputs
_ALIVE = FEATURE_NAMES.index("alive")
_SAMPLED, _LEAST_SPREAD = 20_000, 0.15
_WEIGHT_DECAY = 0.15  # strong, since the search seeks out whatever noise the weights have gathered


class Games(NamedTuple):
    """Recordings end to end: `lengths[g]` rows of `inputs`, `tags` and `luck` belong to game g."""

    inputs: Array
    tags: Array
    luck: Array
    lengths: Array
    verdicts: Array

    @classmethod
    def of(cls, recordings: Sequence[Recording]) -> "Games":
        *turns, verdicts, _ = zip(*recordings, strict=True)
        inputs, tags, luck = map(np.concatenate, turns)
        return cls(inputs, tags, luck, np.array([*map(len, turns[0])]), np.array(verdicts, np.float32))

    @classmethod
    def joined(cls, parts: Sequence["Games"]) -> "Games":
        return cls(*(np.concatenate(column) for column in zip(*parts, strict=True)))

    def some(self, share: float, rng: np.random.Generator) -> "Games":
        chosen = rng.random(len(self.lengths)) < share
        rows = chosen.repeat(self.lengths)
        return Games(
            self.inputs[rows], self.tags[rows], self.luck[rows], self.lengths[chosen], self.verdicts[chosen]
        )

    def save(self, path: Path) -> None:
        write_whole(path, safetensors.numpy.save(self._asdict()))

    @classmethod
    def load(cls, path: Path) -> "Games":
        """Runs of versions 1 and 2 have the first features only, and version 3 has room for fewer tags."""
        stored = safetensors.numpy.load_file(path)
        turns, verdicts = len(stored["inputs"]), stored["verdicts"]
        if "tags" not in stored:
            stored["tags"] = np.zeros((turns, UNITS, 2, 0), np.float16)
            stored["luck"] = np.zeros((turns, VERDICTS), np.float16)
            stored["verdicts"] = np.column_stack([verdicts, verdicts[:, RESULT] == 0])
        inputs = _padded(stored["inputs"].reshape(turns, UNITS, -1), FEATURE_COUNT).reshape(turns, -1)
        return cls(**stored | {"inputs": inputs, "tags": _padded(stored["tags"], MAX_TAGS)})


def _padded(rows: Array, width: int) -> Array:
    lacking = width - rows.shape[-1]
    return np.pad(rows, [(0, 0)] * (rows.ndim - 1) + [(0, lacking)]) if lacking else rows


def add_tags(rows: torch.Tensor, tags: torch.Tensor) -> torch.Tensor:
    """Add each row's amounts at its places."""
    return rows.scatter_add_(1, tags[:, 0].long(), tags[:, 1].float())


class ValueModule(torch.nn.Module):
    """`arena.ai.champion.judge.judge_battle`, in PyTorch."""

    mean: torch.Tensor
    spread: torch.Tensor

    def __init__(self, network: ValueNetwork) -> None:
        super().__init__()
        *hidden, (weights, biases) = network.head.layers
        # One that foretells no draws starts by thinking them unlikely.
        lacking = (0, VERDICTS - len(biases))
        last = np.pad(weights, (lacking, (0, 0))), np.pad(biases, lacking, constant_values=-1)
        self.unit, self.head = map(Perceptron.from_network, (network.unit, Network([*hidden, last])))
        self.tags = network.tags
        self.register_buffer("mean", torch.zeros(FEATURE_COUNT))
        self.register_buffer("spread", torch.ones(FEATURE_COUNT))

    @torch.no_grad()
    def standardise(self, mean: torch.Tensor, spread: torch.Tensor) -> None:
        """From now on it learns from features less `mean`, over `spread`, which is far quicker. Its outputs stay."""
        first, biases, *_ = self.unit.parameters()
        weights = first[:, :FEATURE_COUNT]
        weights /= self.spread
        biases.add_(weights @ (mean - self.mean))
        weights *= spread
        self.mean, self.spread = mean, spread

    def forward(self, inputs: torch.Tensor, tags: torch.Tensor) -> torch.Tensor:
        features, tags = inputs.view(-1, FEATURE_COUNT), tags.view(-1, 2, MAX_TAGS)
        units = features.new_zeros((len(features), FEATURE_COUNT + len(self.tags)), dtype=torch.float32)
        units[:, :FEATURE_COUNT] = (features - self.mean) / self.spread
        if self.tags:
            add_tags(units[:, FEATURE_COUNT:], tags)
        summaries = self.unit.logits(units).relu() * features[:, _ALIVE, None]
        teams = summaries.view(len(inputs), 2, TEAM_SIZE, -1).sum(2)
        sides = self.head.logits(torch.cat([teams, teams.flip(1)], 2))
        lead = sides[:, 0] - sides[:, 1]
        return torch.stack([lead[:, RESULT].tanh(), lead[:, MARGIN], sides[..., DRAW].sum(1).sigmoid()], 1)

    def to_network(self) -> ValueNetwork:
        self.standardise(torch.zeros_like(self.mean), torch.ones_like(self.spread))
        return ValueNetwork(self.unit.to_network(), self.head.to_network(), self.tags)


def new_network(tags: tuple[str, ...], seed: int) -> ValueNetwork:
    with seeded(seed, "weights"):
        unit = Perceptron(UNIT_SIZES[:-1], FEATURE_COUNT + len(tags), UNIT_SIZES[-1])
    with seeded(seed + 1, "weights"):
        head = Perceptron(HEAD_SIZES, 2 * UNIT_SIZES[-1], VERDICTS)
    # A tag that is seldom seen then does little.
    next(unit.parameters()).data[:, FEATURE_COUNT:] = 0
    return ValueNetwork(unit.to_network(), head.to_network(), tags)


def lambda_returns(games: Games, values: Array, decay: float) -> Array:
    """TD(λ) targets (Sutton, 1988): later values and the final verdict, each counting `decay` less a turn.

    Each turn's luck is taken off, as backgammon's roll-outs do.
    """
    targets, returns = np.empty_like(values), games.verdicts.copy()
    ends = games.lengths.cumsum()
    for back in range(1, games.lengths.max() + 1):
        running = games.lengths >= back
        rows = ends[running] - back
        targets[rows] = returns[running] - games.luck[rows]
        returns[running] = decay * targets[rows] + (1 - decay) * values[rows]
    return targets


def learn(module: ValueModule, games: Games, rate: float, decay: float, seed: int) -> float:
    """One pass over the games, towards targets made with the module as it stands. Return the loss."""
    device = next(module.parameters()).device
    inputs, tags = (torch.from_numpy(part).to(device) for part in (games.inputs, games.tags))
    some = inputs[:: 1 + len(inputs) // _SAMPLED].reshape(-1, FEATURE_COUNT).float()
    living = some[some[:, _ALIVE] > 0]
    module.standardise(living.mean(0), 2 * living.std(0).clamp(min=_LEAST_SPREAD))
    with torch.no_grad(), precision("medium"):
        values = torch.cat([*map(module, inputs.split(512), tags.split(512))]).cpu().numpy()
    targets = torch.from_numpy(lambda_returns(games, values, decay)).to(device)

    def loss(rows: torch.Tensor) -> torch.Tensor:
        verdicts = module(inputs.index_select(0, rows), tags.index_select(0, rows))
        return torch.nn.functional.mse_loss(verdicts, targets[rows])

    every = np.arange(len(inputs))
    schedule = Schedule(epochs=1, rate=rate, weight_decay=_WEIGHT_DECAY, seed=seed)
    return fit(module, loss, (every, every[:0]), schedule, anneal=True)[0].training_loss
