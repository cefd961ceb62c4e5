"""Reading the files that people edit, and writing files so that an interruption breaks none."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, TypeAlias

from arena.errors import DataError

FilePath: TypeAlias = str | os.PathLike[str]

MAX_BYTES = 4_000_000
MAX_NESTING = 64
# Keys are read in any letter case. These few are spelt with capitals, as FOTM spells them.
_SPELLINGS = {key.lower(): key for key in ("useClass", "offensiveMove", "defensiveMove")}


def read_bytes(path: FilePath, limit: int = MAX_BYTES) -> bytes:
    try:
        with Path(path).open("rb") as file:
            content = file.read(limit + 1)
    except OSError as error:
        raise DataError(f"{path}: {error.strerror}") from None
    if len(content) > limit:
        raise DataError(f"{path}: larger than the limit of {limit:,} bytes")
    return content


def read_json(path: FilePath, limit: int = MAX_BYTES) -> Any:
    return parse_json(read_bytes(path, limit), str(path))


def parse_json(content: bytes | str, source: str) -> Any:
    """JSON in UTF-8, -16 or -32, with or without a byte-order mark. A repeated key is an error."""
    too_deep = DataError(f"{source}: nested deeper than the limit of {MAX_NESTING} levels")
    try:
        obj = json.loads(content, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        raise DataError(
            f"{source}: line {error.lineno}, column {error.colno}: {_syntax_fault(error)}"
        ) from None
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        raise DataError(f"{source}: line {line} is not UTF-8 text; save the file as UTF-8") from None
    except RecursionError:
        raise too_deep from None
    except ValueError as error:
        raise DataError(f"{source}: {error}") from None
    level = [obj]
    for _ in range(MAX_NESTING):
        nests = [
            one.values() if isinstance(one, dict) else one for one in level if isinstance(one, dict | list)
        ]
        level = [inner for nest in nests for inner in nest]
    if level:
        raise too_deep
    return obj


def _syntax_fault(error: json.JSONDecodeError) -> str:
    before, after = error.doc[: error.pos].rstrip(), error.doc[error.pos :]
    if not error.doc.strip():
        return "the file is empty"
    if after.startswith(("//", "/*", "#")):
        return "JSON allows no comments"
    if before.endswith(",") and after.startswith(("]", "}")):
        return "JSON allows no comma after the last item"
    if after.startswith(("'", "“", "”", "‘")):
        return 'JSON needs straight double quotes (")'
    return f"not valid JSON ({error.msg})"


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    obj: dict[str, Any] = {}
    for written, value in pairs:
        key = written.strip().lower()
        key = _SPELLINGS.get(key, key)
        if key in obj:
            raise ValueError(f"the key {written!r:.100} appears twice in one object")
        obj[key] = value
    return obj


@contextmanager
def replacing(path: FilePath) -> Iterator[BinaryIO]:
    """A new file, which takes this one's place in one step once it is whole and on the disk."""
    target = Path(path)
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f".{target.name}.{os.getpid()}.partial")
    try:
        with partial.open("wb") as file:
            yield file
            if target.exists():  # only then could a power cut lose what was there
                sync(file)
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def write_whole(path: FilePath, content: bytes | str) -> None:
    with replacing(path) as file:
        file.write(content.encode() if isinstance(content, str) else content)


def sync(file: BinaryIO) -> None:
    file.flush()
    os.fsync(file.fileno())
