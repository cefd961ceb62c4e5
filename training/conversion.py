"""Sample files of one form as a file of another."""

import functools
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

from arena.ai.learning.samples import Form, Pair, Sample, adding_to
from arena.outputs import Kind, claim
from arena.workers.sample_files import map_samples


def _packed(form: Form, samples: Sequence[Sample | Pair]) -> tuple[bytes, int]:
    return form.pack(samples), len(samples)


def convert(
    paths: Sequence[Path], out: Path, workers: int | None = None, advance: Callable[[int], object] = int
) -> int:
    """Every sample, in order. `out` appears only once it is whole."""
    claim(out, Kind.SAMPLES)
    with tempfile.TemporaryDirectory(prefix=".arena-", dir=out.parent) as folder:
        with adding_to(draft := Path(folder, out.name)) as sink:
            for packed, count in map_samples(functools.partial(_packed, Form.of(draft)), paths, workers):
                sink.add(packed)
                advance(count)
        claim(out, Kind.SAMPLES)
        draft.replace(out)
    return sink.added
