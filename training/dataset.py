"""Sample files as arrays to train on. Each view is encoded here, so the inputs are always today's."""

import functools
import hashlib
import itertools
import json
import os
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from arena.ai.learning.sample import Block
from arena.ai.learning.samples import Pair, Sample, read_samples
from arena.ai.mlp.lessons import lessons_of
from arena.ai.mlp.matcher import MAX_CLASSES
from arena.ai.registry import AgentChoice
from arena.content.rules import default_rules, rules_from_text
from arena.engine.rules.dice import derive_seed
from arena.engine.state.records import Array
from arena.engine.state.rule_set import Rules
from arena.engine.state.vocabulary import BEHAVIOURS, FEATURE_COUNT
from arena.errors import DataError
from arena.files import FilePath
from arena.workers.sample_files import map_samples

from .design import Design
from .pairs import read_pairs
from .shelf import Shelf, in_parts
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
        digest = hashlib.sha256()
        for classes in in_parts(self.classes):
            digest.update(classes[:, 0].tobytes())
        digest.update(self.battles.tobytes())
        for inputs in in_parts(self.inputs) if self.inputs.shape[1] > FEATURE_COUNT else ():
            digest.update(inputs[:, FEATURE_COUNT:].tobytes())
        return digest.hexdigest()


def to_dataset(samples: Sequence[Sample | Pair], design: Design | None = None) -> Dataset:
    sizes = design.sizes if design else {}
    inputs = np.empty((len(samples), FEATURE_COUNT + sum(sizes.values())), np.float16)
    classes = np.zeros((len(samples), MAX_CLASSES, BEHAVIOURS), np.float16)
    counts, battles = np.ones(len(samples), np.int8), np.empty(len(samples), np.int64)
    seen: Any = samples
    rows: Any = slice(None)
    if not isinstance(samples, Block):
        rows = [row for row, one in enumerate(samples) if isinstance(one, Sample)]
        seen = [samples[row] for row in rows]
        for row, pair in enumerate(samples):
            if isinstance(pair, Pair):
                if sizes:
                    raise DataError(f"input {next(iter(sizes))!r} needs a view, which an imported pair lacks")
                inputs[row], classes[row, 0], battles[row] = *pair, derive_seed(0, pair.input.tobytes())
    block = Block.of(seen)
    inputs[rows, :FEATURE_COUNT], classes[rows], counts[rows] = lessons_of(block)
    battles[rows] = np.array([derive_seed(0, name) for name in block.battles.values], np.int64)[
        block.battles.places
    ]
    if design and sizes and seen:
        inputs[:, FEATURE_COUNT:] = [design.measure(sample.view) for sample in seen]
    texts = Counter({json.dumps(rules.source): count for rules, count in block.rules.counts().items()})
    return Dataset(inputs, classes, counts, battles, texts)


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
    workers = 1 if design and not design.travels else workers
    others = map_samples(
        encoded, [path for path in paths if path not in are_pairs], workers, not (design and design.sizes)
    )
    shelves, texts = [Shelf(), Shelf(0.2), Shelf(), Shelf()], Counter[str]()
    size = 0
    for part in itertools.chain(map(encoded, map(read_pairs, are_pairs)), others):
        for shelf, rows in zip(shelves, part[:4], strict=True):
            shelf.add(rows)
        texts += part.rule_texts
        size += part.size
        advance(part.size)
    if not size:
        raise DataError(f"{', '.join(map(str, paths))}: no samples")
    inputs, classes, counts, battles = (shelf.array() for shelf in shelves)
    return Dataset(inputs, classes, counts, battles, texts)


def split_by_battle(battles: Array, share: float, seed: int) -> tuple[Array, Array]:
    """Rows to train on, and rows to validate on. Positions of one battle are alike, so none is split."""
    names = np.random.default_rng(derive_seed(seed, "split")).permutation(np.unique(battles))
    held_out = np.isin(battles, names[: min(len(names) - 1, int(np.ceil(share * len(names))))])
    return np.flatnonzero(~held_out), np.flatnonzero(held_out)
