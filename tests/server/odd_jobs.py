"""Work for the pool's tests. A worker imports this by name."""

import os
import time
from pathlib import Path

import arena
from arena.errors import DataError


def raises(*_):
    raise SystemExit


def cheats(*_):
    return arena.Action("move", to=(99, 99)), b""


def hangs(*_):
    while True:
        pass


def dies(*_):
    os.abort()


def swells():
    kept = []
    while True:
        kept.append(b"x" * 50_000_000)


def refuses():
    raise DataError("the file is odd")


def waits_for(signal_file):
    """Say which process this is, and work on until the file goes."""
    Path(signal_file).write_text(str(os.getpid()))
    while Path(signal_file).exists():
        time.sleep(0.005)
