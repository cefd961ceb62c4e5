"""Teaching the champion's prior over builds, from what units had shown and what they turned out to carry."""

from collections.abc import Sequence

from .fitting import Schedule, fit, seeded

# isort: split
import numpy as np
import torch

from arena.ai.champion.prior import FIGURES
from arena.ai.champion.selfplay import Riddles
from arena.ai.champion.tags import HAS, RANK, are_of_kind
from arena.ai.learning.network import Network
from arena.ai.mlp.perceptron import Perceptron

from .value import add_tags

HIDDEN = (96, 64)
_RATE, _EPOCHS = 1e-2, 2
_RANK_WORTH = 20.0  # of a squared error in a rank's tag, against the abilities' cross-entropy


def learn_prior(
    start: Network | None, tags: tuple[str, ...], riddles: Sequence[Riddles], seed: int
) -> Network | None:
    """Carry on from `start`, if there is one."""
    figures, shown, hidden = (torch.from_numpy(np.concatenate(part)) for part in zip(*riddles, strict=True))
    if len(figures) < 2:  # as under rules that hide nothing
        return start
    with seeded(seed, "prior"):
        module = (
            Perceptron.from_network(start) if start else Perceptron(HIDDEN, FIGURES + len(tags), len(tags))
        )
    abilities, ranks = (torch.tensor(are_of_kind(tags, kind)) for kind in (HAS, RANK))

    def loss(rows: torch.Tensor) -> torch.Tensor:
        seen, truth = (add_tags(torch.zeros(len(rows), len(tags)), part[rows]) for part in (shown, hidden))
        answers = module.logits(torch.cat([figures[rows], seen], 1))
        logits = answers[:, abilities].masked_fill(seen[:, abilities] != 0, -30)
        carried, true_ranks = truth[:, abilities] != 0, truth[:, ranks]
        surprise = -(logits.log_softmax(1) * carried).sum()
        miss = ((answers[:, ranks] - true_ranks).square() * (true_ranks != 0)).sum()
        return (surprise + _RANK_WORTH * miss) / carried.sum()

    every = np.arange(len(figures))
    fit(module, loss, (every, every[:0]), Schedule(epochs=_EPOCHS, rate=_RATE, seed=seed), anneal=True)
    return module.to_network()
