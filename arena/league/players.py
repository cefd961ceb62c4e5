"""Who plays: an agent's spec under a name, the files that decide its play, and the limits that it is held to."""

import functools
import importlib.util
import math
import os
import platform
import secrets
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from arena.abilities.loading import DATA
from arena.ai.agent import Agent
from arena.ai.fingerprint import fingerprint
from arena.ai.registry import (
    AGENTS,
    OWN_TEAM,
    AgentChoice,
    agent_maker,
    installed_agents,
    is_source,
    make_agent,
    split_spec,
)
from arena.checking import as_id, known
from arena.errors import ArenaError, DataError
from arena.league.own_teams import OwnTeam, team_beside
from arena.league.submissions import Entrant, find_bots
from arena.workers.executor import WorkerError
from arena.workers.forfeit import BotError, Forfeit, printable
from arena.workers.forfeit import Limits as Limits

_FILE_OPTIONS = ("weights", "machine")


@dataclass(frozen=True)
class Player:
    """With `limits` it runs in a process of its own. `files` are digests by path, from when the run began.

    `given` is a class or an agent that was handed over in place of a spec, and that only this process has.
    """

    name: str
    spec: str
    limits: Limits | None = None
    files: tuple[tuple[str, str], ...] = ()
    given: Any = field(default=None, compare=False)
    team: OwnTeam | None = None
    machine: str = field(default_factory=platform.node, compare=False)
    # One load of a bot serves a whole run and no other, whatever is edited meanwhile.
    entry: str = field(default_factory=secrets.token_hex)

    def make(self, seed: int) -> Agent:
        """An agent for one game, in this process."""
        self.check_options()
        return self.load()(seed)

    def load(self) -> Callable[[int], Agent]:
        return _load(self) if self.given is None else agent_maker(self.given)

    def check_files(self) -> None:
        """Before each load. Here a bot may have written to its other files since; elsewhere they must be the same."""
        is_here = self.machine == platform.node()
        self._check([Path(path) for path, _ in self.files if is_source(path) or not is_here])

    def check_options(self) -> None:
        """Before each game, since each new agent reads again the files that its options name."""
        self._check(_option_files(self.spec))

    def _check(self, paths: Sequence[Path]) -> None:
        now = fingerprint(paths) if paths else {}
        for path, digest in self.files if paths else ():
            file = Path(path)
            if any(map(file.is_relative_to, paths)) and now.get(file) != digest:
                raise WorkerError(
                    f"{file} is missing or has changed since the run began; "
                    "on a cluster, every worker needs the same file at that path"
                )


@functools.lru_cache(maxsize=32)
def _load(player: Player) -> Callable[[int], Agent]:
    player.check_files()
    return agent_maker(player.spec)


def is_shipped(spec: str) -> bool:
    return as_id(split_spec(spec)[0].partition(":")[0]) in AGENTS


def _file_and_rest(spec: str) -> tuple[Path | None, str]:
    """The bot's file, if it has one, and the class and options that follow it."""
    target = split_spec(spec)[0]
    place = target if is_source(target) else target.rpartition(":")[0]
    return (Path(place), spec.strip().removeprefix(place)) if is_source(place) else (None, spec.strip())


def _names_file(option: str, value: str) -> bool:
    is_path = option in _FILE_OPTIONS or os.sep in value or bool(Path(value).suffix)
    return is_path and os.path.exists(value)  # noqa: PTH110 (it never raises)


@functools.lru_cache(maxsize=1024)
def _option_files(spec: str) -> list[Path]:
    """Of a spec whose paths are absolute already."""
    return [Path(value) for value in split_spec(spec)[1].values() if Path(value).is_absolute()]


def _module_files(target: str) -> list[Path]:
    """Where an importable or installed bot lies. Finding the outermost package runs none of its code."""
    module = (target if ":" in target else installed_agents().get(as_id(target), "")).partition(":")[0]
    with suppress(ImportError, ValueError):
        if (top := module.partition(".")[0]) != "arena" and (spec := importlib.util.find_spec(top)):
            return [Path(place) for place in spec.submodule_search_locations or [spec.origin or ""] if place]
    return []


def shipped_files(spec: str) -> list[Path]:
    """The weights that come with Arena and that this agent plays by. Another release may have others."""
    target, options = split_spec(spec)
    names = [as_id(target), *["mlp"] * ("guide" in options)] if is_shipped(spec) else []
    return [file for name in names for file in DATA.glob(f"{name}.*")]


def player_of(
    choice: AgentChoice, limits: Limits | None = None, name: str | None = None, team: Path | bool = True
) -> Player:
    """Its paths are made absolute, since another process has another working folder. None of its code runs here.

    `team` is the file of the team that it brings, or else whether to look for one.
    """
    if not isinstance(choice, str | os.PathLike):
        title = getattr(choice, "__name__", type(choice).__name__)
        if limits:
            raise DataError(f"{title} cannot be sent to another process; give its file, as bot.py:{title}")
        return Player(title, "", given=choice)
    spec = os.fspath(choice)
    target, options = split_spec(spec)
    file, class_name = _file_and_rest(target)
    named = options.pop(OWN_TEAM, None)
    brought = team if team is not True else named or (file and team_beside(file))
    if file:
        if not file.is_file():
            raise DataError(f"{file}: no such file")
        target = f"{file.absolute()}{class_name}"
    elif ":" not in target and not is_shipped(spec):
        known(target, [*AGENTS, *installed_agents()], "agent")
    settings = ",".join(
        f"{option}={Path(value).absolute() if _names_file(option, value) else value}"
        for option, value in options.items()
    )
    whole = f"{target}:{settings}" if settings else target
    code = [file.resolve()] if file else [] if is_shipped(spec) else _module_files(target)
    digests = fingerprint([*code, *_option_files(whole)])
    files = tuple((str(path), digest) for path, digest in digests.items())
    return Player(name or spec, whole, limits, files, team=OwnTeam.read(brought) if brought else None)


def enter(entries: Sequence[str | Entrant], limits: Limits, own_teams: bool = True) -> list[Player]:
    """The players for these specs and folders. All but the shipped agents are isolated."""
    entrants = find_bots(entries).entrants
    short = [name or short_name(spec) for spec, name, _ in entrants]
    names = [
        printable(name if short.count(name) == 1 else spec, 200).replace("\n", " ")
        for (spec, *_), name in zip(entrants, short, strict=True)
    ]
    players = []
    for (spec, _, team), name in zip(entrants, numbered(names), strict=True):
        if is_shipped(spec):
            make_agent(spec)  # a wrong option is the organiser's mistake, not a forfeit
        players.append(
            player_of(spec, None if is_shipped(spec) else limits, name, own_teams and (team or True))
        )
    return players


def numbered(names: Sequence[str]) -> list[str]:
    """With a number after each that has come before."""
    taken: Counter[str] = Counter()
    distinct = []
    for name in names:
        taken[name] += 1
        distinct.append(name + f" ({taken[name]})" * (taken[name] > 1))
    return distinct


def short_name(spec: str) -> str:
    file, rest = _file_and_rest(spec)
    if not file:
        return rest
    return (file.absolute().parent.name if file.name.lower() == "bot.py" else file.stem) + rest


def trusted(choice: AgentChoice, on_cluster: bool = False, own_team: bool = False) -> Player:
    """A player with no limits, in the referee's process. On a cluster an outside bot gets a process of its own,
    since the workers outlive a run and would keep any module that it imports from elsewhere as it was."""
    is_outside = not (isinstance(choice, str) and is_shipped(choice))
    limits = Limits(math.inf, math.inf, math.inf) if on_cluster and is_outside else None
    return player_of(choice, limits, team=own_team)


@contextmanager
def blaming(spec: str) -> Iterator[None]:
    """What an outside bot raises meanwhile becomes a BotError, with the traceback of its own code alone."""
    try:
        yield
    except (Exception, SystemExit) as error:
        if isinstance(error, ArenaError | OSError) or is_shipped(spec):
            raise
        raise BotError(f"{spec} failed: {Forfeit.of(error)}") from None
