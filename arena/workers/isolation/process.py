"""The referee's end of an isolated process: it asks for answers, and watches the clock and the memory."""

import contextlib
import json
import math
import secrets
import socket
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, get_args

import psutil

from arena.workers.executor import WorkerError
from arena.workers.forfeit import MAX_MESSAGE, MAX_TRACEBACK, Forfeit, ForfeitError, Limits, Reason, printable
from arena.workers.isolation import wire
from arena.workers.isolation.host import CAN_FORK

COMPILE_SECONDS = 300.0  # the most that Numba may take, in one game
_GLANCE_SECONDS = 0.02  # between looks at the memory
_CENSUS_SECONDS = 0.5  # between looks for processes that the bot started, which are slow
_START_SECONDS = 120
_SWELL_SECONDS = 20
_GROWTH_BYTES = 8 * 2**20
GARBLED = Forfeit("crash", "it wrote on its connection to the referee")


def import_path() -> list[str]:
    return [str(Path(entry).absolute()) for entry in sys.path]


class HostProcess:
    """A host, with the means to ask it things against a deadline. Each call may raise ForfeitError."""

    def __init__(self, ask_nursery: Callable[..., Any], limits: Limits) -> None:
        self._ask_nursery, self._limits = ask_nursery, limits
        self._patience = max(0.001, min(_GLANCE_SECONDS, limits.seconds / 20))  # for one look at the socket
        password = secrets.token_hex()
        with socket.create_server(("127.0.0.1", 0)) as door:
            self._pid, self._folder = ask_nursery("start", door.getsockname()[1], password, CAN_FORK)
            self._link = _admit(door, password.encode())
        self._link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._link.settimeout(self._patience)
        self._watched = self._host = psutil.Process(self._pid)
        self._offspring: list[psutil.Process] = []
        self._unread = b""
        self._heaviest, self._grew_at = 0, -math.inf
        self._is_playing = False
        self._next_glance, self._next_census = 0.0, time.perf_counter() + _CENSUS_SECONDS
        self._compile_allowance = COMPILE_SECONDS

    @property
    def is_running(self) -> bool:
        with contextlib.suppress(psutil.Error):
            return self._host.is_running() and self._host.status() != psutil.STATUS_ZOMBIE
        return False

    def close(self) -> None:
        with self._link, contextlib.suppress(WorkerError):
            self._ask_nursery("end", self._pid)

    def _send(self, content: bytes) -> None:
        # If the host has gone or stopped reading, the wait for its answer will say so.
        with contextlib.suppress(OSError):
            if len(content) < 8192:
                self._link.sendall(content)
            else:
                self._link.settimeout(_START_SECONDS)
                self._link.sendall(content)
                self._link.settimeout(self._patience)

    def _ask(
        self, kind: bytes, body: bytes, seconds: float, task: str, is_wanted: Callable[[], bool] | None = None
    ) -> Any:
        self._send(wire.frame(kind, body))
        deadline, compiling_since = time.perf_counter() + seconds, None
        while True:
            if compiling_since:  # which even unwanted work may finish, since the cache keeps the result
                line = self._read_line(deadline + self._compile_allowance)
            else:
                line = self._read_line(deadline, is_wanted)
            if line is None:
                self._let_it_swell()
                raise self._stop("timeout", f"{task} took more than {seconds:g} s")
            if line.isdigit() and len(line) < 10:
                return int(line)
            match words := _words(line):
                case [wire.COMPILING]:
                    compiling_since = compiling_since or time.perf_counter()
                case [wire.COMPILED] if compiling_since:
                    spent = min(time.perf_counter() - compiling_since, self._compile_allowance)
                    self._compile_allowance -= spent
                    deadline, compiling_since = deadline + spent, None
                case [wire.FAILED, reason, str(message), str(trace)] if reason in get_args(Reason):
                    trace = printable(trace, MAX_TRACEBACK + 10) or self._last_words()
                    raise ForfeitError(Forfeit(reason, printable(message, MAX_MESSAGE + 10), trace))
                case _:
                    return words

    def _read_line(self, deadline: float, is_wanted: Callable[[], bool] | None = None) -> bytes | None:
        while b"\n" not in self._unread:
            if len(self._unread) > wire.MAX_LINE:
                raise ForfeitError(GARBLED)
            # It is late only if nothing has come, so a referee that was held up costs it no game.
            is_late = time.perf_counter() > deadline or (is_wanted is not None and not is_wanted())
            try:
                more = self._link.recv(4096)
            except TimeoutError:
                more = None
            except OSError:
                more = b""
            if more == b"":
                raise ForfeitError(Forfeit("crash", "its process ended", self._last_words()))
            self._unread += more or b""
            if time.perf_counter() > self._next_glance:
                self._weigh()
            if is_late and b"\n" not in self._unread:
                return None
        line, _, self._unread = self._unread.partition(b"\n")
        return line

    def _read_body(self, size: int) -> bytes:
        content, self._unread = self._unread, b""
        self._link.settimeout(_START_SECONDS)
        try:
            return content + wire.read(self._link, size - len(content))
        except (OSError, EOFError):
            raise ForfeitError(Forfeit("crash", "its process ended", self._last_words())) from None
        finally:
            self._link.settimeout(self._patience)

    def _weigh(self) -> None:
        now, resident = time.perf_counter(), 0
        self._next_glance = now + _GLANCE_SECONDS
        if now > self._next_census:
            self._next_census = now + _CENSUS_SECONDS
            with contextlib.suppress(psutil.Error):
                # From the host down, which adopts those that the bot lets go of.
                below = self._host.children(recursive=True) if self._is_playing else []
                self._offspring = [process for process in below if process != self._watched]
        for process in (self._watched, *self._offspring):
            with contextlib.suppress(psutil.Error):
                resident += process.memory_info().rss
        if resident > self._heaviest + _GROWTH_BYTES:
            self._heaviest, self._grew_at = resident, now
        if resident > self._limits.megabytes * 2**20:
            raise self._stop("memory", f"it used more than {self._limits.megabytes:g} MB")

    def _let_it_swell(self) -> None:
        """Filling memory takes time. A late bot that is still growing is given the chance to show its real fault."""
        give_up = time.perf_counter() + _SWELL_SECONDS
        while time.perf_counter() < min(give_up, self._grew_at + _CENSUS_SECONDS):
            time.sleep(_GLANCE_SECONDS)
            self._weigh()

    def _stop(self, reason: Reason, message: str) -> ForfeitError:
        """Interrupt the bot, which makes it write down where it was, and wait a moment for that."""
        with contextlib.suppress(psutil.Error, OSError):
            self._watched.terminate()
            self._link.settimeout(1 if reason == "timeout" else 0.2)
            self._link.recv(1)
        return ForfeitError(Forfeit(reason, message, self._last_words()))

    def _last_words(self) -> str:
        """The bot's own frames from what `faulthandler` wrote, in the order of a traceback."""
        try:
            with Path(self._folder, wire.FAULTS_FILE).open(errors="replace") as file:
                dump = file.read(10 * MAX_TRACEBACK)
        except OSError:
            return ""
        dump = dump.partition("C stack trace")[0]
        main_thread = dump.rpartition("(most recent call first):")[2].splitlines()
        frames = [line for line in main_thread if line.startswith("  File ")]
        ours = (
            str(Path(__file__).parent),
            str(Path("arena", "ai", "registry.py")),
            "bot_files.py",
            "<frozen ",
        )
        start = next((at for at, line in enumerate(frames) if ours[0] in line), len(frames))
        own = [line for line in frames[:start] if not any(place in line for place in ours)]
        return (
            printable("\n".join(["Traceback (most recent call last):", *own[::-1]]), MAX_TRACEBACK)
            if own
            else ""
        )


def _words(line: bytes) -> Any:
    try:
        return json.loads(line)
    except (ValueError, RecursionError):
        raise ForfeitError(GARBLED) from None


def _admit(door: socket.socket, password: bytes) -> socket.socket:
    """The host's connection. Any other program on this machine could have knocked first."""
    door.settimeout(_START_SECONDS)
    while True:
        try:
            link, _ = door.accept()
        except TimeoutError:
            raise WorkerError("a process for a bot did not start") from None
        link.settimeout(10)
        with contextlib.suppress(OSError):
            if secrets.compare_digest(link.recv(len(password)), password):
                return link
        link.close()
