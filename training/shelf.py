"""An array that grows in memory, and moves to a temporary file once it is large."""

import mmap
import tempfile
from collections.abc import Iterator
from typing import IO, Any

import numpy as np

from arena.engine.state.records import Array
from arena.jit.cache import CACHE, is_writable

MOST_IN_MEMORY = 1_100_000_000  # bytes, which is the inputs of a million samples
_ROWS_AT_ONCE = 8192


class Shelved(np.ndarray[Any, Any]):
    """Rows in a file. Read many with `in_parts`, or all that are touched count as this process's memory."""

    mapping: mmap.mmap


class Shelf:
    def __init__(self, most: float = 1.0) -> None:
        """It keeps `most` times MOST_IN_MEMORY in memory."""
        self._held, self._most = bytearray(), most * MOST_IN_MEMORY
        self._file: IO[bytes] | None = None

    def add(self, rows: Array) -> None:
        self._kind, self._shape = rows.dtype, rows.shape[1:]
        self._held += rows.reshape(-1).view(np.uint8).data
        if len(self._held) > self._most or self._file:
            # Not in the usual temporary folder, which may itself be memory.
            self._file = self._file or tempfile.TemporaryFile(dir=CACHE if is_writable() else None)  # noqa: SIM115
            self._file.write(self._held)
            self._held = bytearray()

    def array(self) -> Array:
        if not self._file:
            return np.frombuffer(self._held, self._kind).reshape(-1, *self._shape)
        with self._file:
            self._file.flush()
            mapping = mmap.mmap(self._file.fileno(), 0)
        shelved = np.frombuffer(mapping, self._kind).reshape(-1, *self._shape).view(Shelved)
        shelved.mapping = mapping
        return shelved


def in_parts(array: Array, rows: Array | None = None) -> Iterator[Array]:
    """These rows, or all, a few thousand at a time."""
    rows = np.arange(len(array)) if rows is None else rows
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        yield np.asarray(array).take(rows[start : start + _ROWS_AT_ONCE], axis=0)
        if isinstance(array, Shelved) and hasattr(mmap, "MADV_DONTNEED"):
            array.mapping.madvise(mmap.MADV_DONTNEED)
