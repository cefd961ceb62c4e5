"""Reading sample files on all cores."""

import functools
import itertools
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from arena.ai.learning.sample_lines import LineReader
from arena.ai.learning.samples import Form, Pair, Sample
from arena.lines import read_lines
from arena.workers.executor import run_in_threads, run_jobs

Lines = list[tuple[int, bytes]]


class _Stretch(NamedTuple):
    """`definitions` are the lines, from anywhere before, that carry the rules which `lines` name."""

    source: str
    definitions: Lines
    lines: Lines

    def read(self) -> list[Sample | Pair]:
        reader = LineReader(self.source)
        for definition in self.definitions:
            reader.parse(*definition)
        return [sample for sample in itertools.starmap(reader.read, self.lines) if sample]


_LINES_PER_JOB, _BYTES_PER_JOB = 1000, 4_000_000
_RULES_NAME = re.compile(rb'"rules"\s*:\s*"([^"]*)"')


def map_samples[Summary](
    summarise: Callable[[Sequence[Sample | Pair]], Summary],
    paths: Sequence[Path],
    workers: int | None = None,
    by_blocks: bool = False,
) -> Iterator[Summary]:
    """What `summarise`, a module's function, makes of each stretch of the samples, in order.

    Parquet's stretches are `Block`s. If it works `by_blocks`, and not sample by sample, threads share those.
    """
    for is_parquet, some in itertools.groupby(paths, lambda path: Form.of(path) is Form.PARQUET):
        jobs = (stretch for path in some for stretch in (_blocks if is_parquet else _stretches)(path))
        run: Any = run_in_threads if is_parquet and by_blocks else run_jobs
        yield from run(functools.partial(_read, summarise), jobs, workers)


def _read[Summary](summarise: Callable[[Sequence[Sample | Pair]], Summary], stretch: Any) -> Summary:
    return summarise(stretch.read())


def _blocks(path: Path) -> Iterator[Any]:
    from arena.ai.learning.parquet.journal import recovered_stretches

    return recovered_stretches(path)


def _stretches(path: Path) -> Iterator[_Stretch]:
    definitions: dict[bytes, tuple[int, bytes]] = {}
    needed: dict[int, bytes] = {}
    lines: Lines = []
    size = 0
    for number, line in read_lines(path):
        if named := _RULES_NAME.search(line):
            needed.update([definitions.setdefault(named[1], (number, line))])
        lines.append((number, line))
        size += len(line)
        if size > _BYTES_PER_JOB or len(lines) >= _LINES_PER_JOB:
            yield _Stretch(str(path), list(needed.items()), lines)
            needed, lines, size = {}, [], 0
    if lines:
        yield _Stretch(str(path), list(needed.items()), lines)
