"""Who plays: an agent's spec under a name, and the limits that it is held to."""

import hashlib
import math
import random
import re
import secrets
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from arena.abilities.checking import as_id, known
from arena.ai.registry import AGENTS, installed_agents, is_source, make_agent, split_spec
from arena.errors import ArenaError, DataError
from arena.league.forfeit import BotError, Forfeit, printable

_IMPORTS = re.compile(r"^[ \t]*(?:import|from)[ \t]+([\w, ]+?)(?: import\b|[^\w, ]|$)", re.MULTILINE)


@dataclass(frozen=True)
class Limits:
    """Seconds on the wall clock for a decision and for loading, and resident memory."""

    seconds: float = 1.0
    megabytes: float = 1024
    load_seconds: float = 30.0

    def __post_init__(self) -> None:
        if not all(limit > 0 for limit in vars(self).values()):
            raise DataError("limits on time and memory must be above 0")


@dataclass(frozen=True)
class Player:
    """With `limits` it runs in a process of its own. `digest` is that of its file, if it has one."""

    name: str
    spec: str
    limits: Limits | None = None
    digest: str | None = None
    # Keeps a process that loaded an older copy of the bot from being used again.
    entry: str = field(default_factory=secrets.token_hex, compare=False)


def is_shipped(spec: str) -> bool:
    return as_id(split_spec(spec)[0].partition(":")[0]) in AGENTS


def _file_and_rest(spec: str) -> tuple[Path | None, str]:
    """The bot's file, if it has one, and the class and options that follow it."""
    target = split_spec(spec)[0]
    place = target if is_source(target) else target.rpartition(":")[0]
    return (Path(place), spec.strip().removeprefix(place)) if is_source(place) else (None, spec.strip())


def file_of(spec: str) -> Path | None:
    return _file_and_rest(spec)[0]


def digest_of(file: Path | None) -> str | None:
    return hashlib.sha256(file.read_bytes()).hexdigest() if file and file.is_file() else None


def isolated(spec: str, limits: Limits, name: str | None = None) -> Player:
    """A player for a process of its own, where the working folder is another. None of its code runs here."""
    target, options = split_spec(spec)
    file, class_name = _file_and_rest(target)
    if file:
        if not file.is_file():
            raise DataError(f"{file}: no such file")
        target = f"{file.absolute()}{class_name}"
    elif ":" not in target:
        known(target, [*AGENTS, *installed_agents()], "agent")
    settings = ",".join(f"{option}={_absolute(value)}" for option, value in options.items())
    return Player(name or spec, f"{target}:{settings}" if settings else target, limits, digest_of(file))


def _absolute(value: str) -> str:
    path = Path(value)
    return str(path.absolute()) if len(value) < 255 and path.suffix and path.is_file() else value


def enter(entries: Sequence[str], limits: Limits) -> list[Player]:
    """The players for these specs and folders. All but the shipped agents are isolated."""
    specs = specs_in(entries)
    short = [_short_name(spec) for spec in specs]
    taken: Counter[str] = Counter()
    players = []
    for spec, name in zip(specs, short, strict=True):
        name = printable(name if short.count(name) == 1 else spec, 200).replace("\n", " ")
        taken[name] += 1
        name += f" ({taken[name]})" * (taken[name] > 1)
        if is_shipped(spec):
            make_agent(spec)  # a wrong option is the organiser's mistake, not a forfeit
        players.append(Player(name, spec) if is_shipped(spec) else isolated(spec, limits, name))
    return players


def _short_name(spec: str) -> str:
    file, rest = _file_and_rest(spec)
    if not file:
        return rest
    return (file.absolute().parent.name if file.name.lower() == "bot.py" else file.stem) + rest


def specs_in(entries: Sequence[str]) -> list[str]:
    return [spec for entry in entries for spec in _unfolded(entry)]


def _unfolded(entry: str) -> list[str]:
    """A folder holds name.py or name/bot.py for each bot. A module that they import is no bot."""
    folder = Path(entry)
    if as_id(entry) in AGENTS or len(entry) > 255 or not entry or not folder.is_dir():
        return [entry]
    files = [file for inside in ("", "[!_.]*/") for file in folder.glob(f"{inside}[!_.]*.[pP][yY]")]
    sources = {file: file.read_text("utf-8-sig", "replace") for file in sorted(files) if file.is_file()}
    imported = set(re.findall(r"\w+", " ".join(_IMPORTS.findall("\n".join(sources.values())))))
    mains = {file.parent: file for file in sources if file.name.lower() == "bot.py"}
    bots = []
    for file, source in sources.items():
        if file.parent == folder:
            is_bot = "def act(" in source or file.stem not in imported
        elif file.parent in mains:
            is_bot = file == mains[file.parent]
        else:  # handed in under another name
            is_bot = "def act(" in source and file.parent.name not in imported
        bots += [file] * is_bot
    if not bots:
        raise DataError(f"{entry}: holds no bots; a bot is a name.py or a name/bot.py")
    return [str(file) for file in bots]


def trusted(first: str, second: str, on_cluster: bool = False) -> tuple[Player, Player]:
    """Players with no limits. They run in the referee's process, unless that could load the wrong code:
    a cluster's workers outlive a run, and would keep a bot as it was before an edit."""
    apart = on_cluster or _would_share_modules(first, second)
    unlimited = Limits(math.inf, math.inf, math.inf)
    one, other = (
        isolated(spec, unlimited) if apart and not is_shipped(spec) else Player(spec, spec)
        for spec in (first, second)
    )
    return one, other


def _would_share_modules(first: str, second: str) -> bool:
    """Whether, in one process, the second bot's `import helper` could get the first bot's helper.py."""
    files = [file.resolve() for file in map(file_of, (first, second)) if file]
    if len(files) < 2 or files[0].parent == files[1].parent:
        return False
    mine, theirs = (
        {one.stem for one in file.parent.glob("[!_.]*") if one != file and _is_module(one)} for file in files
    )
    return bool(mine & theirs)


def _is_module(path: Path) -> bool:
    return path.suffix == ".py" or any(path.glob("*.py"))


@contextmanager
def blaming(spec: str) -> Iterator[None]:
    """What an outside bot raises meanwhile becomes a BotError, with the traceback of its own code alone."""
    try:
        yield
    except (Exception, SystemExit) as error:
        if isinstance(error, ArenaError | OSError) or is_shipped(spec):
            raise
        raise BotError(f"{spec} failed: {Forfeit.of(error)}") from None


@contextmanager
def seeded_globals(seed: int) -> Iterator[None]:
    """Seed the global generators for a while, so that a bot which calls `random.choice` repeats too."""
    with ExitStack() as undo:
        undo.callback(random.setstate, random.getstate())
        undo.callback(np.random.set_state, np.random.get_state())
        random.seed(seed)
        np.random.seed(seed % 2**32)
        if torch := sys.modules.get("torch"):
            undo.callback(torch.set_rng_state, torch.get_rng_state())
            torch.default_generator.manual_seed(seed)
        yield
