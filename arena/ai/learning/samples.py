"""Sample files, in the form that each has: JSON Lines, gzipped or not, or Parquet. A new one goes by its name's ending.

pyarrow is imported only for Parquet, since it takes a while and starts a thread.
"""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from enum import Enum
from pathlib import Path
from typing import Protocol

from arena import lines
from arena.ai.learning.sample import Block, Pair, Sample, wanted_scores
from arena.ai.learning.sample_lines import open_sample_lines, read_sample_lines, to_lines
from arena.errors import DataError
from arena.files import FilePath

__all__ = ["Form", "Pair", "Sample", "adding_to", "append_samples", "read_samples", "wanted_scores"]

_PARQUET = b"PAR1"
_AT_ONCE = 2000


class Form(Enum):
    LINES, GZIP, PARQUET = range(3)

    @classmethod
    def of(cls, path: FilePath) -> "Form":
        file, start = Path(path), b""
        try:
            with file.open("rb") as stored:
                start = stored.read(len(_PARQUET))
        except FileNotFoundError:
            pass
        except OSError as error:
            raise DataError(f"{path}: {error.strerror}") from None
        if start == _PARQUET or (not start and file.suffix.lower() == ".parquet"):
            return cls.PARQUET
        return cls.GZIP if lines.is_gzip(file) else cls.LINES

    def pack(self, samples: Sequence[Sample | Pair]) -> bytes:
        """As a file of this form is added to. Workers pack their own."""
        if self is not Form.PARQUET:
            return lines.pack(to_lines(samples), self is Form.GZIP)
        from arena.ai.learning.parquet import journal, writing

        if not isinstance(samples, Block) and any(isinstance(sample, Pair) for sample in samples):
            raise DataError("an imported pair has no view, so it needs a .jsonl file and not Parquet")
        return journal.pack(writing.to_batch(Block.of(samples))) if samples else b""  # type: ignore[arg-type]


class Sink(Protocol):
    added: int  # once its `with` has ended

    def add(self, packed: bytes) -> None:
        """They are on the disk when this returns."""


class _LineSink:
    def __init__(self, path: Path, only_new: bool) -> None:
        self._file, self._only_new, self.added = open_sample_lines(path), only_new, 0

    def add(self, packed: bytes) -> None:
        given = lines.unpack(packed, self._file.compressed)
        if self._only_new:
            self.added += self._file.append_new(given, packed)
        else:
            self._file.append(packed)
            self.added += len(given)


@contextmanager
def adding_to(path: FilePath, only_new: bool = False) -> Iterator[Sink]:
    """With `only_new`, a sample that the file has is not added again. A file of any other kind is left alone."""
    if Form.of(path) is not Form.PARQUET:
        yield _LineSink(Path(path), only_new)
        return
    from arena.ai.learning.parquet.journal import Journal

    with Journal(Path(path), only_new) as journal:
        yield journal


def append_samples(path: FilePath, samples: Iterable[Sample | Pair]) -> None:
    """Add samples. They are on the disk when this returns."""
    form, waiting = Form.of(path), iter(samples)
    with adding_to(path) as sink:
        while some := list(itertools.islice(waiting, _AT_ONCE)):
            for sample in some:
                if isinstance(sample, Sample) and (refusal := sample.view.refusal(sample.action)):
                    raise refusal
            sink.add(form.pack(some))


def read_samples(path: FilePath) -> Iterator[Sample | Pair]:
    if Form.of(path) is not Form.PARQUET:
        return read_sample_lines(path)
    from arena.ai.learning.parquet.journal import recovered_stretches

    return (sample for stretch in recovered_stretches(Path(path)) for sample in stretch.read())
