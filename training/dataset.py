"""Sample files as arrays to train on. Each view is encoded here, so the inputs are always today's."""

import functools
import hashlib
import json
import os
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from arena.ai.learning.samples import Pair, Sample, read_samples
from arena.ai.mlp import encode
from arena.ai.mlp.matcher import MAX_CLASSES, class_table
from arena.ai.registry import AgentChoice
from arena.content.rules import default_rules, rules_from_text
from arena.engine.observation.features import FEATURE_COUNT
from arena.engine.rules.dice import derive_seed
from arena.engine.state.records import Array
from arena.engine.state.rule_set import Rules
from arena.engine.state.vocabulary import BEHAVIOURS
from arena.errors import DataError
from arena.files import FilePath
from arena.workers.sample_files import map_samples

from .design import Design
from .pairs import read_pairs
from .yardstick import Yardstick


class Dataset(NamedTuple):
    """`classes[i]` holds the distinct useClass vectors on offer, the chosen one first; `counts[i]` is how many.

    `rule_texts` counts the samples by the rules that they were made under. A design's inputs follow the 520.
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
        extra = self.inputs[:, FEATURE_COUNT:]
        return hashlib.sha256(self.labels.tobytes() + self.battles.tobytes() + extra.tobytes()).hexdigest()


def to_dataset(samples: Iterable[Sample | Pair], design: Design | None = None) -> Dataset:
    listed, sizes = list(samples), design.sizes if design else {}
    inputs = np.empty((len(listed), FEATURE_COUNT + sum(sizes.values())), np.float32)
    classes = np.zeros((len(listed), MAX_CLASSES, BEHAVIOURS), np.float16)
    counts, battles = np.ones(len(listed), np.int8), np.empty(len(listed), np.int64)
    for row, sample in enumerate(listed):
        if isinstance(sample, Pair):
            if sizes:
                raise DataError(f"input {next(iter(sizes))!r} needs a view, which an imported pair lacks")
            inputs[row], classes[row, 0] = sample
            battles[row] = derive_seed(0, sample.input.tobytes())
            continue
        table = [*map(tuple, class_table(sample.view).tolist())]
        chosen = table[sample.view.legal_actions().index(sample.action)]
        distinct = [*dict.fromkeys([chosen, *table])][:MAX_CLASSES]
        inputs[row, :FEATURE_COUNT], classes[row, : len(distinct)] = encode(sample.view), distinct
        if design and sizes:
            inputs[row, FEATURE_COUNT:] = design.measure(sample.view)
        counts[row], battles[row] = len(distinct), derive_seed(0, sample.battle)
    under = Counter(sample.view.rules for sample in listed if isinstance(sample, Sample))
    texts = Counter({json.dumps(rules.source): count for rules, count in under.items()})
    # Half precision keeps a million samples near a gigabyte, and is exact to 1 part in 2,000.
    return Dataset(inputs.astype(np.float16), classes, counts, battles, texts)


def paths_of(samples: FilePath | Sequence[FilePath]) -> list[Path]:
    return [Path(samples)] if isinstance(samples, str | os.PathLike) else [*map(Path, samples)]


def _holds_pairs(path: Path) -> bool:
    return path.suffix.lower() == ".json"


def checked_design(paths: Sequence[Path], bot: AgentChoice | None, yardstick: Yardstick) -> Design | None:
    """Refuse a bad module, input, team or map now, by the first sample's rules, and not once all are loaded."""
    firsts = (next(read_samples(path), None) for path in paths if not _holds_pairs(path))
    rules = next((first.view.rules for first in firsts if isinstance(first, Sample)), default_rules())
    yardstick.under(rules)
    return None if bot is None else Design.of(bot, rules)


def load_dataset(
    paths: Sequence[Path],
    workers: int | None = None,
    advance: Callable[[int], object] = int,
    design: Design | None = None,
) -> Dataset:
    """Sample files, and lists of {input, output} pairs in files named *.json."""
    are_pairs = [*filter(_holds_pairs, paths)]
    encoded = functools.partial(to_dataset, design=design if design and design.sizes else None)
    parts = [encoded(read_pairs(path)) for path in are_pairs]
    workers = 1 if design and not design.travels else workers
    for part in map_samples(encoded, (path for path in paths if path not in are_pairs), workers):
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
