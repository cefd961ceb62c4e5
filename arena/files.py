"""Reading the files that people edit, and writing files so that an interruption breaks none."""

import json
import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from arena.errors import DataError

type FilePath = str | os.PathLike[str]


class Limit(NamedTuple):
    """Checking costs time and memory for each value, and most for each object or list, so those are limited too."""

    size: int = 4_000_000
    values: int = 150_000
    nests: int = 10_000

    def refuse_more(self, content: bytes, source: str) -> None:
        """Counted in the bytes, before anything is parsed."""
        if content.count(b",") > self.values:
            raise DataError(f"{source}: more than the limit of {self.values:,} values")
        if content.count(b"{") + content.count(b"[") > self.nests:
            raise DataError(f"{source}: more than the limit of {self.nests:,} objects and lists")


USUAL = Limit()
LARGE = Limit(100_000_000, 30_000_000, 200_000)  # for files that programs write
MAX_NESTING = 64
# Keys are read in any letter case. These few are spelt with capitals, as FOTM spells them.
_SPELLINGS = {key.lower(): key for key in ("useClass", "offensiveMove", "defensiveMove")}


def read_bytes(path: FilePath, limit: int) -> bytes:
    try:
        with Path(path).open("rb") as file:
            content = file.read(limit + 1)
    except OSError as error:
        raise DataError(f"{path}: {error.strerror}") from None
    if len(content) > limit:
        raise DataError(f"{path}: larger than the limit of {limit:,} bytes")
    return content


def read_json(path: FilePath, limit: Limit = USUAL) -> Any:
    return parse_json(read_bytes(path, limit.size), str(path), limit)


def parse_json(content: bytes, source: str, limit: Limit = USUAL) -> Any:
    """JSON in UTF-8, -16 or -32, with or without a byte-order mark. A repeated key is an error."""
    limit.refuse_more(content, source)
    too_deep = DataError(f"{source}: nested deeper than the limit of {MAX_NESTING} levels")
    try:
        obj = json.loads(content, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        # How deep `json` goes before it gives up differs between Pythons.
        read = re.sub(r'"(?:[^"\\]|\\.)*+"', "", error.doc[: error.pos])
        if sum(map(read.count, "[{")) - sum(map(read.count, "]}")) > MAX_NESTING:
            raise too_deep from None
        raise DataError(
            f"{source}: line {error.lineno}, column {error.colno}: {syntax_fault(error)}"
        ) from None
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        raise DataError(f"{source}: line {line} is not UTF-8 text; save the file as UTF-8") from None
    except RecursionError:
        raise too_deep from None
    except ValueError as error:
        raise DataError(f"{source}: {error}") from None
    level: list[Any] = [[obj]]
    for _ in range(MAX_NESTING + 1):
        inside = (one for nest in level for one in (nest.values() if isinstance(nest, dict) else nest))
        level = [one for one in inside if isinstance(one, dict | list)]
    if level:
        raise too_deep
    return obj


def syntax_fault(error: json.JSONDecodeError) -> str:
    before, after = error.doc[: error.pos].rstrip(), error.doc[error.pos :]
    if not error.doc.strip():
        return "the file is empty"
    if after.startswith(("//", "/*", "#")):
        return "JSON allows no comments"
    if after.startswith("```"):
        return "remove the ``` lines around the JSON"
    if re.match(r",\s*[]}]", after) or (
        before.endswith(",") and after.startswith(("]", "}"))
    ):  # as Pythons place it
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


def check_writable(path: Path) -> None:
    """Fail now, rather than after a long run."""
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        tempfile.TemporaryFile(dir=path.parent).close()
    except OSError as error:
        raise DataError(f"cannot write {path}: {error.strerror}") from None


def sync(file: BinaryIO) -> None:
    file.flush()
    os.fsync(file.fileno())
