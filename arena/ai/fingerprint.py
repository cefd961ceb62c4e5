"""The files that decide how a bot plays, each with a digest. None of the bot's code is run to find them.

A bot's folder may also hold other bots, notes and results, which decide nothing. So a file counts if the bot's code
names it, its folder or its ending, or if it ends as weights do. Code and settings that count are read for names too.
An ending alone does not bring in a file that is plainly another bot's.
"""

import functools
import hashlib
import itertools
import os
import re
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from arena.outputs import is_generated

MAX_FILES = 2000
_WHOLE_FILE, _ALL_FILES = (
    8_000_000,
    24_000_000,
)  # bytes that are read; past them a file is known by its size and time
_ALWAYS_READ, _MOST_TEXT = 65_536, 1_000_000
_TEXTS = {".py", ".json", ".toml", ".yaml", ".yml", ".ini", ".cfg"}
_WEIGHTS = {".bin", ".ckpt", ".h5", ".joblib", ".npy", ".npz", ".onnx", ".pkl", ".pt", ".pth", ".safetensors"}
_WORD, _QUOTED = re.compile(r"\w+"), re.compile(r"""["']([^"'\n]{1,200})["']""")
_IS_BOT = re.compile(r"def act\(|^class \w+\([\w.]*(Bot|Agent|Search)\)", re.MULTILINE)
_IMPORT = re.compile(r"^[ \t]*(?:import|from)[ \t][^\n#]*", re.MULTILINE)


def fingerprint(starts: Iterable[Path]) -> dict[Path, str]:
    """These files and folders, and all that the code among them names. A missing one is left out."""
    found = dict.fromkeys(
        itertools.islice((file for start in starts for file in _files_in(start)), MAX_FILES)
    )
    unread = [file for file in found if file.suffix.lower() == ".py"]
    own = list(unread)
    for file in unread:
        for named in _named_by(file, own):
            if named not in found and len(found) < MAX_FILES:
                found[named] = None
                unread += [named] * (named.suffix.lower() in _TEXTS)
    digests, left = {}, _ALL_FILES
    for file in found:
        try:
            stat = file.stat()
            is_read = stat.st_size <= min(_WHOLE_FILE, max(_ALWAYS_READ, left))
            left -= stat.st_size * is_read
            digests[file] = _digest(file, stat) if is_read else f"{stat.st_size} bytes at {stat.st_mtime_ns}"
        except OSError:
            continue
    return digests


def _digest(file: Path, stat: os.stat_result) -> str:
    # Two quick edits of a small file can share their size and time.
    read = _read_digest.__wrapped__ if stat.st_size <= _ALWAYS_READ else _read_digest
    return read(file, stat.st_size, stat.st_ctime_ns, stat.st_mtime_ns)


@functools.lru_cache(maxsize=256)
def _read_digest(file: Path, *_stamp: int) -> str:
    return hashlib.sha256(file.read_bytes()).hexdigest()


def _text_of(file: Path) -> str:
    try:
        with file.open(errors="replace", encoding="utf-8-sig") as opened:
            return opened.read(_MOST_TEXT)
    except OSError:
        return ""


def _owner(name: str) -> str:
    """ada.py for ada.pt, and for ada.team.json."""
    return name.partition(".")[0] + ".py"


def _claims(entries: list[Path], own: Collection[Path]) -> set[str]:
    """The other bots among these, and the files that they name in full."""
    claims = {""}
    for other in entries:
        if other.suffix == ".py" and other not in own and _IS_BOT.search(text := _text_of(other)):
            claims |= {other.name, *_QUOTED.findall(text)}
    return claims


def _named_by(file: Path, own: Collection[Path]) -> Iterator[Path]:
    text, homes = _text_of(file), {one.parent for one in own}
    quoted = set(_QUOTED.findall(text))
    names = set(_WORD.findall(" ".join([*quoted, *_IMPORT.findall(text)]))) - {"arena"}
    # As in with_suffix(".json"), "*.dat" or f"{name}.dat"; a file that is named in full brings no others.
    endings = {
        found[1].lower() for one in quoted if (found := re.search(r"(?:^|[*}])(\.\w+)$", one))
    } | _WEIGHTS
    for folder in sorted({file.parent, *homes}):
        entries, claims = _entries(folder), None
        for near in entries:
            is_module = near.suffix == ".py" or not near.suffix
            if (near.stem in names and is_module) or near.name in quoted:
                yield from _files_in(near)
            elif near.suffix.lower() in endings:
                claims = claims or _claims(entries, own)
                if near.with_name(_owner(near.name)) in own or not {near.name, _owner(near.name)} & claims:
                    yield from _files_in(near)
        for one in sorted(quoted):
            yield from _reached(folder, one)


def _reached(folder: Path, text: str) -> Iterator[Path]:
    """What a quoted text is the path of, from the folder or the one above it, as in "../common"."""
    for base in (folder, folder.parent):
        path = Path(os.path.normpath(base / text))
        is_near = folder.parent in path.parents and path != folder
        if "\0" not in text and (os.path.isfile(path) or (is_near and os.path.isdir(path))):  # noqa: PTH112, PTH113 (they never raise)
            yield from _files_in(path)


def _entries(folder: Path) -> list[Path]:
    try:
        names = sorted(entry.name for entry in itertools.islice(os.scandir(folder), 10 * MAX_FILES))
    except OSError:
        return []
    return [folder / name for name in names if not name.startswith(".") and name != "__pycache__"]


def _files_in(path: Path) -> Iterator[Path]:
    """Leaving out logs, environments and Arena's own results, which change as a contest runs."""
    waiting, seen = [path], 0
    while waiting and seen < MAX_FILES:
        path, seen = waiting.pop(), seen + 1
        if os.path.isfile(path):  # noqa: PTH113
            yield from [path] * (path.suffix != ".log")
        elif not is_generated(path):
            waiting += reversed(_entries(path))
