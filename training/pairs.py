"""FOTM's training set: a JSON list of {"input": 520 numbers, "output": 7 numbers}."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, TypedDict

import numpy as np
import orjson
from pydantic import Field, TypeAdapter

from arena.ai.learning.sample_lines import Share
from arena.ai.learning.samples import Form, Pair, Sample, adding_to, read_samples, wanted_scores
from arena.ai.mlp import encode
from arena.checking import check
from arena.engine.state.vocabulary import BEHAVIOURS, FEATURE_COUNT
from arena.errors import DataError
from arena.files import LARGE, read_json
from arena.outputs import Kind, claim, write_output


class _Written(TypedDict):
    input: Annotated[list[Share], Field(min_length=FEATURE_COUNT, max_length=FEATURE_COUNT)]
    output: Annotated[list[Share], Field(min_length=BEHAVIOURS, max_length=BEHAVIOURS)]


_WRITTEN = TypeAdapter(_Written)


def read_pairs(path: Path) -> list[Pair]:
    listed = read_json(path, LARGE)
    if not isinstance(listed, list):
        raise DataError(f"{path}: expected a list of pairs, each with an input and an output")
    # One by one, so that a wrong file is refused at its first pair.
    written = (check(_WRITTEN, one, f"{path}: [{place}]") for place, one in enumerate(listed))
    return [Pair(np.array(one["input"], np.float32), np.array(one["output"], np.float32)) for one in written]


def as_pair(sample: Sample | Pair) -> Pair:
    return sample if isinstance(sample, Pair) else Pair(encode(sample.view), wanted_scores(sample))


def import_pairs(path: Path, out: Path) -> int:
    """Append pairs to a sample file. Their inputs are taken to be in the order of FEATURE_NAMES.

    Return how many the file lacked.
    """
    packed = Form.of(out).pack(read_pairs(path))
    with adding_to(out, only_new=True) as sink:
        sink.add(packed)
    return sink.added


def _written(path: Path) -> Iterator[bytes]:
    size = 0
    for sample in read_samples(path):
        line = orjson.dumps(as_pair(sample)._asdict(), option=orjson.OPT_SERIALIZE_NUMPY)
        size += len(line) + 2
        if size > LARGE.size - 4:
            raise DataError(f"{path}: as pairs it would pass the limit of {LARGE.size:,} bytes")
        yield line


def export_pairs(path: Path, out: Path) -> int:
    claim(out, Kind.SAMPLES)
    lines = list(_written(path))
    write_output(out, b"[\n" + b",\n".join(lines) + b"\n]\n")
    return len(lines)
