"""A process that runs Arena's own functions on strangers' input, under a bot's limits of time and memory."""

import functools
import pickle
from collections.abc import Callable, Iterable
from typing import Any

from arena.errors import ArenaError
from arena.workers.forfeit import Limits
from arena.workers.isolation import wire
from arena.workers.isolation.host import CAN_FORK
from arena.workers.isolation.link import Lesson, Nursery
from arena.workers.isolation.process import COMPILE_SECONDS, HostProcess


class WorkerProcess(HostProcess):
    def __init__(self, nursery: Nursery) -> None:
        self._learnt = set(nursery.lessons if CAN_FORK and nursery.is_running else ())
        super().__init__(nursery.ask, Limits())

    def run[T](
        self, work: Callable[[], T], seconds: float, lessons: Iterable[Lesson], is_wanted: Callable[[], bool]
    ) -> T:
        """Raises the work's own ArenaError, or ForfeitError, after which the process is to be closed.

        `lessons` that this process has not had come first, outside `seconds`.
        """
        self._compile_allowance = COMPILE_SECONDS
        for lesson in lessons:
            if lesson not in self._learnt:
                self._call(functools.partial(lesson[0], *lesson[1:]), self._limits.load_seconds, lambda: True)
                self._learnt.add(lesson)
        return self._call(work, seconds, is_wanted)

    def _call[T](self, work: Callable[[], T], seconds: float, is_wanted: Callable[[], bool]) -> T:
        size = self._ask(wire.WORK, pickle.dumps(work), seconds, "the work", is_wanted)
        # No outsider's code runs there, so unlike a bot it may answer with a pickle.
        outcome: Any = pickle.loads(self._read_body(size))
        if isinstance(outcome, ArenaError):
            raise outcome
        return outcome

    def _let_it_swell(self) -> None:
        """Others wait for its place, and nobody needs to know whether memory was the real fault."""
