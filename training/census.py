"""Checking a sample file, and counting what it holds."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from arena.ai.learning.sample import Block, Pair, Sample
from arena.ai.mlp.matcher import NO_BEHAVIOUR
from arena.engine.state.vocabulary import BEHAVIOUR_NAMES
from arena.workers.sample_files import map_samples

from .dataset import to_dataset


class Census(NamedTuple):
    """A sample counts under each of its action's behaviours."""

    behaviours: Counter[str]
    choosers: Counter[str]


def take_census(path: Path, workers: int | None = None) -> Census:
    census = Census(Counter(dict.fromkeys((*BEHAVIOUR_NAMES, NO_BEHAVIOUR), 0)), Counter())
    for part in map_samples(_count, [path], workers, by_blocks=True):
        census.behaviours.update(part.behaviours)
        census.choosers.update(part.choosers)
    return census


def _count(samples: Sequence[Sample | Pair]) -> Census:
    tagged = to_dataset(samples).labels != 0
    behaviours = dict(zip(BEHAVIOUR_NAMES, tagged.sum(axis=0).tolist(), strict=True))
    if isinstance(samples, Block):
        choosers = samples.choosers.counts()
    else:
        choosers = Counter(one.chooser if isinstance(one, Sample) else "an imported pair" for one in samples)
    return Census(Counter(behaviours | {NO_BEHAVIOUR: int((~tagged.any(axis=1)).sum())}), choosers)
