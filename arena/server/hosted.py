"""The host's own bots. Each seat has a process, as in a contest, so a bot remembers its match and harms no other."""

import functools
import json
import logging
import re
import secrets
import threading
from collections import OrderedDict
from collections.abc import Callable, Sequence
from typing import Any

import arena
from arena.ai import registry
from arena.checking import as_id, at
from arena.errors import ArenaError, DataError
from arena.league.players import player_of
from arena.server.workers import StoppedError, nursery
from arena.workers.forfeit import ForfeitError, Limits, printable
from arena.workers.isolation.bot import BotProcess

Seat = tuple[str, int]

MAX_SEATS = 8  # of one bot; past them, the seat that has waited longest gives up its process and its memory
_NAME = re.compile(r"\w[\w -]{0,31}")

log = logging.getLogger(__name__)


class _Process(BotProcess):
    files: Any = None  # as they were when it loaded


class HostedBot:
    """Its methods but `expect` wait for processes, and are for threads."""

    def __init__(self, name: str, spec: str, rules: arena.Rules, seconds: float) -> None:
        player = player_of(spec)
        self.name, self.summary = name, ""
        self.team = player.team and player.team.under(rules)
        self._spec, self._limits = player.spec, Limits(seconds)
        self._lock = threading.Lock()
        self._seats: OrderedDict[Seat, _Process] = OrderedDict()
        self._expected: set[Seat] = set()
        self._spare: _Process | None = None  # loaded, since an import can take seconds
        self._is_closed = False

    def load(self) -> None:
        """So that a bot that cannot start stops the server's own start."""
        try:
            self._rest(self._loaded())
        except ForfeitError as error:
            raise ArenaError(f"--bot {self.name}: {error.args[0]}") from None

    def expect(self, seat: Seat) -> None:
        """Before `decide`, and in order with `forget`."""
        self._expected.add(seat)

    def forget(self, seats: Sequence[Seat]) -> bool:
        """Whether `tidy` has anything to do."""
        was_seated = not self._expected.isdisjoint(seats)
        self._expected.difference_update(seats)
        return was_seated

    def decide(self, seat: Seat, view: arena.View, is_wanted: Callable[[], bool]) -> arena.Action:
        with self._lock:
            seated = self._seats.pop(seat, None)
        process, action = self._ask(seated, _text_of(view.rules), lambda one: one.act(view, is_wanted))
        with self._lock:
            self._seats[seat] = process
        self.tidy()
        return action

    def explain(
        self, rules_text: str, seen: Sequence[bytes], seconds: float, is_wanted: Callable[[], bool]
    ) -> Any:
        try:
            process, explanation = self._ask(
                None, rules_text, lambda one: one.explain(seen, seconds, is_wanted)
            )
        except ArenaError as error:
            log.warning("the %s bot gave no reasons: %s", self.name, error)
            raise StoppedError(f"{self.name} gave no reasons; the server's log says why") from None
        process.finish()
        self._rest(process)
        return explanation

    def tidy(self) -> None:
        """Free the processes of seats that are forgotten, or too many."""
        with self._lock:
            kept = [seat for seat in self._seats if seat in self._expected][-MAX_SEATS:]
            freed = [self._seats.pop(seat) for seat in list(self._seats) if seat not in kept]
        for process in freed:
            process.finish()
            self._rest(process)

    def close(self) -> None:
        self._is_closed = True
        self._expected.clear()
        self.tidy()
        self._rest(None)

    def _ask[T](
        self, process: _Process | None, rules_text: str, question: Callable[[_Process], T]
    ) -> tuple[_Process, T]:
        """A process that fails is not used again."""
        try:
            if process is None:
                process = self._loaded()
                process.start(secrets.randbits(31), rules_text)
            return process, question(process)
        except ForfeitError as error:
            if process:
                process.close()
            raise StoppedError(str(error.args[0])) from None

    def _loaded(self) -> _Process:
        """With the bot's files as they are on the disk now."""
        files = player_of(self._spec, team=False).files
        with self._lock:
            process, self._spare = self._spare, None
        if process and process.files == files and process.is_running:
            return process
        if process:
            process.close()
        process = _Process(nursery.ask, self._limits)
        try:
            self.summary, process.files = printable(" ".join(process.load(self._spec).split()), 300), files
        except ForfeitError:
            process.close()
            raise
        return process

    def _rest(self, process: _Process | None) -> None:
        with self._lock:
            unneeded = [self._spare, process if self._is_closed else None]
            self._spare = None if self._is_closed else process
        for one in filter(None, unneeded):
            one.close()


@functools.lru_cache(maxsize=32)
def _text_of(rules: arena.Rules) -> str:
    return json.dumps(rules.source)


def hosted_bots(entries: Sequence[str], rules: arena.Rules, seconds: float) -> dict[str, HostedBot]:
    """Each entry is NAME=SPEC, or the name of an installed agent. None of their code runs here."""
    bots: dict[str, HostedBot] = {}
    taken = {*registry.AGENTS, *(level.name for level in registry.LEVELS)}
    for entry in entries:
        name, has_spec, spec = map(str.strip, entry.partition("="))
        with at(f"--bot {entry}"):
            if not _NAME.fullmatch(name) or (has_spec and not spec):
                raise DataError(
                    "write NAME=SPEC, as in mine=bot.py; a name has up to 32 letters, digits, - and _"
                )
            if as_id(name) in taken:
                raise DataError(f"another of the server's bots or levels is called {name}")
            taken.add(as_id(name))
            bots[name] = HostedBot(name, spec or name, rules, seconds)
    return bots
