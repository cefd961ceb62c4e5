"""An agent that stands for a bot in another process."""

import contextlib
import json
import pickle
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import psutil

from arena.engine.actions import Action
from arena.engine.battle import View
from arena.workers.forfeit import ForfeitError, Limits
from arena.workers.isolation import prints, wire
from arena.workers.isolation.process import COMPILE_SECONDS, GARBLED, HostProcess, import_path


class BotProcess(HostProcess):
    """If `load` or `start` fails, the ForfeitError has what the bot printed as a second argument."""

    def __init__(self, ask_nursery: Callable[..., Any], limits: Limits) -> None:
        super().__init__(ask_nursery, limits)
        self.has_failed = False
        self._prints = Path(self._folder, prints.FILE_NAME).open("rb", buffering=0)  # noqa: SIM115

    def close(self) -> None:
        self._prints.close()
        super().close()

    def printed(self) -> str:
        """Since its game began."""
        return prints.read_prints(self._prints)

    def load(self, spec: str) -> str:
        """Return the start of its class's docstring."""
        return self._prepare(wire.LOAD, json.dumps([spec, import_path()]))

    def start(self, seed: int, rules_text: str) -> None:
        self._compile_allowance = COMPILE_SECONDS
        self._prepare(wire.START, f"{seed} {rules_text}")
        self._is_playing = True

    def act(self, view: View, is_wanted: Callable[[], bool] | None = None) -> Action:
        self.has_failed = True  # unless it answers
        code = self._ask(wire.DECIDE, view.to_bytes(), self._limits.seconds, "a decision", is_wanted)
        if type(code) is not int or code not in view.rules.actions:
            raise ForfeitError(GARBLED)
        self.has_failed = False
        return view.rules.actions[code]

    def explain(self, seen: Sequence[bytes], seconds: float, is_wanted: Callable[[], bool]) -> Any:
        """Its `reasons` for the last of these views, as unchecked JSON. Half the time is for the others."""
        match self._ask(wire.EXPLAIN, pickle.dumps([seconds / 2, *seen]), seconds, "explaining", is_wanted):
            case [wire.EXPLAINED, explanation]:
                return explanation
            case _:
                raise ForfeitError(GARBLED)

    def finish(self) -> None:
        self._watched, self._offspring, self._is_playing = self._host, [], False
        self._send(wire.frame(wire.FINISH))

    def _prepare(self, kind: bytes, body: str) -> str:
        try:
            match self._ask(kind, body.encode(), self._limits.load_seconds, "loading"):
                case [wire.READY, int(pid), str(summary)]:
                    with contextlib.suppress(psutil.NoSuchProcess):
                        self._watched = psutil.Process(pid)
                        self._heaviest = max(self._heaviest, self._host.memory_info().rss)
                    return summary
                case _:
                    raise ForfeitError(GARBLED)
        except ForfeitError as error:
            raise ForfeitError(error.args[0], self.printed()) from None
