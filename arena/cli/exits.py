"""How a command ends: a user's mistake in a line, and Ctrl-C quietly, even while kernels compile."""

import _thread
import gc
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from arena.errors import ArenaError

_INTERRUPTED = 130


@contextmanager
def clean_exit() -> Iterator[None]:
    interrupted = threading.Event()

    def interrupt_again(swallowed: Any) -> None:
        """Inside a callback from LLVM, Ctrl-C is swallowed and leaves Numba to fail in some other way."""
        if not isinstance(swallowed.exc_value, KeyboardInterrupt):
            return sys.__unraisablehook__(swallowed)
        interrupted.set()
        again = threading.Timer(0.5, _thread.interrupt_main)
        again.daemon = True
        again.start()

    sys.unraisablehook = interrupt_again
    try:
        yield
    except Exception as error:
        if interrupted.is_set():
            sys.exit(_INTERRUPTED)
        if isinstance(error, ArenaError | OSError):
            sys.exit(f"error: {_in_words(error)}")
        raise
    finally:
        gc.freeze()  # or Python would search all that was imported for garbage, which takes longer than many commands


def _in_words(error: Exception) -> str:
    if isinstance(error, FileExistsError):
        return f"{error.filename} is a file, where a folder is needed"
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename2 or error.filename}: {error.strerror}"
    return str(error)


def leave_bots_behind() -> None:
    """End now if a bot is still compiling: an ordinary exit would wait for its process, or tear LLVM down under it."""
    if any(thread.name == "bot" for thread in threading.enumerate()):
        sys.stdout.flush()
        os._exit(0)
