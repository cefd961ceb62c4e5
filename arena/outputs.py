"""Where results go. Samples are never replaced, nor any file by one of another kind, and no folder mixes runs."""

import itertools
import re
from contextlib import suppress
from enum import StrEnum
from pathlib import Path

from arena.errors import DataError
from arena.files import FilePath, check_writable, write_whole

_HEAD = 65_536
# By what a run leaves in its folder. The first of them says whose the folder is.
_RUN_FILES = (
    "games.db", "progress.json", "results.json", "report.html", "scores.csv", "standings.csv", "cross_table.csv",
    "games.csv", "replays", "teams", "mistakes.jsonl", "game-[0-9]*.json",
)  # fmt: skip


class Kind(StrEnum):
    SAMPLES = "samples"
    REPLAY = "a replay"
    MAP = "a map"
    TEAM = "a team"
    FSM = "a state machine"
    TACTICIAN = "the tactician's weights"
    MLP = "the weights of mlp"
    MODULE = "the weights of a NetworkBot"
    CART = "the weights of cart"
    CHAMPION = "the champion's weights"
    STATE = "a training state"
    REPORT = "a report"
    OTHER = "a file of another kind"


# The first that is found in a file's start decides. Whatever might be samples is taken for them.
_SIGNS = {
    Kind.MLP: rb'\A.{8}\{.*\\"kind\\": \\"mlp\\"',
    Kind.MODULE: rb'\A.{8}\{.*\\"kind\\": \\"module\\"',
    Kind.CART: rb'\A.{8}\{.*\\"kind\\": \\"cart\\"',
    Kind.CHAMPION: rb'\A.{8}\{.*\\"kind\\": \\"champion\\"',
    Kind.STATE: rb'\A.{8}\{.*"arena":.*\\"history\\"',
    Kind.REPORT: rb'\A<!doctype html>\n<html lang="en"><head><meta charset="utf-8"><meta name="viewport"',
    Kind.SAMPLES: rb'\A\x1f\x8b|\APAR1|"(battle|chooser|input|rule_data)"\s*:|\A\{"version":\d,"rules"',
    Kind.REPLAY: rb'"arena-replay"',
    Kind.MAP: rb'"arena-map"',
    Kind.FSM: rb'"arena-fsm"',
    Kind.TACTICIAN: rb'"arena-tactician"',
    Kind.OTHER: rb'"(presets|format)"\s*:',
    Kind.TEAM: rb'\A.{0,3}\s*\{(?=.*"units"\s*:)(?=.*"race"\s*:)',
}


def kind_of(start: bytes) -> Kind:
    return next((kind for kind, sign in _SIGNS.items() if re.search(sign, start, re.S | re.I)), Kind.OTHER)


def _held(path: Path) -> Kind | None:
    if path.is_dir():
        raise DataError(f"{path} is a folder; name a file")
    if not path.exists() or not path.stat().st_size:
        return None
    with path.open("rb") as file:
        return kind_of(start) if (start := file.read(_HEAD)).strip() else None


def refuse_other(path: FilePath, kind: Kind) -> None:
    _check_kind(path, _held(Path(path)), kind)


def _check_kind(path: FilePath, held: Kind | None, kind: Kind) -> None:
    if held and (held is not kind or held is Kind.OTHER):
        raise DataError(f"{path} holds {held}, and is no place for {kind}; choose another name")


def _would_replace(path: FilePath, kind: Kind) -> bool:
    """Whether anything is there. What may not be replaced is refused."""
    if (held := _held(Path(path))) is Kind.SAMPLES:
        raise DataError(f"{path} holds samples, which are never replaced; choose another name")
    _check_kind(path, held, kind)
    return held is not None


def claim(path: FilePath, kind: Kind, force: bool = True) -> None:
    """Before a long run: fail now if this file could not be written. Without `force`, none is replaced at all."""
    if _would_replace(path, kind) and not force:
        raise DataError(f"{path} already exists; choose another --out, or add --force")
    check_writable(Path(path))


def write_output(path: FilePath, content: bytes | str) -> None:
    """Write a file in one step, in place of any of its own kind."""
    content = content.encode() if isinstance(content, str) else content
    _would_replace(path, kind_of(content[:_HEAD]))
    write_whole(path, content)


def _run_file(folder: Path) -> Path | None:
    return next((file for pattern in _RUN_FILES for file in folder.glob(pattern)), None)


def is_generated(folder: Path) -> bool:
    """Whether it holds a run's results or a Python environment, and so nothing that a bot's author wrote."""
    marks = ("pyvenv.cfg", "games.db", "report.html", "game-00000.json")
    return any((folder / name).exists() for name in marks)


def claim_folder(folder: FilePath, resumes_from: str | None = None) -> None:
    """Make a run's folder. It may hold nothing of another run's; the file `resumes_from` marks it as this one's."""
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    if (file := _run_file(folder)) and file.name != resumes_from:
        raise DataError(f"{folder} holds {file.name} from another run; choose another folder")
    check_writable(folder / "results.json")


def new_folder(runs: Path, kind: str) -> Path:
    """The first free one of kind-1, kind-2 and so on."""
    numbers = itertools.count(1)
    runs.mkdir(parents=True, exist_ok=True)
    while True:
        with suppress(FileExistsError):
            (folder := runs / f"{kind}-{next(numbers)}").mkdir()
            return folder
