"""Improving the perceptron by its own play, with the champion's network as critic."""

import random
from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

from .fitting import Schedule, fit, pick_device

# isort: split
import numpy as np
import torch

from arena.ai.learning.network import Network
from arena.ai.mlp.matcher import MAX_CLASSES
from arena.ai.mlp.perceptron import Perceptron
from arena.ai.mlp.practice import Lessons, Pupil
from arena.content.setups import Teams
from arena.engine.rules.dice import derive_seed
from arena.engine.state.records import Array
from arena.engine.state.rule_set import Rules
from arena.engine.state.vocabulary import NONE
from arena.files import FilePath
from arena.league.conditions import Conditions
from arena.workers.executor import run_jobs

from .dataset import Dataset
from .mlp import Objective

_GAMES_PER_JOB = 40
_MOST_REGRET = 0.5
_TEMPERATURE = 0.025  # keeps a second-best behaviour likely enough to be learned about
_RATE = 3e-3
_LEAST_SPREAD = 0.08


class _Job(NamedTuple):
    conditions: list[Conditions]
    network: Network
    seed: int
    games: int


def _practise(job: _Job) -> tuple[Lessons, int]:
    """Half the games are against `tree`."""
    rng = random.Random(job.seed)
    pupil, parts = Pupil(job.network), []
    for _ in range(job.games):
        seed = rng.getrandbits(48)
        battle = rng.choice(job.conditions).battle(seed)
        parts.append(pupil.practise(battle, rng.choice([0, 1, NONE, NONE]), rng.getrandbits(48)))
    return Lessons.joined(parts), job.games


def _rescaled(network: Network, shift: Array, scale: Array) -> Network:
    """A network that gives on x what this one gives on `shift + scale * x`."""
    (weights, biases), *others = network.layers
    return Network([(weights * scale, biases + weights @ shift), *others])


def learn(network: Network, lessons: Lessons, schedule: Schedule, device: torch.device) -> Network:
    """Lower the worth that its choices give up, on average. It learns far quicker from standardised inputs."""
    inputs, every = torch.from_numpy(lessons.inputs).float(), np.arange(len(lessons.counts))
    mean, spread = inputs.mean(0), 4 * inputs.std(0, correction=0).clamp(min=_LEAST_SPREAD)
    standardised = inputs.sub_(mean).div_(spread).numpy()
    module = Perceptron.from_network(_rescaled(network, mean.numpy(), spread.numpy())).to(device)
    objective = Objective(module, Dataset(standardised, lessons.classes, lessons.counts, every, Counter()))
    is_offered = torch.arange(MAX_CLASSES, device=device) < objective.counts[:, None]
    worths = torch.from_numpy(lessons.worths).to(device).masked_fill(~is_offered, -torch.inf)
    regrets = (worths.amax(1, keepdim=True) - worths).clamp(max=_MOST_REGRET)

    def loss(rows: torch.Tensor) -> torch.Tensor:
        log_chances = objective.log_chances(rows).clamp(min=-30)
        return (log_chances.exp() * (regrets[rows] / _TEMPERATURE + log_chances)).sum(1).mean()

    fit(module, loss, (every, every[:0]), schedule, anneal=True)
    return _rescaled(module.to_network(), (-mean / spread).numpy(), (1 / spread).numpy())


def reinforce(
    network: Network,
    rules: Rules,
    games: int,
    rounds: int,
    seed: int = 0,
    *,
    teams: Teams = None,
    map: FilePath = "classic",
    device: str = "auto",
    workers: int | None = None,
    cluster: str | None = None,
    advance: Callable[[int], object] = int,
) -> Iterator[Network]:
    """The network after each round of so many games. The rate falls from one to the next.

    Without `teams`, a quarter of the games are on random builds and the rest on presets.
    """
    chosen = pick_device(device)
    conditions = [
        Conditions.of(one, rules, map) for one in ([teams] if teams else ["random", None, None, None])
    ]
    for number in range(rounds):
        jobs = (
            _Job(conditions, network, derive_seed(seed, number, first), min(_GAMES_PER_JOB, games - first))
            for first in range(0, games, _GAMES_PER_JOB)
        )
        parts = []
        for part, played in run_jobs(_practise, jobs, workers, cluster):
            parts.append(part)
            advance(played)
        schedule = Schedule(epochs=1, rate=_RATE * (1 - number / rounds), seed=derive_seed(seed, number))
        network = learn(network, Lessons.joined(parts), schedule, chosen)
        yield network
