"""Sample files as arrays to train on. Each view is encoded here, so the inputs are always today's."""

import hashlib
import json
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from arena.ai.learning.samples import Pair, Sample
from arena.ai.mlp import encode
from arena.ai.mlp.matcher import MAX_CLASSES, class_table
from arena.content.rules import default_rules, rules_from_text
from arena.engine.observation.features import FEATURE_COUNT
from arena.engine.rules.dice import derive_seed
from arena.engine.state.records import Array
from arena.engine.state.rule_set import Rules
from arena.engine.state.vocabulary import BEHAVIOURS
from arena.errors import DataError
from arena.workers.sample_files import map_samples

from .pairs import read_pairs


class Dataset(NamedTuple):
    """`classes[i]` holds the distinct useClass vectors on offer, the chosen one first; `counts[i]` is how many.

    `rule_texts` counts the samples by the rules that they were made under.
    """

    inputs: Array
    classes: Array
    counts: Array
    battles: Array
    rule_texts: Counter[str]

    @property
    def rules(self) -> Rules:
        """Those of most of the samples. Pairs have none, and are taken to be for the default game."""
        return rules_from_text(self.rule_texts.most_common(1)[0][0]) if self.rule_texts else default_rules()

    @property
    def size(self) -> int:
        return len(self.inputs)

    @property
    def labels(self) -> Array:
        return self.classes[:, 0]

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.labels.tobytes() + self.battles.tobytes()).hexdigest()


def to_dataset(samples: Iterable[Sample | Pair]) -> Dataset:
    listed = list(samples)
    inputs = np.empty((len(listed), FEATURE_COUNT), np.float32)
    classes = np.zeros((len(listed), MAX_CLASSES, BEHAVIOURS), np.float16)
    counts, battles = np.ones(len(listed), np.int8), np.empty(len(listed), np.int64)
    for row, sample in enumerate(listed):
        if isinstance(sample, Pair):
            inputs[row], classes[row, 0] = sample
            battles[row] = derive_seed(0, sample.input.tobytes())
            continue
        table = [*map(tuple, class_table(sample.view).tolist())]
        chosen = table[sample.view.legal_actions().index(sample.action)]
        distinct = [*dict.fromkeys([chosen, *table])][:MAX_CLASSES]
        inputs[row], classes[row, : len(distinct)] = encode(sample.view), distinct
        counts[row], battles[row] = len(distinct), derive_seed(0, sample.battle)
    under = Counter(sample.view.rules for sample in listed if isinstance(sample, Sample))
    texts = Counter({json.dumps(rules.source): count for rules, count in under.items()})
    # Half precision keeps a million samples near a gigabyte, and is exact to 1 part in 2,000.
    return Dataset(inputs.astype(np.float16), classes, counts, battles, texts)


def load_dataset(
    paths: Sequence[Path], workers: int | None = None, advance: Callable[[int], object] = int
) -> Dataset:
    """Sample files, and lists of {input, output} pairs in files named *.json."""
    are_pairs = [path for path in paths if path.suffix.lower() == ".json"]
    parts = [to_dataset(read_pairs(path)) for path in are_pairs]
    for part in map_samples(to_dataset, (path for path in paths if path not in are_pairs), workers):
        parts.append(part)
        advance(part.size)
    if not sum(part.size for part in parts):
        raise DataError(f"{', '.join(map(str, paths))}: no samples")
    return joined(parts)


def joined(parts: Sequence[Dataset]) -> Dataset:
    inputs, classes, counts, battles = map(np.concatenate, zip(*(part[:-1] for part in parts), strict=True))
    return Dataset(inputs, classes, counts, battles, sum((part.rule_texts for part in parts), Counter()))


def split_by_battle(battles: Array, share: float, seed: int) -> tuple[Array, Array]:
    """Rows to train on, and rows to validate on. Positions of one battle are alike, so none is split."""
    names = np.random.default_rng(derive_seed(seed, "split")).permutation(np.unique(battles))
    held_out = np.isin(battles, names[: min(len(names) - 1, int(np.ceil(share * len(names))))])
    return np.flatnonzero(~held_out), np.flatnonzero(held_out)
