"""Talking to the nursery, which starts the processes that bots run in."""

import json
import os
import subprocess
import sys
import tempfile
import threading
from typing import Any

from arena.workers.executor import WorkerError
from arena.workers.isolation.process import import_path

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
            [sys.executable, "-P", "-m", "arena.workers.isolation.nursery"],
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
