"""Opening a Parquet file of samples, whichever program wrote it last, and writing a whole one."""

import functools
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from arena.ai.learning.parquet.reading import RowError, to_block
from arena.ai.learning.parquet.schema import SCHEMA
from arena.ai.learning.sample import Block
from arena.ai.learning.sample_lines import shipped_rules
from arena.content.rules import rules_around
from arena.engine.state.records import MAX_EFFECTS
from arena.engine.state.rule_set import Rules
from arena.errors import DataError
from arena.files import USUAL, parse_json, replacing
from arena.lines import MAX_BYTES, MAX_EXPANSION

ROWS_AT_ONCE = 8192
_ROWS_IN_GROUP = 65_536
_FREE_ROWS = 10_000  # past these, a row must take a byte; a real one takes about 40


class Stretch(NamedTuple):
    """Rows of a file, with the texts of the rules that they name."""

    source: str
    first_row: int
    batch: Any
    rule_data: dict[str, str]

    def read(self) -> Block:
        try:
            return to_block(self.batch, lambda digest: _rules(digest, self.rule_data.get(digest)))
        except RowError as error:
            raise DataError(f"{self.source}: row {self.first_row + error.row}: {error}") from None


@functools.lru_cache(maxsize=32)
def _rules(digest: str, text: str | None) -> Rules:
    if text is not None:
        if len(text) > USUAL.size or not isinstance(data := parse_json(text.encode(), "rule_data"), dict):
            raise DataError(f"rule_data: expected a JSON object of at most {USUAL.size:,} bytes")
        return rules_around(data, "rule_data")
    if shipped := shipped_rules(digest):
        return shipped
    raise DataError("no row's rule_data holds these rules")


@contextmanager
def opened(path: Path) -> Iterator[Any]:
    try:
        with path.open("rb") as stored:
            outline = pq.read_metadata(stored)
            _check_outline(outline, path)
            leaves = (outline.schema.column(place) for place in range(outline.num_columns))
            texts = [leaf.path for leaf in leaves if leaf.physical_type == "BYTE_ARRAY"]
            yield pq.ParquetFile(
                stored,
                metadata=outline,
                read_dictionary=texts,
                pre_buffer=False,
                page_checksum_verification=True,
            )
    except (pa.ArrowException, OSError) as error:
        cause = getattr(error, "strerror", None) or f"not a whole Parquet file ({error})"
        raise DataError(f"{path}: {cause}") from None


def _check_outline(outline: Any, path: Path) -> None:
    present = outline.schema.to_arrow_schema().names
    if missing := [name for name in SCHEMA.names if name not in present]:
        raise DataError(f"{path}: not a file of samples: it has no column {missing[0]}")
    size, groups = path.stat().st_size, [outline.row_group(place) for place in range(outline.num_row_groups)]
    if sum(group.total_byte_size for group in groups) > MAX_BYTES + MAX_EXPANSION * size:
        raise DataError(f"{path}: it unpacks to more than {MAX_EXPANSION} times its size")
    if outline.num_rows > _FREE_ROWS + size:
        raise DataError(f"{path}: it claims {outline.num_rows:,} rows, which is more than one for each byte")
    for group in groups:
        for column in map(group.column, range(group.num_columns)):
            if column.num_values > MAX_EFFECTS * group.num_rows and column.path_in_schema.startswith("unit"):
                raise DataError(f"{path}: {column.path_in_schema}: more than {MAX_EFFECTS} items to a row")


def batches(file: Any, path: Path, names: list[str] = SCHEMA.names) -> Iterator[Any]:
    """With the schema's types, which pandas widens."""
    for group in range(file.num_row_groups):  # one at a time, since each has its own dictionaries
        for batch in file.iter_batches(ROWS_AT_ONCE, [group], names, use_threads=False):
            yield pa.RecordBatch.from_arrays(
                [_as_typed(batch.column(name), name, path) for name in names], names
            )


def _as_typed(array: Any, name: str, path: Path) -> Any:
    kind = SCHEMA.field(name).type
    try:
        return array if array.type == kind else array.cast(kind)
    except pa.ArrowException as error:
        raise DataError(f"{path}: {name}: expected values of type {kind} ({error})") from None


def rules_in(batch: Any) -> dict[str, str]:
    """The texts that its rows carry, by digest."""
    return dict(zip(*batch.select(["rules", "rule_data"]).drop_null().to_pydict().values(), strict=True))


def stretches(path: Path) -> Iterator[Stretch]:
    with opened(path) as file:
        rule_data: dict[str, str] = {}
        for batch in batches(file, path, ["rules", "rule_data"]):
            rule_data |= rules_in(batch)
        first_row = 0
        for batch in batches(file, path):
            named = batch.column("rules").dictionary_decode().unique().to_pylist()
            yield Stretch(
                str(path), first_row, batch, {one: rule_data[one] for one in named if one in rule_data}
            )
            first_row += batch.num_rows


def write_file(path: Path, parts: Iterable[Any], notes: dict[str, str] | None = None) -> int:
    """Put these batches in the file's place in one step, and return how many rows they had."""
    waiting: list[Any] = []
    total = 0
    # Without Arrow's own schema, other readers get plain text where these batches have dictionaries.
    options = {
        "compression": "zstd",
        "store_schema": False,
        "write_statistics": False,
        "write_page_checksum": True,
    }
    with replacing(path) as stored, pq.ParquetWriter(stored, SCHEMA, **options) as writer:

        def write_group() -> None:
            writer.write_table(pa.Table.from_batches(waiting).unify_dictionaries(), 2 * _ROWS_IN_GROUP)
            waiting.clear()

        for batch in parts:
            waiting.append(pa.RecordBatch.from_arrays(batch.columns, schema=SCHEMA))
            total += batch.num_rows
            if sum(map(len, waiting)) >= _ROWS_IN_GROUP:
                write_group()
        if waiting:
            write_group()
        writer.add_key_value_metadata(notes or {})
    return total
