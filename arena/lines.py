"""Files of lines, plain or gzipped, that are only ever appended to, so an interrupted write harms no earlier line."""

import codecs
import gzip
import hashlib
import itertools
import logging
import tempfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import filelock
import orjson

from arena.errors import DataError
from arena.files import USUAL, FilePath, replacing, sync

MAX_BYTES = USUAL.size  # in a line
MAX_EXPANSION = 300  # samples come to about 20 times their gzipped size
MAX_BLANK_RUN = 10_000
_GZIP = b"\x1f\x8b"
_log = logging.getLogger("arena")


class _TornEndError(Exception):
    pass


def is_gzip(path: Path) -> bool:
    if not path.exists() or path.stat().st_size < len(_GZIP):
        return path.suffix.lower() == ".gz"
    with path.open("rb") as file:
        return file.read(len(_GZIP)) == _GZIP


def _whole_lines(path: Path) -> Iterator[tuple[int, bytes]]:
    number = size = blanks = 0
    try:
        with path.open("rb") as stored, gzip.open(stored) if is_gzip(path) else stored as file:
            while written := file.readline(MAX_BYTES):
                number, size = number + 1, size + len(written)
                if number == 1 and written.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
                    raise DataError(f"{path}: this is UTF-16 text; save it as UTF-8")
                if len(written) == MAX_BYTES:
                    raise DataError(f"{path}: line {number} is longer than the limit of {MAX_BYTES:,} bytes")
                if size > MAX_BYTES + MAX_EXPANSION * stored.tell():
                    raise DataError(
                        f"{path}: line {number}: it unpacks to more than {MAX_EXPANSION} times its size"
                    )
                line = written.removeprefix(codecs.BOM_UTF8).strip()
                blanks = 0 if line else blanks + 1
                if blanks > MAX_BLANK_RUN:
                    raise DataError(
                        f"{path}: line {number}: more than {MAX_BLANK_RUN:,} blank lines in a row"
                    )
                if line and not written.endswith(b"\n") and _is_cut_short(line):
                    raise _TornEndError
                if line:
                    yield number, line
    except EOFError:
        raise _TornEndError from None
    except (gzip.BadGzipFile, zlib.error) as error:
        if str(error).endswith(f"({_GZIP[:1]!r})"):  # a member cut after its first byte
            raise _TornEndError from None
        raise DataError(f"{path}: damaged after line {number} ({error})") from None
    except OSError as error:
        raise DataError(f"{path}: {error.strerror}") from None


def _is_cut_short(line: bytes) -> bool:
    """Whether this is the start of an object. Anything else that is not JSON is left for the reader to refuse."""
    try:
        orjson.loads(line)
    except orjson.JSONDecodeError:
        return line.startswith(b"{") and b"\r" not in line
    return False


def read_lines(path: FilePath) -> Iterator[tuple[int, bytes]]:
    """Each line that is not blank, with its number. What an interrupted write left at the end is skipped."""
    try:
        yield from _whole_lines(Path(path))
    except _TornEndError:
        _log.warning("%s: its end was cut short by an interrupted write, and is skipped", path)


def pack(lines: Iterable[bytes], compressed: bool) -> bytes:
    """Lines as the bytes to append. Gzip members can be joined, so workers can compress their own."""
    text = b"".join(line + b"\n" for line in lines)
    return gzip.compress(text, 3, mtime=0) if compressed else text


def unpack(packed: bytes, compressed: bool) -> list[bytes]:
    return (gzip.decompress(packed) if compressed else packed).splitlines()


def rewrite(path: FilePath, lines: Iterable[bytes]) -> None:
    """Replace the file in one step. `lines` may be read from it meanwhile."""
    compressed, waiting = is_gzip(Path(path)), iter(lines)
    with replacing(path) as file:
        while block := list(itertools.islice(waiting, 1000)):
            file.write(pack(block, compressed))


def lock_for(path: Path) -> filelock.BaseFileLock:
    """Among this machine's processes."""
    name = hashlib.sha256(bytes(path.resolve())).hexdigest()[:20]
    return filelock.FileLock(Path(tempfile.gettempdir(), f"arena-{name}.lock"), mode=0o666)


class Appender:
    """Adds to a file of lines, after mending any end that an interrupted write left."""

    def __init__(self, path: FilePath, key: Callable[[bytes], int] = hash) -> None:
        """Lines with one `key` count as the same."""
        self.path, self._key = Path(path), key
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.path.touch()
        self.compressed = is_gzip(self.path)
        # Another writer's half-written end would look torn, and mending it would lose what that one adds.
        self._lock = lock_for(self.path)
        self._held: set[int] | None = None
        with self._lock:
            self._mend()

    def _mend(self) -> None:
        if not self._ends_cleanly():
            rewrite(self.path, (line for _, line in read_lines(self.path)))
        self._size, self._held = self.path.stat().st_size, None

    def _catch_up(self) -> None:
        if self.path.stat().st_size != self._size:  # something else has written to it
            self._mend()

    def _ends_cleanly(self) -> bool:
        last = b"\n"
        try:
            file: Any = gzip.open(self.path) if self.compressed else self.path.open("rb")  # noqa: SIM115
            with file:
                if not self.compressed:
                    file.seek(max(0, self.path.stat().st_size - 1))
                while block := file.read(1 << 20):
                    last = block[-1:]
        except (EOFError, gzip.BadGzipFile, zlib.error):
            return False
        return last == b"\n"

    def append(self, packed: bytes) -> None:
        """Add what `pack` made. It is on the disk when this returns."""
        with self._lock:
            self._catch_up()
            with self.path.open("ab") as file:
                file.write(packed)
                sync(file)
                self._size, self._held = file.tell(), None

    def append_new(self, lines: Iterable[bytes], packed: bytes | None = None) -> int:
        """Add the lines that the file lacks, and return how many. `packed` is what `pack` made of them all."""
        with self._lock:
            self._catch_up()
            held = self._held or {self._key(line) for _, line in read_lines(self.path)}
            given = list(lines)
            new = [line for line in given if self._key(line) not in held]
            self.append(packed if packed and len(new) == len(given) else pack(new, self.compressed))
            held.update(map(self._key, new))
            self._held = held
        return len(new)

    def take_back(self, lines: list[bytes]) -> bool:
        """Remove the lines of the last append. False, with nothing done, if the file does not end with them."""
        packed = pack(lines, self.compressed)
        with self._lock, self.path.open("r+b") as file:
            start = file.seek(max(0, self.path.stat().st_size - len(packed)))
            if file.read() == packed:
                self._size = file.truncate(start)
                sync(file)
                return True
        # A rewrite since then will have compressed them along with others.
        with self._lock:
            held = [line for _, line in read_lines(self.path)]
            if is_last := held[-len(lines) :] == lines:
                rewrite(self.path, held[: -len(lines)])
        return is_last
