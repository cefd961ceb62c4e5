"""Reading sample files on all cores."""

import functools
import itertools
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TypeVar

from arena.ai.samples import LineReader, Pair, Sample
from arena.league.executor import run_jobs
from arena.lines import read_lines

Summary = TypeVar("Summary")
Lines = list[tuple[int, bytes]]

_LINES_PER_JOB, _BYTES_PER_JOB = 1000, 4_000_000
_RULES_NAME = re.compile(rb'"rules"\s*:\s*"([^"]*)"')


def map_samples(
    summarise: Callable[[list[Sample | Pair]], Summary], paths: Iterable[Path], workers: int | None = None
) -> Iterator[Summary]:
    """What `summarise`, a module's function, makes of each stretch of the samples, in order."""
    jobs = ((str(path), lines) for path in paths for lines in _stretches(path))
    return run_jobs(functools.partial(_read, summarise), jobs, workers)


def _read(summarise: Callable[[list[Sample | Pair]], Summary], job: tuple[str, Lines]) -> Summary:
    reader = LineReader(job[0])
    return summarise([sample for sample in itertools.starmap(reader.read, job[1]) if sample])


def _stretches(path: Path) -> Iterator[Lines]:
    """Each holds the lines that define the modded rules which it names."""
    definitions: dict[bytes, tuple[int, bytes]] = {}
    stretch: dict[int, bytes] = {}
    size = 0
    for number, line in read_lines(path):
        if named := _RULES_NAME.search(line):
            stretch.update([definitions.setdefault(named[1], (number, line))])
        stretch[number], size = line, size + len(line)
        if size > _BYTES_PER_JOB or len(stretch) >= _LINES_PER_JOB:
            yield list(stretch.items())
            stretch, size = {}, 0
    if stretch:
        yield list(stretch.items())
