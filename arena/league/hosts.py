"""The processes that this one keeps for bots."""

import atexit
import contextlib
import os
import threading
from collections.abc import Iterator
from typing import Any

from arena.league.players import Player
from arena.workers.forfeit import ForfeitError
from arena.workers.isolation.bot import BotProcess
from arena.workers.isolation.link import Nursery

MAX_IDLE_HOSTS = 32


class Hosts:
    """Keeps bots loaded between games, since importing one can take seconds."""

    def __init__(self) -> None:
        self._unloadable: dict[str, tuple[Any, ...]] = {}
        self.forget()

    def forget(self) -> None:
        """Let go of the processes without ending them, as a forked worker must: they are its parent's."""
        self._lock = threading.Lock()
        self._nursery = Nursery()
        self._idle: list[tuple[str, BotProcess]] = []

    @contextlib.contextmanager
    def seat(self, player: Player, seed: int, rules_text: str) -> Iterator[BotProcess]:
        """The bot, ready for one game. A process that an error passes through is not used again."""
        player.check_options()
        bot = self._take(player.entry) or self._load(player)
        try:
            bot.start(seed, rules_text)
            yield bot
        except BaseException:
            bot.close()
            raise
        if bot.has_failed:
            bot.close()
            return
        bot.finish()
        with self._lock:
            self._idle.append((player.entry, bot))
            if len(self._idle) > MAX_IDLE_HOSTS:
                self._idle.pop(0)[1].close()

    def _take(self, entry: str) -> BotProcess | None:
        with self._lock:
            places = [place for place, (owner, _) in enumerate(self._idle) if owner == entry]
            return self._idle.pop(places[-1])[1] if places else None

    def _load(self, player: Player) -> BotProcess:
        assert player.limits
        if player.entry in self._unloadable:
            raise ForfeitError(*self._unloadable[player.entry])
        player.check_files()
        bot = BotProcess(self._nursery.ask, player.limits)
        try:
            bot.load(player.spec)
        except ForfeitError as error:
            bot.close()
            self._unloadable[player.entry] = error.args
            raise
        return bot

    def close(self) -> None:
        """End every bot's process. The next one to be seated starts from nothing."""
        with self._lock:
            while self._idle:
                self._idle.pop()[1].close()
            self._nursery.close()


hosts = Hosts()
atexit.register(hosts.close)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=hosts.forget)
