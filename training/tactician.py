"""Tuning the tactician's weights by self-play, with simultaneous perturbation (Spall's SPSA).

Each trial nudges every weight up or down at random, plays the result against its opposite, and steps towards
the winner. Weights move by factors, so none changes sign, and one set to 0 stays there.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from arena.ai.tactician.agent import TacticianAgent
from arena.ai.tactician.weights import Weights
from arena.engine.rules.dice import derive_seed
from arena.engine.state.records import Array
from arena.league.conditions import Conditions
from arena.league.match import play_battle
from arena.workers.executor import run_jobs

_NAMES = tuple(Weights.model_fields)
_CEILINGS = [field.metadata[-1].le for field in Weights.model_fields.values()]
_PAIRS_PER_JOB = 5
_PAIRS_PER_ROUND = 500


@dataclass(frozen=True)
class Settings:
    games: int = 20_000
    conditions: Conditions = field(default_factory=Conditions.of)
    seed: int = 0
    workers: int | None = None
    nodes: int = 150  # a shallow search ranks weights much as a deep one does, and sooner
    nudge: float = 0.4  # of a weight's logarithm
    rate: float = 0.012


class Progress(NamedTuple):
    games: int
    weights: Weights


def _weights(values: Array) -> Weights:
    return Weights(**dict(zip(_NAMES, np.minimum(values, _CEILINGS).tolist(), strict=True)))


def _try_nudges(job: tuple[Settings, Array, range]) -> Array:
    """The sum, over some pairs of games, of the nudge times the points by which it won."""
    settings, values, pairs = job
    pull = np.zeros(len(values))
    for pair in pairs:
        seed = derive_seed(settings.seed, "tuning", pair)
        signs = np.random.default_rng(seed).choice([-1.0, 1.0], len(values))
        rivals = [_weights(values * np.exp(way * settings.nudge * signs)) for way in (1, -1)]
        agents = [TacticianAgent(seed, nodes=settings.nodes, weights=rival) for rival in rivals]
        start = settings.conditions.battle(seed)
        for side in range(2):
            battle = start.copy()
            for _ in play_battle(battle, agents[::-1] if side else agents):
                pass
            if battle.result and battle.result.winner is not None:
                pull += signs if battle.result.winner == side else -signs
    return pull


def tune(start: Weights, settings: Settings) -> Iterator[Progress]:
    """The weights after each round of games. They do not depend on `workers`."""
    values = np.array([getattr(start, name) for name in _NAMES])
    pairs = range((settings.games + 1) // 2)
    for first in range(0, len(pairs), _PAIRS_PER_ROUND):
        batch = pairs[first : first + _PAIRS_PER_ROUND]
        jobs = [
            (settings, values, batch[at : at + _PAIRS_PER_JOB]) for at in range(0, len(batch), _PAIRS_PER_JOB)
        ]
        pull = sum(run_jobs(_try_nudges, jobs, settings.workers))
        cooling = 1 - 0.8 * first / len(pairs)
        values = np.minimum(values * np.exp(settings.rate * cooling * pull / 2), _CEILINGS)
        yield Progress(2 * batch.stop, _weights(values))
