"""Checking a sample file, and counting what it holds."""

from collections import Counter
from pathlib import Path
from typing import NamedTuple

from arena.ai.learning.samples import Pair, Sample, wanted_scores
from arena.ai.mlp.matcher import NO_BEHAVIOUR
from arena.engine.state.vocabulary import BEHAVIOUR_NAMES
from arena.workers.sample_files import map_samples


class Census(NamedTuple):
    """A sample counts under each of its action's behaviours."""

    behaviours: Counter[str]
    choosers: Counter[str]


def take_census(path: Path, workers: int | None = None) -> Census:
    census = Census(Counter(dict.fromkeys((*BEHAVIOUR_NAMES, NO_BEHAVIOUR), 0)), Counter())
    for part in map_samples(_count, [path], workers):
        census.behaviours.update(part.behaviours)
        census.choosers.update(part.choosers)
    return census


def _count(samples: list[Sample | Pair]) -> Census:
    census = Census(Counter(), Counter())
    for sample in samples:
        tags = zip(BEHAVIOUR_NAMES, wanted_scores(sample).tolist(), strict=True)
        census.behaviours.update([name for name, tag in tags if tag] or [NO_BEHAVIOUR])
        census.choosers[sample.chooser if isinstance(sample, Sample) else "an imported pair"] += 1
    return census
