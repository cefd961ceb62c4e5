"""Adding to a Parquet file, which cannot grow in place.

A run appends to a hidden journal beside it, and at the end writes the file anew with the journal's rows. The journal of
a run that was killed is taken in by the next that opens the file.
"""

import logging
import secrets
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, Self

import filelock
import pyarrow as pa

from arena.ai.learning.parquet.file import Stretch, batches, opened, rules_in, stretches, write_file
from arena.ai.learning.parquet.schema import SCHEMA
from arena.errors import DataError
from arena.files import sync
from arena.lines import lock_for

_TAKEN_IN = "arena.journal"  # the last one's name, in case a run is killed before it has removed that
_log = logging.getLogger("arena")


def pack(batch: Any) -> bytes:
    """A whole Arrow stream, so that a journal is these one after another."""
    sink = pa.BufferOutputStream()
    options = pa.ipc.IpcWriteOptions(compression="lz4", use_threads=False)
    with pa.ipc.new_stream(sink, SCHEMA, options=options) as writer:
        writer.write_batch(batch)
    return sink.getvalue().to_pybytes()


def _entries(journal: Path) -> Iterator[Any]:
    """Up to any that an interrupted write left torn."""
    options = pa.ipc.IpcReadOptions(use_threads=False)
    with pa.OSFile(str(journal)) as stored, suppress(pa.ArrowInvalid, OSError):
        while stored.tell() < stored.size():
            yield from list(pa.ipc.open_stream(stored, options=options))


class Journal(ExitStack):
    """Use it in a `with`. With `only_new`, a sample that the file has is not added again."""

    def __init__(self, path: Path, only_new: bool) -> None:
        super().__init__()
        self._path, self.added = path, 0
        with lock_for(path):
            if not path.exists() or not path.stat().st_size:
                write_file(path, [])
            with opened(path) as file:
                if other := [name for name in file.schema_arrow.names if name not in SCHEMA.names]:
                    raise DataError(
                        f"{path}: adding samples would lose its column {other[0]}; choose another name"
                    )
        recover(path)
        self._own = path.with_name(
            f".{path.name}.{secrets.token_hex(8)}.{'new' if only_new else 'all'}.journal"
        )

    def __enter__(self) -> Self:
        self.enter_context(lock_for(self._own))
        self.callback(self._finish)
        self._file = self.enter_context(self._own.open("wb"))
        return self

    def add(self, packed: bytes) -> None:
        self._file.write(packed)
        sync(self._file)

    def _finish(self) -> None:
        self.added = _take_in(self._path, self._own)


def recover(path: Path) -> None:
    for journal in sorted(path.parent.glob(".*.journal")):
        if journal.name.rsplit(".", 3)[0] == f".{path.name}":
            with suppress(filelock.Timeout, PermissionError), lock_for(journal).acquire(blocking=False):
                if added := journal.exists() and _take_in(path, journal):
                    _log.warning("%s: took in %d samples that an interrupted run had left", path, added)


def recovered_stretches(path: Path) -> Iterator[Stretch]:
    if path.exists():
        recover(path)
    return stretches(path)


def _take_in(path: Path, journal: Path) -> int:
    """Return how many samples the file gained."""
    with lock_for(path):
        with opened(path) as file:
            held, last = file.metadata.num_rows, (file.metadata.metadata or {}).get(_TAKEN_IN.encode())
        added = 0
        if journal.stat().st_size and last != journal.name.encode():
            added = write_file(path, _merged(path, journal), {_TAKEN_IN: journal.name}) - held
        journal.unlink()
    return added


def _merged(path: Path, journal: Path) -> Iterator[Any]:
    # Only a battle that is in two places can hold a sample twice, and most runs have none such.
    places: Counter[str] = Counter()
    if journal.name.endswith(".new.journal"):
        with opened(path) as file:
            places.update({name for batch in batches(file, path, ["battle"]) for name in _battles(batch)})
        fresh = Counter(name for batch in _entries(journal) for name in _battles(batch))
        places = Counter({name: count + places[name] for name, count in fresh.items()})
    shared, held = {name for name, count in places.items() if count > 1}, set[int]()
    for stretch in stretches(path):
        held.update(_keys(stretch, shared))
        yield stretch.batch
    for batch in _entries(journal):
        keys = _keys(Stretch(str(journal), 0, batch, rules_in(batch)), shared)
        are_new = [key not in held for key in keys]
        held.update(keys)
        yield batch if all(are_new) else _only(batch, are_new)


def _only(batch: Any, rows: list[bool]) -> Any:
    """A row that is dropped hands on any rules that it carries."""
    texts, kept = rules_in(batch), batch.filter(pa.array(rows))
    carried = pa.array([texts.pop(digest, None) for digest in kept.column("rules").to_pylist()], pa.string())
    return kept.set_column(SCHEMA.get_field_index("rule_data"), SCHEMA.field("rule_data"), carried)


def _battles(batch: Any) -> list[str]:
    return batch.column("battle").dictionary_decode().unique().to_pylist()


def _keys(stretch: Stretch, shared: set[str]) -> list[int]:
    if shared.isdisjoint(_battles(stretch.batch)):
        return []
    return [hash((bytes(view.memory), view.rules.digest, *rest)) for view, *rest in stretch.read()]
