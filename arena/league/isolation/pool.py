"""The processes that this one keeps for bots."""

import atexit
import contextlib
import json
import os
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from typing import Any

from arena.league.executor import WorkerError
from arena.league.forfeit import Forfeit, ForfeitError
from arena.league.isolation.process import BotProcess, import_path
from arena.league.players import Player

MAX_IDLE_HOSTS = 32
_ONE_THREAD = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


# A module's function and its arguments, which are JSON. It leaves a process with something loaded.
Lesson = tuple[Any, ...]


class Nursery:
    """This process's end of the nursery, which starts with the first host and again if it has died."""

    def __init__(self) -> None:
        self.lessons: set[Lesson] = set()
        self._process: subprocess.Popen[str] | None = None
        self._lock = threading.Lock()

    @property
    def is_running(self) -> bool:
        return self._process is not None and self._process.poll() is None

    def _start(self) -> None:
        # Nothing in its arguments, environment or working folder leads to a contest's seed or a database.
        hidden = ("ARENA_", "PWD", "OLDPWD")
        environment = {name: value for name, value in os.environ.items() if not name.startswith(hidden)}
        environment |= dict.fromkeys(_ONE_THREAD, "1")
        environment |= {"PYTHONHASHSEED": "0", "PYTHONPATH": os.pathsep.join(import_path())}
        self.lessons = set()
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "arena.league.isolation.nursery"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=tempfile.gettempdir(),
            env=environment,
            start_new_session=True,  # out of reach of Ctrl-C, to clean up after it
            text=True,
        )

    def ask(self, verb: str, *arguments: object) -> Any:
        with self._lock:
            if verb != "end" and not self.is_running:
                self._start()
            assert self._process and self._process.stdin and self._process.stdout
            try:
                print(json.dumps([verb, *arguments]), file=self._process.stdin, flush=True)
                return json.loads(self._process.stdout.readline())
            except (OSError, ValueError):
                raise WorkerError("the process that starts bots has died") from None

    def learn(self, lesson: Lesson) -> None:
        """Hosts forked from now on have had the lesson, and share its memory. It must start no thread."""
        function, *arguments = lesson
        self.ask("learn", f"{function.__module__}:{function.__name__}", *arguments)
        self.lessons.add(lesson)

    def close(self) -> None:
        if self._process and self.is_running:
            self._process.communicate()


class Hosts:
    """Keeps bots loaded between games, since importing one can take seconds."""

    def __init__(self) -> None:
        self._unloadable: dict[str, Forfeit] = {}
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
            raise ForfeitError(self._unloadable[player.entry])
        player.check_files()
        bot = BotProcess(self._nursery.ask, player.limits)
        try:
            bot.load(player.spec)
        except ForfeitError as error:
            bot.close()
            self._unloadable[player.entry] = error.args[0]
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
