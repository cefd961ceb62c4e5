"""Reading sample files on all cores."""

import functools
import itertools
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple, TypeVar

from arena.ai.learning.samples import LineReader, Pair, Sample
from arena.lines import read_lines
from arena.workers.executor import run_jobs

Summary = TypeVar("Summary")
Lines = list[tuple[int, bytes]]


class _Stretch(NamedTuple):
    """`definitions` are the lines, from anywhere before, that carry the rules which `lines` name."""

    source: str
    definitions: Lines
    lines: Lines


_LINES_PER_JOB, _BYTES_PER_JOB = 1000, 4_000_000
_RULES_NAME = re.compile(rb'"rules"\s*:\s*"([^"]*)"')


def map_samples(
    summarise: Callable[[list[Sample | Pair]], Summary], paths: Iterable[Path], workers: int | None = None
) -> Iterator[Summary]:
    """What `summarise`, a module's function, makes of each stretch of the samples, in order."""
    jobs = (stretch for path in paths for stretch in _stretches(path))
    return run_jobs(functools.partial(_read, summarise), jobs, workers)


def _read(summarise: Callable[[list[Sample | Pair]], Summary], stretch: _Stretch) -> Summary:
    reader = LineReader(stretch.source)
    for definition in stretch.definitions:
        reader.parse(*definition)
    return summarise([sample for sample in itertools.starmap(reader.read, stretch.lines) if sample])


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
