"""The ways that a bot can fail, and what its author is told."""

import re
import traceback
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Literal, NamedTuple

from arena.errors import ArenaError, DataError

MAX_MESSAGE, MAX_TRACEBACK = 500, 6000
_OWN_MODULES = ("arena.", "asyncio.", "concurrent.", "contextlib", "importlib", "_frozen_importlib")
# In quotes a path may hold spaces, as in a traceback.
_ABSOLUTE = re.compile(
    r"""(?<=["'])(?:/|[A-Za-z]:\\)[^"'\n]+(?=["'])|(?<![\w./:\\~-])(?:/|[A-Za-z]:\\)[^\s"',:;()]+"""
)

Reason = Literal["load", "crash", "illegal", "timeout", "memory"]


class Forfeit(NamedTuple):
    reason: Reason
    message: str
    traceback: str = ""

    @classmethod
    def of(cls, error: BaseException, reason: Reason = "crash") -> "Forfeit":
        """From what a bot raised, with a traceback that starts in the bot's own code."""
        is_ours = isinstance(error, ArenaError)
        message = str(error) if is_ours else "".join(traceback.format_exception_only(error)[-1:]).strip()
        if is_ours and reason == "load":
            if not error.__cause__:
                return cls(reason, printable(message, MAX_MESSAGE))
            error = error.__cause__
        trace = error.__traceback__
        while (
            trace and trace.tb_next and trace.tb_frame.f_globals.get("__name__", "").startswith(_OWN_MODULES)
        ):
            trace = trace.tb_next
        lines = traceback.format_exception(
            type(error), error, None if isinstance(error, SyntaxError) else trace
        )
        reason = "memory" if isinstance(error, MemoryError) else reason
        return cls(reason, printable(message, MAX_MESSAGE), printable("".join(lines), MAX_TRACEBACK))

    @classmethod
    def not_an_action(cls, returned: object) -> "Forfeit":
        shown = printable(repr(returned), MAX_MESSAGE // 2)
        return cls("illegal", f"act returned {shown}, which is not one of view.legal_actions()")

    def for_others(self) -> "Forfeit":
        return self._replace(message=without_paths(self.message), traceback=without_paths(self.traceback))

    def __str__(self) -> str:
        return f"{self.message}\n{self.traceback}".rstrip()


class ForfeitError(Exception):
    """Carries a forfeit, its first argument, from a bot to the referee."""


class BotError(ArenaError):
    """A bot failed where there are no forfeits. The message has the bot's traceback."""


def without_paths(text: str) -> str:
    """For others to read: each absolute path as from the working folder, or else by its last two parts."""

    def shortened(found: re.Match[str]) -> str:
        parts = PurePosixPath(found[0].replace("\\", "/")).parts
        return "/".join(parts[-2:]) if len(parts) > 2 else found[0]

    here = Path.cwd()
    return _ABSOLUTE.sub(shortened, text.replace(str(here / "_")[:-1], "") if here.name else text)


def printable(text: str, limit: int) -> str:
    """A stranger's text, cut in the middle to fit and without characters that would steer a terminal."""
    if len(text) > limit:
        text = f"{text[: limit // 2]} ... {text[-limit // 2 :]}"
    return "".join(one if one.isprintable() or one == "\n" else ascii(one)[1:-1] for one in text)


@dataclass(frozen=True)
class Limits:
    """Seconds on the wall clock for a decision and for loading, and resident memory."""

    seconds: float = 1.0
    megabytes: float = 1024
    load_seconds: float = 30.0

    def __post_init__(self) -> None:
        if not all(limit > 0 for limit in vars(self).values()):
            raise DataError("limits on time and memory must be above 0")
